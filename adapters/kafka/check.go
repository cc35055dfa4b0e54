package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/semantics"
)

// Provision creates the topics that are missing, whatever Create says, and puts the settings of our own right.
func Provision(o Options, needs semantics.Needs) error {
	o.Create = true
	return forEachTopic(o, needs, nil, func(ctx context.Context, c *cluster, spec topicSpec) error {
		_, _, err := c.prepare(ctx, spec)
		return err
	})
}

// Check names every missing topic, wrong setting and missing right. It changes nothing.
func Check(o Options, needs semantics.Needs) error {
	return forEachTopic(o, needs, checkTransactions, checkTopic)
}

func forEachTopic(o Options, needs semantics.Needs, first func(context.Context, *cluster) error, each func(context.Context, *cluster, topicSpec) error) error {
	c, err := connect(o)
	if err != nil {
		return err
	}
	defer c.disconnect()
	specs, err := c.plan(needs)
	problems := []error{err}
	bounded := func(step func(context.Context) error) bool {
		ctx, cancel := context.WithTimeout(context.Background(), c.Timeout)
		defer cancel()
		problems = append(problems, step(ctx))
		return ctx.Err() == nil
	}
	answering := first == nil || bounded(func(ctx context.Context) error { return first(ctx, c) })
	for i := 0; i < len(specs) && answering; i++ {
		answering = bounded(func(ctx context.Context) error { return each(ctx, c, specs[i]) })
	}
	return errors.Join(problems...)
}

// checkTransactions ends a transaction that does not exist. Kafka checks the right before it says so.
func checkTransactions(ctx context.Context, c *cluster) error {
	request := kmsg.NewPtrEndTxnRequest()
	request.TransactionalID = c.transactionalID("check", 0)
	// Asking for a coordinator would make the cluster create its transaction log.
	response, err := request.RequestWith(ctx, c.client.SeedBrokers()[0])
	if err != nil {
		response, err = request.RequestWith(ctx, c.client)
	}
	if err == nil {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	if errors.Is(err, kerr.TransactionalIDAuthorizationFailed) {
		return fmt.Errorf("the right Write is missing on the transactional ids that begin with %s", c.Prefix)
	}
	if _, answered := errors.AsType[*kerr.Error](err); answered {
		return nil
	}
	return err
}

func checkTopic(ctx context.Context, c *cluster, spec topicSpec) error {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics, request.IncludeTopicAuthorizedOperations = []kmsg.MetadataRequestTopic{{Topic: &spec.name}}, true
	response, err := request.RequestWith(ctx, c.client)
	if err != nil || len(response.Topics) != 1 {
		return errors.Join(fmt.Errorf("no answer about topic %s", spec.name), err)
	}
	topic := response.Topics[0]
	switch err := kerr.ErrorForCode(topic.ErrorCode); {
	case errors.Is(err, kerr.TopicAuthorizationFailed): // Read, Write and Delete would each imply Describe
		return fmt.Errorf("%w, so it is unknown whether it exists", missingRights(spec, 0))
	case errors.Is(err, kerr.UnknownTopicOrPartition) && c.Create:
		return c.create(ctx, spec, c.admin.ValidateCreateTopics)
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		return fmt.Errorf("topic %s does not exist", spec.name)
	case err != nil:
		return fmt.Errorf("topic %s: %w", spec.name, err)
	}
	found, err := c.settingsOf(ctx, spec.name)
	problems := append(found.wrong(spec), err, spec.checkPartitions(len(topic.Partitions)))
	if topic.AuthorizedOperations >= 0 { // else the broker does not say
		problems = append(problems, missingRights(spec, topic.AuthorizedOperations))
	}
	return errors.Join(problems...)
}

func missingRights(spec topicSpec, granted int32) error {
	var names []string
	for _, right := range spec.rights() {
		if granted&(1<<right) == 0 {
			names = append(names, rightName(right))
		}
	}
	if names == nil {
		return nil
	}
	return fmt.Errorf("rights are missing on topic %s: %s", spec.name, strings.Join(names, ", "))
}

// MaxBodySize is about the largest body that a destination takes, beside a few short headers.
func MaxBodySize(o Options, d semantics.Destination) (int, error) {
	const shortHeaders = 1 << 10
	c, err := connect(o)
	if err != nil {
		return 0, err
	}
	defer c.disconnect()
	topic, err := c.topicOf(d)
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.Timeout)
	defer cancel()
	if _, err := c.reader.Lookup(ctx, topic); errors.Is(err, kerr.UnknownTopicOrPartition) {
		return c.MaxMessageSize, nil // as it will be created
	} else if !fetch.Passing(err) {
		return 0, fmt.Errorf("topic %s: %w", topic, err)
	}
	found, err := c.settingsOf(ctx, topic)
	return max(0, min(c.MaxMessageSize, found.batchLimit()-shortHeaders)), err
}
