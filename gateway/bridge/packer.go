package bridge

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"jmsgate/semantics"
)

// deadLetterMarks are what this gateway, Classic and Artemis add to a dead letter.
var deadLetterMarks = []string{semantics.PropertyDeadLetterReason, "dlqDeliveryFailureCause", "_AMQ_ORIG_ADDRESS"}

// packer makes the parcels of a batch.
type packer struct {
	name  string
	edits []Edit
	marks marks
	names nameMap
	// deduplicates says that a crash can repeat a message, so the target is given an id to know it by.
	deduplicates bool
	// merges says that a further bridge may find two copies of a message in the target, and must move both.
	merges   bool
	toRemote bool

	parcels []parcel
	ids     []byte
	// packed is the number of the batch's messages that the parcels stand for.
	packed int
}

func newPacker(s Spec, all []Spec, broker *semantics.Broker) *packer {
	from, to := s.From.Destination, s.To.Destination
	joined := slices.ContainsFunc(all, func(other Spec) bool { return other.Name != s.Name && other.To.meets(s.To) })
	return &packer{
		name: s.Name, edits: s.Edits, marks: marksOf(s, all), names: newNameMap(from, to), toRemote: s.To.Remote != nil,
		deduplicates: s.From.Remote != nil || s.To.Remote != nil || !broker.MovesAtomically(from, to),
		merges:       (joined || from.IsPattern() && !to.IsPattern()) && slices.ContainsFunc(all, func(next Spec) bool { return feeds(s, next) }),
	}
}

// packsLike reports whether the other bridges of two configs have the same bearing on a bridge.
func (k *packer) packsLike(other *packer) bool {
	return k.merges == other.merges && k.marks.own == other.marks.own && slices.Equal(k.marks.avoided, other.marks.avoided)
}

// pack returns parcels for the target, or else a single one that is refused already.
func (k *packer) pack(batch []taken) []parcel {
	for k.packed = 0; k.packed < len(batch); k.packed++ {
		t, count := &batch[k.packed], len(k.parcels)
		if t.kept || t.skipped {
			continue
		}
		k.parcels = slices.Grow(k.parcels, 1)[:count+1] // keeps the room for properties
		p := &k.parcels[count]
		p.index = k.packed
		t.skipped, p.refusal = k.fill(p, t.message)
		if p.refusal != nil && count == 0 {
			k.packed++
			break
		}
		if t.skipped || p.refusal != nil {
			p.draft.Reset()
			k.parcels = k.parcels[:count]
		}
		if p.refusal != nil {
			break
		}
	}
	return k.parcels
}

// sharesTarget reports whether two messages go to the same name.
func (k *packer) sharesTarget(a, b *semantics.Message) bool {
	targetOf := func(m *semantics.Message) semantics.Destination {
		var d semantics.Draft
		m.Unpack(&d)
		to, _ := k.names.targetOf(d.DestinationName) // one that has none is refused when it is packed
		return to
	}
	return targetOf(a) == targetOf(b)
}

// reach is how many of the batch's messages are finished when so many parcels are.
func (k *packer) reach(done int) int {
	if done < len(k.parcels) {
		return k.parcels[done].index
	}
	return k.packed
}

// release lets go of the messages.
func (k *packer) release() {
	for i := range k.parcels {
		k.parcels[i].draft.Reset()
	}
	k.parcels, k.ids = k.parcels[:0], k.ids[:0]
}

func (k *packer) fill(p *parcel, m *semantics.Message) (skipped bool, err error) {
	d := &p.draft
	m.Unpack(d)
	if p.to, err = k.names.targetOf(d.DestinationName); err != nil {
		return false, err
	}
	// A dead letter that is moved back may fail again, and then must cross again.
	switch dead := k.deduplicates && slices.ContainsFunc(d.Properties, marksDeadLetter); {
	case dead, k.toRemote && d.AmbiguousID: // the sender's own id may be that of a twin
		d.DropProperty("dedupe-id")
		d.DropProperty(artemisDedupeID)
	case k.deduplicates && !d.AmbiguousID:
		d.DedupeID = k.dedupeID(d)
	}
	if crosses, err := k.marks.stamp(d, p.to); !crosses {
		return err == nil, err
	}
	d.AmbiguousID = d.AmbiguousID || k.merges
	for _, edit := range k.edits {
		edit.apply(d)
	}
	return false, nil
}

func marksDeadLetter(p semantics.Property) bool {
	return slices.Contains(deadLetterMarks, string(p.Name))
}

// dedupeID has the source's name, since the parts of a composite send share a message id,
// the marks, since a message that has been brought back is no repeat, and a sum of the
// body, since another broker's clients may use an id twice.
func (k *packer) dedupeID(d *semantics.Draft) []byte {
	start := len(k.ids)
	k.ids = append(append(k.ids, k.name...), ' ')
	for _, part := range [...][]byte{d.DestinationName, d.ID, crossedBy(d)} {
		k.ids = append(append(k.ids, part...), ' ')
	}
	k.ids = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(k.ids, uint64(d.Timestamp)), crc32.ChecksumIEEE(d.Body))
	return slices.Clip(k.ids[start:])
}
