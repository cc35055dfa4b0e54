package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"jmsgate/adapters/kafka/internal/fetch"
)

// prepare finds a topic. If the options allow, it creates it or puts its settings right.
func (c *cluster) prepare(ctx context.Context, spec topicSpec) (fetch.Topic, settings, error) {
	topic, err := c.findOrCreate(ctx, spec)
	if err != nil {
		return topic, nil, err
	}
	found, err := c.settingsOf(ctx, spec.name)
	if err != nil {
		return topic, nil, fmt.Errorf("reading the settings of topic %s: %w", spec.name, err)
	}
	if problems := found.wrong(spec); len(problems) > 0 {
		if !c.Create {
			return topic, nil, errors.Join(problems...)
		}
		if err := c.alter(ctx, spec); err != nil {
			return topic, nil, errors.Join(append(problems, err)...)
		}
		maps.Copy(found, spec.required)
	}
	c.limits.Store(spec.name, found.batchLimit())
	return topic, found, spec.checkPartitions(len(topic.Leaders))
}

func (spec topicSpec) checkPartitions(count int) error {
	if spec.single && count != 1 {
		return fmt.Errorf("topic %s has %d partitions, and must have one", spec.name, count)
	}
	return nil
}

func (c *cluster) findOrCreate(ctx context.Context, spec topicSpec) (fetch.Topic, error) {
	var topics []fetch.Topic
	lookup := func() (err error) {
		if topics, err = c.reader.Lookup(ctx, spec.name); err == nil && len(topics) == 0 {
			return kerr.InvalidTopicException
		}
		return err
	}
	missing := func(err error) bool { return errors.Is(err, kerr.UnknownTopicOrPartition) }
	err := fetch.Retry(ctx, func(err error) bool { return fetch.Passing(err) && !missing(err) }, lookup)
	if missing(err) {
		if !c.Create {
			return fetch.Topic{}, fmt.Errorf("topic %s does not exist, and create is false; see jmsgate provision", spec.name)
		}
		if err := c.create(ctx, spec, c.admin.CreateTopics); err != nil {
			return fetch.Topic{}, err
		}
		err = fetch.Retry(ctx, fetch.Passing, lookup)
	}
	if err != nil {
		return fetch.Topic{}, fmt.Errorf("topic %s: %w", spec.name, err)
	}
	return topics[0], nil
}

// creator is kadm's CreateTopics, or its dry run.
type creator func(context.Context, int32, int16, map[string]*string, ...string) (kadm.CreateTopicResponses, error)

func (c *cluster) create(ctx context.Context, spec topicSpec, create creator) error {
	try := func(sets ...map[string]string) error {
		configs := map[string]*string{}
		for _, set := range sets {
			for name, value := range set {
				configs[name] = &value
			}
		}
		responses, err := create(ctx, int32(spec.partitions), int16(c.ReplicationFactor), configs, spec.name)
		if r := responses[spec.name]; r.Err != nil && !errors.Is(r.Err, kerr.TopicAlreadyExists) {
			return fmt.Errorf("%w (%s)", r.Err, r.ErrMessage)
		}
		return err
	}
	// A cluster may have a quota for new partitions, which is a passing refusal.
	err := fetch.Retry(ctx, fetch.Passing, func() error { return try(spec.required, spec.wished, c.replicated()) })
	if errors.Is(err, kerr.PolicyViolation) || errors.Is(err, kerr.InvalidConfig) {
		err = fetch.Retry(ctx, fetch.Passing, func() error { return try(spec.required) })
	}
	if err != nil {
		return fmt.Errorf("creating topic %s: %w", spec.name, err)
	}
	return nil
}

func (c *cluster) alter(ctx context.Context, spec topicSpec) error {
	var changes []kadm.AlterConfig
	for name, value := range spec.required {
		changes = append(changes, kadm.AlterConfig{Name: name, Value: &value})
	}
	responses, err := c.admin.AlterTopicConfigs(ctx, changes, spec.name)
	for _, response := range responses {
		err = errors.Join(err, response.Err)
	}
	return err
}
