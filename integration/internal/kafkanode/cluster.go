//go:build linux

package kafkanode

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"jmsgate/integration/internal/loopback"
)

// Cluster is nodes that are each a broker and a controller. Each has a replica of every partition.
type Cluster []*Node

// StartCluster is Start for as many nodes as there are options.
func StartCluster(ctx context.Context, options ...Options) (c Cluster, err error) {
	classPath, err := install(ctx)
	if err != nil {
		return nil, err
	}
	controllers, err := loopback.Addresses(len(options))
	if err != nil {
		return nil, err
	}
	javaOptions := []string{"-Xmx768m", "-XX:+UseParallelGC"}
	if len(options) > 1 { // they share the cores
		javaOptions = []string{"-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"}
	}
	starting, ctx := errgroup.WithContext(ctx)
	for place, o := range options {
		n := &Node{classPath: classPath, javaOptions: javaOptions}
		c = append(c, n)
		starting.Go(func() error {
			if err := n.format(ctx, o, controllers, place); err != nil {
				return err
			}
			return n.Restart(ctx)
		})
	}
	if err := starting.Wait(); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// replication returns the settings under which a majority of the nodes has what is confirmed.
func replication(controllers []string) []string {
	var voters []string
	for place, address := range controllers {
		voters = append(voters, fmt.Sprint(place+1, "@", address))
	}
	all, majority := fmt.Sprint(len(voters)), fmt.Sprint(len(voters)/2+1)
	return []string{
		"controller.quorum.voters=" + strings.Join(voters, ","),
		"default.replication.factor=" + all, "min.insync.replicas=" + majority, "offsets.topic.replication.factor=" + all,
		"transaction.state.log.replication.factor=" + all, "transaction.state.log.min.isr=" + majority, "transaction.state.log.num.partitions=" + all,
	}
}

// Whole returns nil if every node knows all the others, and every replica is in sync.
func (c Cluster) Whole(ctx context.Context) (err error) {
	for _, n := range c {
		err = errors.Join(err, n.administer(func(client *kgo.Client) error {
			metadata, err := kadm.NewClient(client).Metadata(ctx)
			if err == nil && len(metadata.Brokers) < len(c) {
				err = fmt.Errorf("only %d brokers are up", len(metadata.Brokers))
			}
			metadata.Topics.EachPartition(func(p kadm.PartitionDetail) {
				if len(p.ISR) < len(c) {
					err = fmt.Errorf("topic %s has %d replicas in sync", p.Topic, len(p.ISR))
				}
			})
			return err
		}))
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
