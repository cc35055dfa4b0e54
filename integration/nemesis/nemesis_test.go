//go:build integration

// Package nemesis breaks a fleet of real gateways and its broker cluster under load, and
// checks the promises against what the clients saw. See docs/fault-testing.md.
package nemesis

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"jmsgate/integration/nemesis/history"
)

var (
	seedFlag     = flag.Uint64("seed", 1, "chooses the faults, their victims and their lengths")
	kindsFlag    = flag.String("kinds", "kill,terminate,pause,isolate,lose-node", "the kinds of fault, or all")
	faultsFlag   = flag.Int("faults", 0, "how many faults, with each kind by its share; 0 is one of each")
	messagesFlag = flag.Int64("messages", 0, "go on with more faults until so many messages are sent")
	rateFlag     = flag.Int("rate", 500, "messages that the producers send each second")
	takeoverFlag = flag.Duration("takeover", patience, "fail if a takeover from a gateway is slower")
	gatewaysFlag = flag.Int("gateways", 3, "the size of the fleet")
	nodesFlag    = flag.Int("nodes", 3, "the size of the cluster")
	binaryFlag   = flag.String("jmsgate", "", "the absolute path of the program to test; default: build it")
)

func TestKafka(t *testing.T) { testFleet(t, startKafka) }

func TestRabbitMQ(t *testing.T) { testFleet(t, startRabbitMQ) }

func testFleet(t *testing.T, startCluster func(*world) cluster) {
	t.Parallel()
	random := rand.New(rand.NewPCG(*seedFlag, 0))
	deck := shuffledKinds(t, random)
	l := newLoad(newWorld(t, *gatewaysFlag, startCluster), *rateFlag)
	// SIGHUP ends a long run early, with a verdict. Ctrl-C would reach the gateways too.
	running, stop := signal.NotifyContext(t.Context(), syscall.SIGHUP)
	defer stop()
	l.report(l.run(func() (err error) {
		for n := 0; err == nil && running.Err() == nil && (n < cmp.Or(*faultsFlag, len(deck)) || l.lastID.Load() < *messagesFlag); n++ {
			err = l.suffer(deck[n%len(deck)], random)
		}
		return err
	}))
}

func shuffledKinds(t *testing.T, random *rand.Rand) (deck []kind) {
	if *kindsFlag == "all" {
		deck = slices.Clone(kinds)
	} else {
		for name := range strings.SplitSeq(*kindsFlag, ",") {
			deck = append(deck, kindNamed(t, name))
		}
	}
	if *faultsFlag > 0 {
		for _, k := range deck {
			deck = append(deck, slices.Repeat([]kind{k}, k.share-1)...)
		}
	}
	random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}

func kindNamed(t *testing.T, name string) kind {
	i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name })
	if i < 0 {
		t.Fatalf("no kind of fault is called %q; see docs/fault-testing.md", name)
	}
	return kinds[i]
}

// suffer inflicts one fault, mends it, and waits until messages flow again.
func (l *load) suffer(k kind, random *rand.Rand) (err error) {
	f := &fault{Fault: &history.Fault{Kind: k.name, OfBroker: k.ofBroker, Began: time.Now()}, world: l.world, random: random}
	l.history.Faults = append(l.history.Faults, f.Fault)
	mend := k.inflict(f)
	if k.longest > 0 {
		time.Sleep(time.Duration(random.Int64N(int64(k.longest))))
	} else {
		err = l.awaitService()
		f.Takeover = time.Since(f.Began).Round(100 * time.Millisecond)
	}
	if mend(); f.removed != nil {
		f.removed.inService.Store(true)
	}
	if f.Takeover > *takeoverFlag && !k.ofBroker {
		l.t.Errorf("the takeover after %s %s took %v", f.Kind, f.Detail, f.Takeover)
	}
	if err == nil {
		err = l.settle()
	}
	f.Ended = time.Now()
	l.t.Logf("%v; takeover %v; %d messages so far", f.Fault, f.Takeover, l.lastID.Load())
	return err
}
