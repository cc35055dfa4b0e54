package rig

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"
)

// InFleet has a fleet stand for the one gateway, and each new connection go to its next member.
// A case that tells members apart asks for a fleet of one, and adds a Twin for each other.
func (b Backend) InFleet(members int) Backend {
	b.members = members
	return b
}

// Fleets are three gateways on each of the Brokers.
func Fleets() (fleets []Backend) {
	for _, b := range cheapBrokers() {
		fleets = append(fleets, b.InFleet(3))
	}
	return fleets
}

// String names a subtest.
func (b Backend) String() string {
	if b.members > 0 {
		return "fleet-on-" + b.Name
	}
	return b.Name
}

// spread is some gateways behind a load balancer.
type spread struct {
	members []instance
	dialled atomic.Uint64
}

// launchAll starts the members at once, as a deployment does.
func launchAll(count int, launch func() (instance, error)) (instance, error) {
	s := &spread{members: make([]instance, count)}
	err := atOnce(count, func(i int) error {
		member, err := launch()
		if err == nil {
			s.members[i] = member
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return s, nil
}

func (s *spread) dial(listener Listener) (net.Conn, error) {
	return s.members[s.dialled.Add(1)%uint64(len(s.members))].dial(listener)
}

func (s *spread) stop() error {
	return atOnce(len(s.members), func(i int) error {
		if s.members[i] == nil {
			return nil
		}
		return s.members[i].stop()
	})
}

func atOnce(count int, do func(i int) error) error {
	errs := make([]error, count)
	var all sync.WaitGroup
	for i := range errs {
		all.Go(func() { errs[i] = do(i) })
	}
	all.Wait()
	return errors.Join(errs...)
}
