package semantics

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
)

// anyWords is a wildcard that only consumers may use, since no index or backend knows it.
const anyWords = "#"

// widened is the pattern with no # that matches all that d does.
func widened(d Destination) Destination {
	if !strings.Contains(d.Name, anyWords) {
		return d
	}
	words := strings.Split(d.Name, wordSeparator)
	if at := slices.Index(words, anyWords); at >= 0 {
		d.Name = strings.Join(append(words[:at], anyRest), wordSeparator)
	}
	return d
}

// wordPattern is a pattern that may have # at any place.
type wordPattern []string

func (p wordPattern) matches(name string) bool {
	words := strings.Split(name, wordSeparator)
	// After a mismatch, the last # takes one more word.
	at, retryAt, retryWord := 0, -1, 0
	for word := 0; word < len(words); {
		switch {
		case at < len(p) && (p[at] == anyWords || p[at] == anyRest):
			at++
			retryAt, retryWord = at, word
		case at < len(p) && (p[at] == anyWord || p[at] == words[word]):
			at, word = at+1, word+1
		case retryAt >= 0:
			retryWord++
			at, word = retryAt, retryWord
		default:
			return false
		}
	}
	return !slices.ContainsFunc(p[at:], func(rest string) bool { return rest != anyWords && rest != anyRest })
}

func spansQueues(d Destination) bool {
	_, _, virtual := virtualTopicOf(d)
	return d.Kind == Queue && !virtual && widened(d).IsPattern()
}

// queueWatchers are the consumers that take every queue which matches a pattern.
type queueWatchers struct {
	mu       sync.Mutex
	byBundle map[*bundle][]queueWatch
}

type queueWatch struct {
	bundle  *bundle
	pattern wordPattern
	filter  *filter
}

func (ws *queueWatchers) add(w queueWatch) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.byBundle == nil {
		ws.byBundle = map[*bundle][]queueWatch{}
	}
	ws.byBundle[w.bundle] = append(ws.byBundle[w.bundle], w)
}

func (ws *queueWatchers) remove(b *bundle) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	delete(ws.byBundle, b)
}

func (ws *queueWatchers) matching(name string) (found []queueWatch) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, watches := range ws.byBundle {
		for _, w := range watches {
			if w.pattern.matches(name) {
				found = append(found, w)
			}
		}
	}
	return found
}

// watchQueues has a bundle consume from the matching queues that the gateway knows, now and later.
func (b *Broker) watchQueues(into *bundle, pattern Destination, wanted *filter) error {
	w := queueWatch{into, strings.Split(pattern.Name, wordSeparator), wanted}
	b.queueWatchers.add(w)
	b.mu.RLock()
	names := slices.AppendSeq(slices.Collect(maps.Keys(b.queues)), maps.Keys(b.listed))
	b.mu.RUnlock()
	for _, name := range names {
		if name.Kind == Queue && w.pattern.matches(name.Name) && b.settings.Load().declared.check(name) == nil {
			if err := w.take(b, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w queueWatch) take(b *Broker, name Destination) error {
	// The pattern is the user's to read, but this queue may get a topic that is not.
	if err := w.bundle.whole.session.access().checkNewSource(name); errors.Is(err, ErrDenied) {
		return nil
	} else if err != nil {
		return err
	}
	part := w.bundle.newPart(name)
	if part == nil {
		return nil
	}
	err := b.attachToQueue(part, name, w.filter, false)
	if err == nil {
		w.bundle.add(part)
	}
	return err
}

// announceQueue follows the making of a queue.
func (b *Broker) announceQueue(name Destination) {
	for _, w := range b.queueWatchers.matching(name.Name) {
		if err := w.take(b, name); err != nil {
			w.bundle.whole.session.outbox.fail(err, nil)
		}
	}
}
