package stomp

// role is what a header means, however a dialect spells it.
type role uint8

const (
	// property is any header of a SEND that is not listed. Elsewhere it is ignored.
	property role = iota
	// ignored headers are not passed on.
	ignored
	// unsupported headers would change what is delivered, so they get an error.
	unsupported

	destination
	destinationType
	transaction

	contentLength
	contentType
	bodyType
	persistent
	priority
	timestamp
	correlationID
	replyTo
	messageType
	expiresAt
	expiresAfter
	deliverAt
	deliverAfter

	subscriptionID
	ackMode
	messageSelector
	prefetch
	subscriptionName
	durable
	shared

	roleCount
)

// spelling gives a header its role.
type spelling struct {
	role role
	// precedence decides between two spellings of one role in a frame.
	precedence uint8
	// scheduled marks ActiveMQ's delay headers, whose topic messages go to the
	// subscriptions that exist when they are due.
	scheduled bool
	// durable marks a name that makes a subscription durable by itself, and shared
	// one that lets several consumers use it.
	durable, shared bool
	// zeroIsUnlimited marks a prefetch in which 0 lifts the limit.
	zeroIsUnlimited bool
}

var sendSpellings = map[string]spelling{
	"destination":      {role: destination},
	"destination-type": {role: destinationType},
	"transaction":      {role: transaction},
	"content-length":   {role: contentLength},
	"content-type":     {role: contentType},
	"amq-msg-type":     {role: bodyType},
	"persistent":       {role: persistent},
	"priority":         {role: priority},
	"timestamp":        {role: timestamp},
	"correlation-id":   {role: correlationID},
	"reply-to":         {role: replyTo},
	"type":             {role: messageType},
	"expires":          {role: expiresAt},
	"expiration":       {role: expiresAfter},

	"delivery-time":       {role: deliverAt, precedence: 1},
	"AMQ_SCHEDULED_TIME":  {role: deliverAt, scheduled: true},
	"delivery-delay":      {role: deliverAfter, precedence: 2},
	"AMQ_SCHEDULED_DELAY": {role: deliverAfter, precedence: 1, scheduled: true},
	"x-delay":             {role: deliverAfter},

	// Clients that send a received message again repeat the headers that a server sets.
	"receipt":           {role: ignored},
	"message-id":        {role: ignored},
	"subscription":      {role: ignored},
	"ack":               {role: ignored},
	"redelivered":       {role: ignored},
	"JMSXDeliveryCount": {role: ignored},
	"JMSXUserID":        {role: ignored},

	"dedupe-id":            {role: unsupported},
	"_AMQ_DUPL_ID":         {role: unsupported},
	"_AMQ_LVQ_NAME":        {role: unsupported},
	"AMQ_SCHEDULED_REPEAT": {role: unsupported},
	"AMQ_SCHEDULED_CRON":   {role: unsupported},
}

// subscribeSpellings serve UNSUBSCRIBE too.
var subscribeSpellings = map[string]spelling{
	"destination":       {role: destination},
	"subscription-type": {role: destinationType},
	"id":                {role: subscriptionID},
	"ack":               {role: ackMode},
	"selector":          {role: messageSelector},
	"durable":           {role: durable},
	"shared":            {role: shared},

	"prefetch-count":        {role: prefetch, precedence: 1, zeroIsUnlimited: true},
	"activemq.prefetchSize": {role: prefetch},

	"subscription-name":         {role: subscriptionName, precedence: 3},
	"durable-subscription-name": {role: subscriptionName, precedence: 2, durable: true, shared: true},
	"durable-subscriber-name":   {role: subscriptionName, precedence: 1, durable: true, shared: true},
	"activemq.subscriptionName": {role: subscriptionName, durable: true},

	"browser":              {role: unsupported},
	"no-local":             {role: unsupported},
	"activemq.noLocal":     {role: unsupported},
	"exclusive":            {role: unsupported},
	"activemq.exclusive":   {role: unsupported},
	"activemq.retroactive": {role: unsupported},
	"x-queue-name":         {role: unsupported},
}
