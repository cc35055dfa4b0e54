package semantics

import (
	"encoding/json"
	"fmt"
	"time"
)

const (
	pausedPrefix  = "paused."
	pausedVersion = 1
	// pauseLag is how old a gateway's knowledge of a shared backend's pauses may be when it
	// claims a store. Whoever changes one keeps the claim for that long.
	pauseLag = 250 * time.Millisecond
)

// pausedRecord is there for as long as its store is paused.
type pausedRecord struct {
	Version int `json:"version"`
}

func pausedKey(store Destination) string { return pausedPrefix + store.String() }

// SetPaused stops or resumes the deliveries of a queue or a durable subscription, also
// across restarts. Sends, answers, browsing and expiry go on.
func (b *Broker) SetPaused(ref Ref, paused bool) error {
	return b.visit(ref, func(q *queue) (err error) {
		s := q.stored
		record := Record{Key: pausedKey(s.target.name)}
		if paused {
			if record.Value, err = json.Marshal(pausedRecord{pausedVersion}); err != nil {
				return err
			}
		}
		s.pausing.Lock()
		defer s.pausing.Unlock()
		if err := s.backend.applyNow(&Batch{Records: []Record{record}, Sync: true}); err != nil {
			return err
		}
		s.paused.Store(paused)
		b.log.Info(map[bool]string{true: "paused", false: "resumed"}[paused], "destination", s.String())
		q.locked(q.advance)
		if s.backend.traits.Shared {
			time.Sleep(pauseLag)
			_, _ = s.backend.recentPauses() // only the views are behind if it fails
		}
		return nil
	})
}

// pauses are the keys of the paused stores, as they were at some time after asked.
type pauses struct {
	keys  map[string]bool
	asked time.Time
}

func (on *backend) readPauses(prefix string) (*pauses, error) {
	found := &pauses{map[string]bool{}, time.Now()}
	records, err := on.State(prefix)
	if err != nil {
		return nil, errorOf(ErrUnavailable, "cannot read what is paused on backend %s: %w", on.name, err)
	}
	for key, value := range records {
		var record pausedRecord
		if err := decodeRecord(value, &record, &record.Version, pausedVersion); err != nil {
			return nil, fmt.Errorf("stored record %s: %w", key, err)
		}
		found.keys[key] = true
	}
	return found, nil
}

// recentPauses shares one reading among all who ask within pauseLag.
func (on *backend) recentPauses() (*pauses, error) {
	for since := time.Now().Add(-pauseLag); ; {
		if known := on.watch.pauses.Load(); known != nil && known.asked.After(since) {
			return known, nil
		}
		_, err, _ := on.watch.asking.Do(pausedPrefix, func() (any, error) {
			found, err := on.readPauses(pausedPrefix)
			if err == nil {
				on.watch.pauses.Store(found)
			}
			return nil, err
		})
		if err != nil {
			return nil, err
		}
	}
}

// loadPaused is for when the store is opened or, on a shared backend, claimed.
func (s *storedQueue) loadPaused() (err error) {
	var found *pauses
	key := pausedKey(s.target.name)
	if s.backend.traits.Shared {
		found, err = s.backend.recentPauses()
	}
	// A recent pause may have gone with a store of the same name.
	if err == nil && (found == nil || found.keys[key]) {
		found, err = s.backend.readPauses(key)
	}
	if err == nil {
		s.paused.Store(found.keys[key])
	}
	return err
}

// isHalted reports whether an operator keeps the queue from delivering.
func (q *queue) isHalted() bool {
	return q.stored != nil && (q.stored.paused.Load() || q.restoring > 0)
}
