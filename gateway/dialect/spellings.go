package dialect

import (
	"maps"

	"jmsgate/semantics"
)

// Role is what a header means, however a broker spells it.
type Role uint8

// The roles.
const (
	// Property is any header of a send that is not listed. Elsewhere it is ignored.
	Property Role = iota
	// Ignored headers are not passed on.
	Ignored
	// Unsupported headers would change what is delivered, so they get an error.
	Unsupported

	Destination
	DestinationType
	Transaction
	Transformation

	ContentLength
	ContentType
	BodyType
	Persistent
	Priority
	Timestamp
	CorrelationID
	ReplyTo
	MessageType
	GroupID
	ExpiresAt
	ExpiresAfter
	DeliverAt
	DeliverAfter
	RepeatPeriod
	RepeatTimes
	RepeatCron
	DedupeID
	// Resent marks a message that a client has received and sends again, which is no duplicate.
	Resent
	MessageID
	// User is set by the gateway, whatever a client says. ClaimedUser is RabbitMQ's, which the client sets.
	User
	ClaimedUser

	SubscriptionID
	AckMode
	Selector
	Prefetch
	SubscriptionName
	Durable
	Shared
	AutoDelete
	Browser
	NoLocal
	Exclusive
	ConsumerPriority

	roleCount
)

// Spelling gives a header its role.
type Spelling struct {
	Role Role
	// precedence decides between two spellings of one role in a frame.
	precedence uint8
	// PassedOn marks a header that is a property of the message too.
	PassedOn bool
	// asProperty marks one that has its role also as a JMS property.
	asProperty bool
	// scheduled marks ActiveMQ's delay headers, whose topic messages go to the
	// subscriptions that exist when they are due.
	scheduled bool
	// Durable marks a name that makes a subscription durable by itself, and Shared one
	// that lets several consumers use it. OfQueue marks RabbitMQ's, which AutoDelete rules.
	Durable, Shared, OfQueue bool
	unit                     prefetchUnit
	// harmless are the values of an unsupported header that ask for nothing; instead says what to use.
	harmless []string
	instead  string
}

type prefetchUnit uint8

const (
	messagesOrZeroForAll prefetchUnit = iota
	messagesOrBytes
	bytesOrNegativeForAll
)

func lacking(instead string, harmless ...string) *Spelling {
	return &Spelling{Role: Unsupported, instead: instead, harmless: harmless}
}

// Spellings are the headers of one kind of frame. mayHaveRole must list each set.
type Spellings map[string]*Spelling

// By these a bridge keeps a message's id, and has its repeats removed. Neither reaches a consumer.
const (
	BridgedID       = "jmsgate-message-id"
	BridgedDedupeID = "jmsgate-dedupe-id"
)

// OnSend are the headers of a message.
var OnSend = withQueueArguments(Spellings{
	"destination":      {Role: Destination},
	"destination-type": {Role: DestinationType},
	"transaction":      {Role: Transaction},
	"transformation":   {Role: Transformation},
	"content-length":   {Role: ContentLength},
	"content-type":     {Role: ContentType},
	"amq-msg-type":     {Role: BodyType},
	"persistent":       {Role: Persistent},
	"priority":         {Role: Priority},
	"timestamp":        {Role: Timestamp},
	"correlation-id":   {Role: CorrelationID, precedence: 1},
	"JMSCorrelationID": {Role: CorrelationID},
	"reply-to":         {Role: ReplyTo},
	"type":             {Role: MessageType, precedence: 1},
	"JMSType":          {Role: MessageType},
	"_AMQ_GROUP_ID":    {Role: GroupID, PassedOn: true},

	"expires":       {Role: ExpiresAt},
	"expiration":    {Role: ExpiresAfter, precedence: 1},
	"x-message-ttl": {Role: ExpiresAfter},

	"delivery-time":        {Role: DeliverAt, precedence: 2},
	"AMQ_SCHEDULED_TIME":   {Role: DeliverAt, precedence: 1, asProperty: true, scheduled: true},
	"_AMQ_SCHED_DELIVERY":  {Role: DeliverAt, asProperty: true},
	"delivery-delay":       {Role: DeliverAfter, precedence: 2},
	"AMQ_SCHEDULED_DELAY":  {Role: DeliverAfter, precedence: 1, asProperty: true, scheduled: true},
	"x-delay":              {Role: DeliverAfter},
	"AMQ_SCHEDULED_PERIOD": {Role: RepeatPeriod, asProperty: true},
	"AMQ_SCHEDULED_REPEAT": {Role: RepeatTimes, asProperty: true},
	"AMQ_SCHEDULED_CRON":   {Role: RepeatCron, asProperty: true},

	"dedupe-id":    {Role: DedupeID, precedence: 1, asProperty: true, PassedOn: true},
	"_AMQ_DUPL_ID": {Role: DedupeID, asProperty: true, PassedOn: true},

	BridgedID:       {Role: MessageID},
	BridgedDedupeID: {Role: DedupeID, precedence: 2, asProperty: true},

	semantics.PropertyDeadLetterReason: {Role: Resent, asProperty: true, PassedOn: true},
	"deadLetterReason":                 {Role: Resent, asProperty: true, PassedOn: true},

	// Clients that send a received message again repeat the headers that a server sets.
	"receipt":           {Role: Ignored},
	"message-id":        {Role: Ignored},
	"subscription":      {Role: Ignored},
	"ack":               {Role: Ignored},
	"redelivered":       {Role: Ignored},
	"JMSXDeliveryCount": {Role: Resent},

	semantics.PropertyUserID: {Role: User},
	"user-id":                {Role: ClaimedUser, PassedOn: true},

	"AMQ_SCHEDULER_ACTION": {Role: Unsupported, asProperty: true, instead: "list and cancel delayed messages with jmsgate delayed"},
	"_AMQ_LVQ_NAME":        {Role: Unsupported, asProperty: true, instead: "a queue keeps every message, not only the last of each name"},
})

// OnSubscribe serve UNSUBSCRIBE too.
var OnSubscribe = withQueueArguments(Spellings{
	"destination":       {Role: Destination},
	"subscription-type": {Role: DestinationType},
	"id":                {Role: SubscriptionID},
	"ack":               {Role: AckMode},
	"selector":          {Role: Selector},
	"transformation":    {Role: Transformation},
	"browser":           {Role: Browser},

	"durable":     {Role: Durable, precedence: 1},
	"persistent":  {Role: Durable},
	"shared":      {Role: Shared},
	"auto-delete": {Role: AutoDelete},

	"subscription-name":         {Role: SubscriptionName, precedence: 4},
	"durable-subscription-name": {Role: SubscriptionName, precedence: 3, Durable: true, Shared: true},
	"durable-subscriber-name":   {Role: SubscriptionName, precedence: 2, Durable: true, Shared: true},
	"activemq.subscriptionName": {Role: SubscriptionName, precedence: 1, Durable: true},
	"x-queue-name":              {Role: SubscriptionName, Shared: true, OfQueue: true},

	"prefetch-count":        {Role: Prefetch, precedence: 2, unit: messagesOrZeroForAll},
	"consumer-window-size":  {Role: Prefetch, precedence: 1, unit: bytesOrNegativeForAll},
	"activemq.prefetchSize": {Role: Prefetch, unit: messagesOrBytes},

	"no-local":           {Role: NoLocal, precedence: 1},
	"activemq.noLocal":   {Role: NoLocal},
	"exclusive":          {Role: Exclusive, precedence: 1},
	"activemq.exclusive": {Role: Exclusive},
	"activemq.priority":  {Role: ConsumerPriority, precedence: 1},
	"x-priority":         {Role: ConsumerPriority},

	"activemq.retroactive": lacking("a topic keeps nothing for later subscribers; use a durable subscription", "false"),
	"x-message-ttl":        lacking("set default_ttl for the destination in bridge.yaml"),
	"x-stream-offset":      lacking(noStreams),
	"x-stream-filter":      lacking(noStreams),

	"x-stream-match-unfiltered": lacking(noStreams),
})

const noStreams = "there are no streams; use a queue or a durable subscription"

// withQueueArguments adds those of RabbitMQ, which either frame may have.
func withQueueArguments(spellings Spellings) Spellings {
	maps.Copy(spellings, Spellings{
		"x-max-length":              lacking("set max_backlog for the destination in bridge.yaml"),
		"x-max-length-bytes":        lacking("set max_backlog, in messages, for the destination in bridge.yaml"),
		"x-dead-letter-exchange":    lacking("set dead_letter for the destination in bridge.yaml"),
		"x-dead-letter-routing-key": lacking("set dead_letter for the destination in bridge.yaml"),
		"x-queue-type":              lacking(noStreams, "classic", "quorum"),
		"x-max-age":                 lacking(noStreams),

		"x-stream-max-segment-size-bytes": lacking(noStreams),
		"x-stream-filter-size-bytes":      lacking(noStreams),
	})
	return spellings
}
