package fetch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const refreshInterval = time.Second

// Topic is one incarnation of a topic: one that is made again has another ID.
type Topic struct {
	Name    string
	ID      [16]byte
	Leaders []int32 // by partition
}

// Partition names one log.
type Partition struct {
	Topic  string
	ID     [16]byte
	Number int32
}

// Partitions lists the topic's partitions.
func (t Topic) Partitions() []Partition {
	partitions := make([]Partition, len(t.Leaders))
	for i := range partitions {
		partitions[i] = Partition{t.Name, t.ID, int32(i)}
	}
	return partitions
}

// IDOf returns the id that a topic had when it was last seen.
func (r *Reader) IDOf(topic string) [16]byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.topics[topic].ID
}

// Knows reports whether a topic of that name has been seen.
func (r *Reader) Knows(topic string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, known := r.topics[topic]
	return known
}

// Watcher hears of topics, and again when one gains partitions or is made anew.
type Watcher struct {
	// Name is the one topic to watch, or empty for all.
	Name string
	// Found must not block, nor call Watch or Lookup.
	Found func(Topic)
}

// Watch tells w of the topics that are known, and then of changes, until Unwatch.
func (r *Reader) Watch(w *Watcher) {
	r.announcing.Lock()
	defer r.announcing.Unlock()
	r.mu.Lock()
	r.watchers[w] = struct{}{}
	var known []Topic
	if w.Name == "" {
		known = slices.Collect(maps.Values(r.topics))
	} else if t, ok := r.topics[w.Name]; ok {
		known = []Topic{t}
	}
	r.mu.Unlock()
	for _, t := range known {
		w.Found(t)
	}
}

// Unwatch does not wait for a call that is under way.
func (r *Reader) Unwatch(w *Watcher) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.watchers, w)
}

// Lookup asks the cluster for one topic or, if name is empty, for all that are not
// Kafka's own. Watchers have heard of them by the time it returns.
func (r *Reader) Lookup(ctx context.Context, name string) ([]Topic, error) {
	if name == "" {
		return r.Existing(ctx, nil)
	}
	topics, missing, err := r.refresh(ctx, []string{name})
	return topics, errors.Join(err, missing)
}

// Existing is Lookup for several topics, of which it leaves out those that it cannot see.
func (r *Reader) Existing(ctx context.Context, names []string) ([]Topic, error) {
	topics, _, err := r.refresh(ctx, names)
	return topics, err
}

func (r *Reader) refresh(ctx context.Context, names []string) (topics []Topic, missing, err error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	response, err := request.RequestWith(ctx, r.client)
	if err != nil {
		return nil, nil, err
	}
	for _, t := range response.Topics {
		if t.ErrorCode != 0 {
			missing = kerr.ErrorForCode(t.ErrorCode)
		} else if t.Topic != nil && !t.IsInternal {
			topics = append(topics, topicOf(t))
		}
	}
	r.learn(topics)
	return topics, missing, nil
}

func topicOf(t kmsg.MetadataResponseTopic) Topic {
	topic := Topic{Name: *t.Topic, ID: t.TopicID, Leaders: make([]int32, len(t.Partitions))}
	for _, p := range t.Partitions {
		if p.Partition >= 0 && int(p.Partition) < len(topic.Leaders) {
			topic.Leaders[p.Partition] = p.Leader
		}
	}
	return topic
}

func (r *Reader) learn(topics []Topic) {
	r.announcing.Lock()
	defer r.announcing.Unlock()
	// All are recorded first, since a watcher may judge one topic by the others.
	tell := make([][]*Watcher, len(topics))
	for i, t := range topics {
		tell[i] = r.update(t)
	}
	for i, t := range topics {
		for _, w := range tell[i] {
			w.Found(t)
		}
	}
}

// update records a topic, and returns those to whom it is news.
func (r *Reader) update(t Topic) (tell []*Watcher) {
	r.mu.Lock()
	defer r.mu.Unlock()
	old, known := r.topics[t.Name]
	same := known && old.ID == t.ID
	if same && slices.Equal(old.Leaders, t.Leaders) {
		return nil
	}
	r.topics[t.Name] = t
	for _, p := range slices.Concat(old.Partitions(), t.Partitions()) {
		if l := r.logs[p]; l != nil {
			l.seat()
		}
	}
	if same && len(old.Leaders) >= len(t.Leaders) {
		return nil
	}
	for w := range r.watchers {
		if w.Name == "" || w.Name == t.Name {
			tell = append(tell, w)
		}
	}
	return tell
}

// keepFresh polls, since Kafka does not announce new topics, partitions or leaders.
func (r *Reader) keepFresh() {
	for Pause(r.ctx, RetryPause) {
		select {
		case <-r.refreshSoon:
		case <-time.After(refreshInterval):
		case <-r.ctx.Done():
			return
		}
		if names, all := r.inUse(); all || len(names) > 0 {
			if _, err := r.Existing(r.ctx, names); err != nil {
				r.log.Debug("cannot list Kafka's topics", "error", err)
			}
		}
	}
}

func (r *Reader) inUse() (names []string, all bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for w := range r.watchers {
		if w.Name == "" {
			return nil, true
		}
		names = append(names, w.Name)
	}
	for p := range r.logs {
		names = append(names, p.Topic)
	}
	slices.Sort(names)
	return slices.Compact(names), false
}
