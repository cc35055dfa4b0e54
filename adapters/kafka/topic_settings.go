package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"jmsgate/adapters/kafka/internal/fetch"
)

// defaultBatchLimit is a little below that of a broker that is not set otherwise.
const defaultBatchLimit = 1 << 20

// settings are those of an existing topic. They are nil if we may not see them.
type settings map[string]string

func (c *cluster) settingsOf(ctx context.Context, topic string) (settings, error) {
	var found settings
	// A broker may not yet have heard of a topic that was just made.
	err := fetch.Retry(ctx, fetch.Passing, func() error {
		configs, err := c.admin.DescribeTopicConfigs(ctx, topic)
		if err != nil {
			return err
		}
		described, err := configs.On(topic, nil)
		found = settings{}
		for _, config := range described.Configs {
			found[config.Key] = config.MaybeValue()
		}
		return errors.Join(err, described.Err)
	})
	if errors.Is(err, kerr.TopicAuthorizationFailed) {
		return nil, nil
	}
	return found, err
}

func (s settings) number(name string, otherwise int64) int64 {
	if n, err := strconv.ParseInt(s[name], 10, 64); err == nil {
		return n
	}
	return otherwise
}

func (s settings) batchLimit() int {
	return int(min(s.number(maxMessageBytes, defaultBatchLimit), s.number(segmentBytes, largestBatch), largestBatch))
}

func (s settings) compacted() bool { return strings.Contains(s[cleanupPolicy], "compact") }

// safeAge is how long the topic is sure to keep a record; limited is false if for ever.
func (s settings) safeAge() (age time.Duration, limited bool) {
	if s == nil || s.compacted() || s.number(retentionBytes, -1) >= 0 {
		return 0, true
	}
	const century = 100 * 365 * 24 * 3600 * 1000
	retention := s.number(retentionTime, -1)
	return time.Duration(retention) * time.Millisecond, 0 <= retention && retention < century
}

// wrong names the required settings that the topic lacks.
func (s settings) wrong(spec topicSpec) (problems []error) {
	for _, name := range slices.Sorted(maps.Keys(spec.required)) {
		if value, known := s[name]; known && value != spec.required[name] {
			problems = append(problems, fmt.Errorf("topic %s has %s=%s, and needs %s", spec.name, name, value, spec.required[name]))
		}
	}
	return problems
}
