//go:build integration

package rig

import (
	"log"
	"slices"
	"strings"
	"sync"
	"testing"

	"jmsgate/integration/internal/rabbitnode"
)

const reusedWord = "reused"

// reusedRabbitMQ passes a virtual host from case to case, with no message or state in it. A
// gateway's own quorum queues stay, since making and deleting them costs more than most cases.
var reusedRabbitMQ = func() Backend {
	b := rabbitMQBackend(spareHosts.lend)
	provide := b.Provide
	b.Provide = func(t testing.TB, _ string) string { return provide(t, reusedWord) }
	return b
}()

var spareHosts hostPool

type hostPool struct {
	mu       sync.Mutex
	spare    []*rabbitnode.VHost
	removals []func()
}

func (p *hostPool) lend(t testing.TB) (url string) {
	host := p.takeSpare()
	if host == nil {
		host = RabbitMQHost(outlasting{t, p})
	}
	t.Cleanup(func() {
		if t.Failed() {
			return
		}
		if err := host.Reset(isMadeAtStart); err != nil {
			t.Errorf("cleaning up RabbitMQ: %v", err)
			return
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.spare = append(p.spare, host)
	})
	return host.URL
}

func isMadeAtStart(queue string) bool {
	return slices.ContainsFunc([]string{"state", "store.delay.", "store.journal."}, func(role string) bool {
		return strings.HasPrefix(queue, prefixOf(reusedWord)+role)
	})
}

func (p *hostPool) takeSpare() (host *rabbitnode.VHost) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.spare) > 0 {
		host, p.spare = p.spare[0], p.spare[1:]
	}
	return host
}

func (p *hostPool) remove() {
	for _, remove := range p.removals {
		remove()
	}
}

// outlasting is a case whose cleaning up is left to the pool.
type outlasting struct {
	testing.TB
	pool *hostPool
}

func (o outlasting) Cleanup(remove func()) {
	o.pool.mu.Lock()
	defer o.pool.mu.Unlock()
	o.pool.removals = append(o.pool.removals, remove)
}

func (outlasting) Log(args ...any) { log.Print(args...) }
