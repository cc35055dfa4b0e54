//go:build linux

package rabbitnode

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Cluster is nodes that share their queues. A quorum queue has a replica on three of them.
type Cluster []*Node

func nodeName(place int) string { return fmt.Sprintf("rabbit%d@localhost", place+1) }

// StartCluster is Start for several nodes.
func StartCluster(ctx context.Context, size int) (c Cluster, err error) {
	settings, cookie := []string{"cluster_formation.peer_discovery_backend = classic_config"}, rand.Text()
	for place := range size {
		c = append(c, new(Node))
		settings = append(settings, fmt.Sprintf("cluster_formation.classic_config.nodes.%d = %s", place+1, nodeName(place)))
	}
	for place, n := range c {
		if err = n.prepare(ctx, Options{Settings: settings}); err == nil {
			err = c.enrol(place, cookie)
		}
		if err != nil {
			return nil, errors.Join(err, c.Stop())
		}
	}
	if err = c.start(ctx); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// enrol lets a node find the others, by the first one's epmd, and share the cores with them.
func (c Cluster) enrol(place int, cookie string) error {
	n, first := c[place], c[0].env
	epmd := first[slices.IndexFunc(first, func(setting string) bool { return strings.HasPrefix(setting, "ERL_EPMD_PORT=") })]
	n.env = append(n.env, epmd, "RABBITMQ_NODENAME="+nodeName(place), "ERL_ZFLAGS=+S 1:1 +SDcpu 1:1 +SDio 4 +sbwt none +sbwtdcpu none +sbwtdio none +stbt u")
	return n.write(".erlang.cookie", cookie)
}

func (c Cluster) start(ctx context.Context) (err error) {
	if c[0].epmd, err = c[0].spawn("epmd"); err != nil {
		return err
	}
	starting, ctx := errgroup.WithContext(ctx)
	for _, n := range c {
		starting.Go(func() error { return n.Restart(ctx) })
	}
	return starting.Wait()
}

// Whole returns nil if no queue would lose its quorum with any one of the nodes.
func (c Cluster) Whole(context.Context) (err error) {
	for _, n := range c {
		err = errors.Join(err, n.admin("GET", "/health/checks/node-is-quorum-critical", nil))
	}
	return err
}

// Stop ends the nodes, and removes their data.
func (c Cluster) Stop() (err error) {
	for _, n := range c {
		err = errors.Join(err, n.Stop())
	}
	return err
}
