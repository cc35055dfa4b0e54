//go:build integration

package nemesis

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/integration/nemesis/history"
)

// load is the clients. Each has a gateway of its own, and uses another while that one is out of service.
type load struct {
	*world
	// batch is how many messages a producer sends in a turn, at most.
	batch int
	// lateness is how long the drain waits for a missing message.
	lateness time.Duration
	// tamper stands between each client and its gateway.
	tamper func(net.Conn) net.Conn

	progress progress
	resends  chan history.Send
	lastID   atomic.Int64

	mu      sync.Mutex
	history history.History
}

func newLoad(w *world, rate int) *load {
	turnsPerSecond := len(producers) * len(w.gateways) * int(time.Second/turnLength)
	return &load{
		world: w, batch: max(1, rate/turnsPerSecond), lateness: patience / 2, tamper: func(conn net.Conn) net.Conn { return conn },
		progress: progress{served: map[*history.Place]time.Time{}, turns: map[seat]time.Time{}},
		resends:  make(chan history.Send, 10_000),
	}
}

// start runs clients in some roles until stop is called.
func (l *load) start(roles []role) (stop func()) {
	ctx, cancel := context.WithCancel(l.t.Context())
	var clients sync.WaitGroup
	for home := range l.gateways {
		for _, r := range roles {
			clients.Go(func() {
				for ctx.Err() == nil {
					time.Sleep(rand.N(turnLength))
					l.connect(ctx, r, home)
				}
			})
		}
	}
	l.t.Cleanup(clients.Wait)
	return func() {
		cancel()
		clients.Wait()
	}
}

// connect lasts for one connection. Clients also leave of their own accord now and then.
func (l *load) connect(ctx context.Context, r role, home int) {
	at := home
	if !l.gateways[home].inService.Load() {
		at = rand.IntN(len(l.gateways))
	}
	if !l.gateways[at].inService.Load() {
		return
	}
	socket, err := net.Dial("tcp", l.gateways[at].process.Load().stomp)
	if err != nil {
		return
	}
	conn, err := client.Connect(ctx, l.tamper(socket), client.Options{})
	if err != nil {
		return
	}
	defer conn.Close()
	s := &session{load: l, conn: conn, record: l.newClient(r, at), open: map[*history.Delivery]details{}}
	leave := time.Now().Add(5*time.Second + rand.N(time.Minute))
	var lastTurn time.Time
	s.record.Dropped = s.run(r, func() bool {
		if at == home {
			l.progress.finishedTurn(seat{r.name, home}, lastTurn)
			lastTurn = time.Now()
		}
		return ctx.Err() == nil && time.Now().Before(leave) && (at == home || !l.gateways[home].inService.Load())
	})
	s.record.Closed = time.Now()
}

func (l *load) newClient(r role, gateway int) *history.Client {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := &history.Client{Name: fmt.Sprint(r.name, "-", len(l.history.Clients)), Gateway: gateway, Opened: time.Now()}
	l.history.Clients = append(l.history.Clients, c)
	return c
}

// awaitService restarts the gateways of a fleet that is stuck, so that their logs have their stacks.
func (l *load) awaitService() error {
	err := l.progress.awaitService()
	for _, g := range l.gateways {
		if err != nil && g.inService.Load() {
			g.process.Load().end(syscall.SIGQUIT)
			g.start()
		}
	}
	return err
}

// settle returns when messages flow, and every client is at its own gateway and has had an answer there.
func (l *load) settle() error {
	since := time.Now()
	if err := l.awaitService(); err != nil {
		return err
	}
	return eventually(patience, func() error { return l.progress.allAtHome(since) })
}

// run keeps the clients at work during something, drains all places, and judges the history.
func (l *load) run(during func() error) *history.Verdict {
	stopConsumers, stopProducers := l.start(consumers), l.start(producers)
	err := l.settle()
	if err == nil {
		err = during()
	}
	if err != nil {
		l.t.Error(err)
	}
	stopProducers()
	verdict := l.drain(stopConsumers, delays[len(delays)-1]+time.Second)
	if len(verdict.Broken[history.Lost]) > 0 { // or only late
		verdict = l.drain(l.start(consumers), l.lateness)
	}
	return verdict
}

func (l *load) drain(stopConsumers func(), quiet time.Duration) *history.Verdict {
	if err := l.progress.awaitQuiet(quiet); err != nil {
		l.t.Error(err)
	}
	stopConsumers()
	return history.Check(&l.history, l.cluster.promises)
}
