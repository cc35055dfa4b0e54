package kafka

import (
	"context"
	"fmt"
	"sync"
	"time"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/table"
)

// The groups of rows in the topic of gateways, each by gateway. That topic has no
// transactions, so the open one of a dead gateway cannot hide its death.
const (
	// memberRows are written once. A gateway whose row is gone is deposed.
	memberRows = "member"
	beatRows   = "beat"
)

const (
	beatInterval = 400 * time.Millisecond
	// A gateway is dead when this many of our own beats have followed its last. That
	// needs no clock, and an outage, which stops our beats too, deposes no one.
	fatalSilence = 10
	beatTimeout  = 2 * time.Second
)

// presence says that this gateway is alive, and fences those that are not.
type presence struct {
	*cluster
	table   *table.Table
	deposed func()

	speaking sync.Mutex // keeps a beat from following the farewell
	left     bool
	mu       sync.Mutex
	gateway  string // empty while it is no member
}

type silence struct {
	lastBeat int64
	beats    int
}

func (p *presence) put(ctx context.Context, topic, group, gateway string, value []byte) (end int64, err error) {
	r, err := p.client.ProduceSync(ctx, table.Record(topic, table.Key{Group: group, Item: gateway}, value)).First()
	if err != nil {
		return 0, fmt.Errorf("writing to the Kafka topic %s: %w", topic, err)
	}
	return r.Offset + 1, nil
}

func (p *presence) self() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.gateway
}

func (p *presence) replace(old, gateway string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if old == "" || p.gateway == old {
		p.gateway = gateway
	}
}

func (p *presence) join(ctx context.Context, gateway string) error {
	_, err := p.put(ctx, p.gatewaysTopic(), memberRows, gateway, []byte{})
	if err == nil {
		p.replace("", gateway)
	}
	return err
}

func (p *presence) isDeposed(gateway string) bool { return p.self() != gateway }

func (p *presence) isMember(ctx context.Context, gateway string) (member bool, err error) {
	err = p.table.Read(ctx, func(rows table.Rows) { _, member = rows[memberRows][gateway] })
	return member, err
}

// leave follows the last commit, and keeps later beats from being written.
func (p *presence) leave(ctx context.Context) {
	p.speaking.Lock()
	defer p.speaking.Unlock()
	p.left = true
	if _, err := p.put(ctx, p.gatewaysTopic(), memberRows, p.self(), nil); err == nil {
		p.forget(ctx, p.self())
	}
}

// forget removes what is left of a gateway. If it fails, the next to bury it will.
func (p *presence) forget(ctx context.Context, gateway string) {
	if _, err := p.put(ctx, p.stateTopic(), commitRows, gateway, nil); err == nil {
		_, _ = p.put(ctx, p.gatewaysTopic(), beatRows, gateway, nil)
	}
}

func (p *presence) run(ctx context.Context) {
	var burying sync.WaitGroup
	defer burying.Wait()
	var others map[string]silence
	for ok := true; ok; ok = fetch.Pause(ctx, beatInterval) {
		others = p.beat(ctx, others)
		for gateway, s := range others {
			if s.beats > 0 && s.beats%fatalSilence == 0 {
				burying.Go(func() { p.bury(ctx, gateway) })
			}
		}
	}
}

// beat returns how long each other gateway has been silent. A slow beat starts all counts again.
func (p *presence) beat(ctx context.Context, before map[string]silence) map[string]silence {
	p.speaking.Lock()
	defer p.speaking.Unlock()
	ctx, cancel := context.WithTimeout(ctx, beatTimeout)
	defer cancel()
	self, now := p.self(), map[string]silence{}
	if self == "" || p.left {
		return nil
	}
	end, err := p.put(ctx, p.gatewaysTopic(), beatRows, self, []byte{})
	if err != nil {
		return nil
	}
	_ = p.table.Await(ctx, end, func(rows table.Rows) bool { // on failure nothing is counted
		if _, member := rows[memberRows][self]; !member {
			p.replace(self, "")
			p.deposed()
		}
		for _, group := range []string{memberRows, beatRows} {
			for gateway := range rows[group] {
				s := silence{lastBeat: rows[beatRows][gateway].Offset}
				if last, seen := before[gateway]; seen && last.lastBeat == s.lastBeat {
					s.beats = last.beats + 1
				}
				now[gateway] = s
			}
		}
		return true
	})
	return now
}
