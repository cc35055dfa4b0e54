// Package fetch reads Kafka partitions at any offset, under read_committed, for
// many readers at once. A kgo consumer has one offset in each partition, so it
// would take a client for each reader; this takes two in all. One holds a long poll
// at the end of every partition in use, and the other fetches on demand.
package fetch

import (
	"context"
	"log/slog"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Reader is the state that all readers of a cluster share.
type Reader struct {
	client, poller *kgo.Client
	decompressor   kgo.Decompressor
	log            *slog.Logger
	ctx            context.Context
	stop           context.CancelFunc
	running        sync.WaitGroup
	refreshSoon    chan struct{}

	// announcing makes watchers hear of topics one call at a time. It comes before mu.
	announcing sync.Mutex

	mu       sync.Mutex
	topics   map[string]Topic
	watchers map[*Watcher]struct{}
	logs     map[Partition]*Log
	tails    map[int32]*tail
	cache    cache
}

// NewReader starts a reader. Kafka answers a connection's requests in order, so
// poller must be a client that fetches nothing else.
func NewReader(client, poller *kgo.Client, log *slog.Logger) *Reader {
	r := &Reader{
		client: client, poller: poller, decompressor: kgo.DefaultDecompressor(), log: log,
		refreshSoon: make(chan struct{}, 1),
		topics:      map[string]Topic{}, watchers: map[*Watcher]struct{}{},
		logs: map[Partition]*Log{}, tails: map[int32]*tail{},
	}
	r.ctx, r.stop = context.WithCancel(context.Background())
	r.running.Go(r.keepFresh)
	return r
}

// Close stops the reader, and leaves its clients open.
func (r *Reader) Close() {
	r.mu.Lock()
	r.stop()
	r.mu.Unlock()
	r.running.Wait()
}
