package semantics

import "errors"

// Backend stores messages and small state records. It holds no JMS rule. Every
// method of it, and of the Stores and Sources it returns, may be called from
// several goroutines at once. adapters/adaptertest checks this contract.
type Backend interface {
	Traits() Traits

	// Declare returns the store of that name, and creates it if need be. The same
	// name gives the same Store until it is deleted. A name that it can never take gets a BadName error.
	Declare(name Destination) (Store, error)

	// List names the stores that exist.
	List() ([]Destination, error)

	// State returns the records whose keys begin with prefix.
	State(prefix string) (map[string][]byte, error)

	// Apply takes a batch and returns at once; callers bound what they have
	// outstanding. Acks, Marks and Records take effect in the order of the calls.
	// Sends follow those of every batch that was done before the call.
	//
	// done gets nil when the batch is stored, an error that wraps ErrRefused when
	// none of it is, and any other error when the outcome is unknown. One batch's
	// fault fails no other. While the backend is out of reach, a batch with Sends
	// or Records fails after a bounded time, and any other waits.
	//
	// done may be called from any goroutine, but never from inside Apply or under a
	// lock that Apply needs. It must not block, and may call Apply. The backend
	// owns the batch until then, and keeps none of its slices afterwards.
	Apply(batch *Batch, done func(error))

	// Close finishes the batches it was given and makes them durable or, within a
	// bounded time, fails them. It ends every call that waits. Later calls fail
	// with an error, and a second Close does nothing.
	Close() error
}

// Traits says what a backend can do.
type Traits struct {
	// Atomic says that Batch.Atomic is honoured.
	Atomic bool
	// Shared says that other programs use the stores too, so each is claimed only
	// while it is needed.
	Shared bool
	// Leasing says that each message which has been read takes memory until it is acknowledged.
	Leasing bool
}

// TopicBackend has topics of its own, to which other programs publish too. The
// Store of a topic takes Sends and cannot be opened. A topic's messages have that
// topic as their destination. On other backends the gateway keeps no topic, and a
// send writes its subscribers' copies itself.
type TopicBackend interface {
	Backend

	// Collect is Declare for a private store that fills itself, with all that is
	// published to a matching topic after the store's creation, also while no
	// gateway runs. A topic that appears later is taken from its start. Calling it
	// again with another pattern keeps what has been collected.
	Collect(name, pattern Destination) (Store, error)

	// Follow passes on, whole and in order, what is published to matching topics
	// from its return until Close. Calls of deliver come one at a time and may
	// block; it may keep the messages but not the slice. If messages may have been
	// missed, lost is called instead, once, and nothing more is delivered.
	Follow(pattern Destination, deliver func([]*Message), lost func(error)) (Follower, error)
}

// LossyBackend may remove messages by itself, as Kafka's retention does on a topic that is not the gateway's.
type LossyBackend interface {
	// LostRecords counts those that it was seen to remove before they were consumed.
	LostRecords() int64
}

// Follower is a running Follow.
type Follower interface {
	// CatchUp returns once deliver has returned for all that was confirmed to a
	// publisher before the call. It fails after a bounded time.
	CatchUp() error
	// Close does not wait for a call of deliver that is under way.
	Close()
}

// Errors of the backend contract.
var (
	// ErrRefused says that a batch certainly had no effect.
	ErrRefused = errors.New("not stored")
	// ErrClaimed says that someone else has the store open.
	ErrClaimed = errors.New("claimed by another consumer of the backend")
	// ErrGone says that a message was acknowledged, or its store deleted.
	ErrGone = errors.New("the message is gone")
)

// Store is one ordered sequence of messages in a backend.
type Store interface {
	// Accepts says why the store could never take m, or returns nil. It does no I/O.
	Accepts(m *Message) error
	// Open claims the store. It fails with ErrClaimed if the claim is held by someone
	// who is alive, and waits a bounded time for that of a dead holder to lapse. A
	// claim and its positions outlast an outage of the backend.
	Open(watcher Watcher) (Source, error)
	Stat() (Stat, error)
	// Delete durably removes the store and its messages. Whatever a later batch
	// addresses to this Store is dropped without an error, even if the name has
	// been declared again. It fails with ErrClaimed if another gateway has the
	// store open, and must not be called from a done function or a Watcher.
	Delete() error
}

// Stat describes a store.
type Stat struct {
	// Depth counts the messages that are not acknowledged.
	Depth int64
	// Estimated says that Depth may be too high.
	Estimated bool
	// Foreign says that other programs are taking messages from the store now.
	Foreign bool
	// Oldest is when the first message was stored, in epoch milliseconds, or 0 if that is not at hand.
	Oldest int64
}

// Position orders the messages of a Source. It is below 1<<56, and means
// something only as long as that claim lasts.
type Position uint64

// Handle names one message of a Source.
type Handle struct {
	Position Position
	// Token is the adapter's own, such as where it keeps the body.
	Token uint64
}

// Entry is a message in its place in a Source.
type Entry struct {
	Handle
	// Message may lack its body, which Source.Load then fetches.
	Message *Message
	// Attempts is what the last Mark stored.
	Attempts Attempts
}

// Attempts records how the deliveries of a message have gone.
type Attempts struct {
	// Deliveries counts the times that a client was given the message.
	Deliveries uint32
	// Failures counts those of them that lead towards the dead-letter queue.
	Failures uint32
	// RetryAt is the time of the next delivery, in epoch milliseconds; 0 is at once.
	RetryAt int64
}

// Source reads a claimed store. Reading takes nothing away: a message stays
// leased in its place, and can be read again, until it is acknowledged.
type Source interface {
	// Read returns, in order, the unacknowledged messages at or after from; 0 is
	// the start. It stops once it has about maxBytes of them. It shows every
	// batch whose done has been called, and no message that is not yet as durable
	// as its batch asked. The messages may share memory that is much larger than
	// they are, but no later call overwrites it. It need not wait for a backend
	// that is out of reach: it may fail or, if from is past all that it has ever
	// returned, say that there is nothing more now.
	Read(from Position, maxBytes int) (Page, error)

	// Load returns the body of a message, or ErrGone. It may still return the
	// body of one that has been acknowledged.
	Load(handle Handle) ([]byte, error)

	// Close gives up the claim. Batches that are already with Apply still count.
	Close()
}

// LaggingSource is one whose Read may show what other programs sent a moment late.
type LaggingSource interface {
	// CatchUp has later Reads show all that was confirmed to anyone before the call, if the backend is in reach.
	CatchUp()
}

// LeasedSource is one whose claim ends with its connection, and is then tried again.
type LeasedSource interface {
	// Holds is false until the source knows that no one else has had the store meanwhile.
	Holds() bool
}

// Page is the result of a Read.
type Page struct {
	Entries []Entry
	// Next is where to read on.
	Next Position
	// More is false when there is nothing more now. The Watcher then hears of the
	// next message. A page may be empty and still have More.
	More bool
	// Partial says that More is false only because some of the store is out of reach.
	Partial bool
	// Detached says that each message has memory of its own, so keeping one needs no copy.
	Detached bool
}

// Watcher hears about a Source. It is called under the same terms as a batch's
// done, one call at a time. A last call may come just after Source.Close.
type Watcher interface {
	// Arrived says that there is more to read. If fresh is not empty, it is all
	// that was added since the last call, at consecutive positions, and no
	// backlog follows it. So a reader that has kept up need not Read; a Read may
	// have returned them already.
	// The watcher may keep the messages but not the slice.
	Arrived(fresh []Entry)

	// Lost says that the claim has ended, and that no more acknowledgements or
	// marks through it will be stored. If that undoes some whose batch was done,
	// Lost comes before the done of any later batch with SyncAcks.
	Lost(cause error)
}

// Batch is a set of changes to one backend. Sends to one store keep their order.
// Even in a batch that is not atomic, Acks and Records take effect only once its
// Sends are stored, so that neither moving a message nor noting its id can lose it.
type Batch struct {
	Sends   []Send
	Acks    []Ack
	Marks   []Mark
	Records []Record

	// Atomic asks for all or nothing, also across a crash.
	Atomic bool
	// Sync makes done wait until the batch's Sends and Records are durable.
	Sync bool
	// SyncAcks makes done wait until the Acks and Marks of this and all earlier
	// batches are durable, as far as the backend can tell; the batch may be
	// otherwise empty. Without it, they become durable soon after. Once such a batch
	// is done, Read also shows what became of the Acks of an earlier unknown outcome.
	SyncAcks bool
	// Fenced has an atomic batch refused, and not tried again, if the backend deposes this
	// gateway first. Others may by then have acted on its absence.
	Fenced bool
}

// Send appends a copy of a whole message to each of some stores. A message that
// is not persistent need not outlive the gateway's process.
type Send struct {
	Message *Message
	To      []Store
	// Moved says that the message replaces one that the batch acknowledges, so a
	// backend that is short of space should still take it.
	Moved bool
}

// Ack removes a message for good. A second Ack of it does nothing. A batch of
// Acks and Marks alone is not refused for lack of space. One that acknowledges
// through a lost claim fails.
type Ack struct {
	Source Source
	Handle Handle
}

// Mark replaces the Attempts of a message. It does nothing once the message is acknowledged.
type Mark struct {
	Source   Source
	Handle   Handle
	Attempts Attempts
}

// Record sets a state record, or deletes it if Value is nil.
type Record struct {
	Key   string
	Value []byte
}
