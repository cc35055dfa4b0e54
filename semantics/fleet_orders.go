package semantics

// The verbs of an Order. Up to orderReturn they conclude deliveries, the first ones with the
// Outcome of the same number. Those, and orderKeep, cover Tag and the Arg tags after it.
const (
	orderAccept = uint8(Accepted)
	// orderReturn gives back a kept delivery without blame.
	orderReturn = uint8(Declined) + iota
	// orderKeep sets a delivery aside for a conclusion that will follow orderClose.
	orderKeep
	orderStart
	// orderCredit and orderDrain are Grant, through Tag.
	orderCredit
	orderDrain
	// orderAllow widens the prefetch by Tag messages and Arg bytes.
	orderAllow
	// orderSent says that the client has been sent all through Tag.
	orderSent
	// orderConfirm asks for noticeConfirmed, with the same Tag, once all before it is durable.
	orderConfirm
	// orderClose has the last delivery that the client saw as Tag, and the parting as Arg.
	orderClose
	// orderLeave is the last.
	orderLeave
)

// The kinds of Notice.
const (
	noticeDelivery uint8 = iota
	// noticeAttached opens a stream. Tag tells the guest from the proxy's earlier ones, Text names the
	// tenure, and Count is 1 if the guest was given what the proxy holds.
	noticeAttached
	// noticeMissing comes before it, for each Tag that the guest could not be given.
	noticeMissing
	noticeExhausted
	noticeConfirmed
	noticeClosed
	// noticeEnded is the last, with a Fault in Count and Text. With none, all is durable.
	noticeEnded
)

// Attachment asks the owner of a queue or subscription for a guest.
type Attachment struct {
	// Proxy is the same each time that one proxy asks.
	Proxy string
	// Spec has one destination, which the client's gateway has found it may read.
	Spec           ConsumerSpec
	Identity       *Identity
	ClientID       string
	Origin, OwnIDs []byte
	Since          int64
	// Closed says that the consumer has closed, and has only outcomes left to give.
	Closed bool

	// Tenure is that of the proxy's last owner, and Received the last tag that it had from it.
	Tenure   string
	Received uint64
	Held     []Holding
	// Accepted are the identities of the messages whose acknowledgement that owner did not confirm.
	Accepted [][]byte
}

// Holding is a delivery that a proxy holds.
type Holding struct {
	Tag      uint64
	Count    uint32
	Identity []byte
}

func appendToRun(orders []Order, verb uint8, tag uint64) []Order {
	if n := len(orders); n > 0 && orders[n-1].Verb == verb && orders[n-1].Tag+orders[n-1].Arg+1 == tag {
		orders[n-1].Arg++
		return orders
	}
	return append(orders, Order{Verb: verb, Tag: tag})
}

func endedNotice(cause error) Notice {
	fault := faultOf(cause)
	return Notice{Kind: noticeEnded, Count: fault.Kind, Text: fault.Text}
}

func (how *parting) flags() [4]*bool {
	return [...]*bool{&how.orderly, &how.blame, &how.flushing, &how.shutdown}
}

func (how parting) bits() (bits uint64) {
	for i, flag := range how.flags() {
		if *flag {
			bits |= 1 << i
		}
	}
	return bits
}

func partingOf(bits uint64) (how parting) {
	for i, flag := range how.flags() {
		*flag = bits&(1<<i) != 0
	}
	return how
}
