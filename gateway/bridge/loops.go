package bridge

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

const (
	// propertyBridged lists the marks of the bridges that a message has crossed, where it could come back.
	propertyBridged = "JMSGateBridged"
	// maxCrossings ends a loop that no one config shows, such as one through two gateways.
	maxCrossings = 16
)

// marks keep messages from going round.
type marks struct {
	// own is empty for a bridge that no message can come back to.
	own string
	// avoided are those of the bridges whose messages this one does not take.
	avoided []string
	// skips says that the source is a topic, so not to take a message is to pass it over.
	skips bool
	// from and to are the ids of the two gateways, if a topic's message goes from one to another.
	from, to string
}

// between lets bridges that are in different configs know what has left their target.
func (m *marks) between(from, to string) {
	if m.from, m.to = from, to; !m.skips || from == "" || to == "" || from == to {
		m.from, m.to = "", ""
	}
}

func placeMark(gateway string, topic []byte) []byte {
	sum := sha256.Sum256(append([]byte(gateway), topic...))
	return fmt.Appendf(nil, "@%x", sum[:8])
}

func markOf(s Spec) string {
	sum := sha256.Sum256([]byte(s.Name + " " + s.From.String() + " " + s.To.String()))
	return fmt.Sprintf("%x", sum[:4])
}

// meets reports whether two ends may be one destination. A broker has a port for each protocol.
func (e End) meets(other End) bool {
	a, b := e.Remote, other.Remote
	if a == nil || b == nil {
		return a == b && e.Destination.Overlaps(other.Destination)
	}
	sameBroker := a.url.Hostname() == b.url.Hostname() && (a.url.Port() == b.url.Port() || a.url.Scheme != b.url.Scheme)
	return sameBroker && a.virtualHost() == b.virtualHost() && e.Destination.Overlaps(other.Destination)
}

// feeds reports whether what one bridge puts may be taken by another.
func feeds(a, b Spec) bool { return a.To.meets(b.From) }

// reaches reports whether a chain of bridges leads from one to another.
func reaches(from, to Spec, all []Spec) bool {
	seen := map[string]bool{}
	for pending := []Spec{from}; len(pending) > 0; pending = pending[1:] {
		for _, next := range all {
			if !seen[next.Name] && feeds(pending[0], next) {
				seen[next.Name], pending = true, append(pending, next)
			}
		}
	}
	return seen[to.Name]
}

// PlainCycle names the bridges that move every message round among this gateway's own destinations.
func PlainCycle(all []Spec) (names []string) {
	plain := slices.DeleteFunc(slices.Clone(all), func(s Spec) bool { return s.Selector != "" || s.From.Remote != nil || s.To.Remote != nil })
	for _, s := range plain {
		if reaches(s, s, plain) {
			names = append(names, s.Name)
		}
	}
	return names
}

// marksOf has a bridge on a loop avoid what has already left its target: by that, a message would return to where it was.
func marksOf(s Spec, all []Spec) marks {
	m := marks{skips: s.From.Destination.Kind == semantics.Topic}
	looped := reaches(s, s, all)
	if looped || s.From.Remote != nil || s.To.Remote != nil {
		m.own = markOf(s)
	}
	for _, other := range all {
		if looped && (other.Name == s.Name || feeds(s, other) && reaches(other, s, all)) {
			m.avoided = append(m.avoided, markOf(other))
		}
	}
	// The way back may be in another gateway's config. A remote queue is spared the selector.
	if !looped && m.own != "" && (m.skips || s.From.Remote == nil) {
		m.avoided = []string{m.own}
	}
	return m
}

// narrow adds to a selector what leaves in a queue the messages that the bridge avoids.
func (m marks) narrow(selector string) string {
	if len(m.avoided) == 0 || m.skips {
		return selector
	}
	terms := make([]string, len(m.avoided))
	for i, mark := range m.avoided {
		terms[i] = fmt.Sprintf("%s NOT LIKE '%%%s%%'", propertyBridged, mark)
	}
	guard := fmt.Sprintf("(%s IS NULL OR %s)", propertyBridged, strings.Join(terms, " AND "))
	if strings.TrimSpace(selector) == "" {
		return guard
	}
	return "(" + selector + ") AND " + guard
}

// sealOf ends the marks, and ties them to a body: a reply that copies its request's headers has crossed
// nothing. An id would not do, since some brokers give their own. A map has two encodings, so it has no sum.
func sealOf(d *semantics.Draft) []byte {
	if d.BodyKind == semantics.MapBody || d.BodyKind == semantics.StreamBody {
		return []byte("#")
	}
	return fmt.Appendf(nil, "#%x", crc32.ChecksumIEEE(d.Body))
}

func crossedBy(d *semantics.Draft) []byte {
	if at := slices.IndexFunc(d.Properties, func(p semantics.Property) bool { return string(p.Name) == propertyBridged }); at >= 0 {
		if crossed, own := bytes.CutSuffix(d.Properties[at].Value.Text, sealOf(d)); own {
			return crossed
		}
	}
	return nil
}

// stamp adds the bridge's mark to a message, unless that must not cross.
func (m marks) stamp(d *semantics.Draft, to semantics.Destination) (crosses bool, err error) {
	if m.own == "" {
		return true, nil
	}
	crossed := crossedBy(d)
	if len(crossed) > 0 {
		crossed = append(slices.Clip(crossed), ' ')
	}
	switch {
	case m.skips && slices.ContainsFunc(m.avoided, func(mark string) bool { return bytes.Contains(crossed, []byte(mark)) }):
		return false, nil
	case m.to != "" && to.Kind == semantics.Topic && len(crossed) > 0 && bytes.Contains(crossed, placeMark(m.to, []byte(to.Name))):
		return false, nil
	case bytes.Count(crossed, []byte(" ")) >= maxCrossings:
		return false, fmt.Errorf("it has crossed %d bridges, so they form a loop", maxCrossings)
	}
	if crossed = append(crossed, m.own...); m.from != "" {
		crossed = append(crossed, placeMark(m.from, d.DestinationName)...)
	}
	d.SetProperty(propertyBridged, selector.UntypedValue(append(crossed, sealOf(d)...)))
	return true, nil
}
