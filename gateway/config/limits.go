package config

import "math"

const (
	leastMemory    = 4 * mib
	mostMemory     = 1024 * gib
	largestMessage = 1 * gib

	// messagesInMemory is how many of the largest messages fit in memory when only
	// one of the two is set. It is the ratio of the defaults.
	messagesInMemory = 4
)

var limitKeys = keys{known: []string{"max_message_size", "memory", "max_subscriptions", "max_transactions"}}

func (c *Config) readLimits(v value) {
	fields := v.mapping(limitKeys)
	set(fields, "max_subscriptions", &c.Limits.MaxSubscriptions, countUpTo(math.MaxInt32))
	set(fields, "max_transactions", &c.Limits.MaxTransactions, countUpTo(math.MaxInt32))

	// A default gives way to what the file says.
	size, memory := int64(c.Limits.MaxMessageSize), c.Limits.Memory
	hasSize := set(fields, "max_message_size", &size, sizeBetween(1, largestMessage))
	hasMemory := set(fields, "memory", &memory, sizeBetween(leastMemory, mostMemory))
	switch {
	case !hasSize:
		size = min(size, memory/messagesInMemory)
	case !hasMemory:
		memory = max(memory, size*messagesInMemory)
	case memory < size:
		fields["memory"].reject("a message of max_message_size would not fit; use at least %s, or lower max_message_size", FormatSize(size))
	}
	c.Limits.MaxMessageSize, c.Limits.Memory = int(size), memory
}
