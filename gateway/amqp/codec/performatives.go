package codec

import "math"

// The performatives have the fields that the gateway uses (part 2, §2.7), and borrow the frame's memory.

// Open begins a connection.
type Open struct {
	ContainerID  []byte
	MaxFrameSize uint32
	// IdleTimeout is in milliseconds; 0 is none.
	IdleTimeout uint32
	Desired     Value
	Properties  Value
}

// ParseOpen reads the fields of an open.
func ParseOpen(fields Value) (o Open, err error) {
	f := fields.List()
	f.Fail(fields.Check())
	o.ContainerID = f.Bytes()
	f.Skip(1)
	o.MaxFrameSize = f.UintOr(math.MaxUint32)
	f.Skip(1)
	o.IdleTimeout = f.UintOr(0)
	f.Skip(3)
	o.Desired, o.Properties = f.Next(), f.Next()
	return o, f.Err()
}

// Begin begins a session.
type Begin struct {
	NextOutgoingID uint32
	IncomingWindow uint32
}

// ParseBegin reads the fields of a begin.
func ParseBegin(fields Value) (b Begin, err error) {
	f := fields.List()
	f.Skip(1)
	b.NextOutgoingID, b.IncomingWindow = f.Uint("next-outgoing-id"), f.Uint("incoming-window")
	return b, f.Err()
}

// The settlement modes of a sender, and the later one of a receiver.
const (
	SendUnsettled = 0
	SendSettled   = 1
	SendMixed     = 2
	SettleSecond  = 1
)

// Attach begins a link.
type Attach struct {
	Name   []byte
	Handle uint32
	// Receiver is the role of the side that sent the frame.
	Receiver             bool
	SenderMode           uint32
	ReceiverMode         uint32
	Source, Target       Value
	InitialDeliveryCount uint32
	// MaxMessageSize is 0 for any.
	MaxMessageSize uint64
	Desired        Value
	Properties     Value
}

// ParseAttach reads the fields of an attach.
func ParseAttach(fields Value) (a Attach, err error) {
	f := fields.List()
	f.Fail(fields.Check())
	a.Name, a.Handle, a.Receiver = f.Bytes(), f.Uint("handle"), f.Bool()
	a.SenderMode, a.ReceiverMode = f.UintOr(SendMixed), f.UintOr(0)
	a.Source, a.Target = f.Next(), f.Next()
	f.Skip(2)
	a.InitialDeliveryCount = f.UintOr(0)
	a.MaxMessageSize, _ = f.Next().Unsigned()
	f.Skip(1)
	a.Desired, a.Properties = f.Next(), f.Next()
	return a, f.Err()
}

// Flow gives the state of a session, and perhaps of one of its links.
type Flow struct {
	NextIncomingID uint32
	IncomingWindow uint32
	NextOutgoingID uint32
	OutgoingWindow uint32

	HasLink       bool
	Handle        uint32
	DeliveryCount uint32
	LinkCredit    uint32
	Drain         bool
	Echo          bool
}

// ParseFlow reads the fields of a flow. A count that the peer has not yet learnt reads as 0.
func ParseFlow(fields Value) (w Flow, err error) {
	f := fields.List()
	w.NextIncomingID, w.IncomingWindow = f.UintOr(0), f.Uint("incoming-window")
	w.NextOutgoingID, w.OutgoingWindow = f.UintOr(0), f.UintOr(0)
	w.Handle, w.HasLink = f.OptionalUint()
	w.DeliveryCount, w.LinkCredit = f.UintOr(0), f.UintOr(0)
	f.Skip(1)
	w.Drain, w.Echo = f.Bool(), f.Bool()
	return w, f.Err()
}

// Append appends the frame.
func (w *Flow) Append(dst []byte, channel uint16) []byte {
	out, frame, list := beginPerformative(dst, channel, FlowFrame)
	out = AppendUint(AppendUint(out, w.NextIncomingID), w.IncomingWindow)
	out = AppendUint(AppendUint(out, w.NextOutgoingID), w.OutgoingWindow)
	if !w.HasLink {
		return SealFrame(EndCompound(out, list, List8, 4), frame, 0)
	}
	out = AppendUint(AppendUint(AppendUint(out, w.Handle), w.DeliveryCount), w.LinkCredit)
	out = AppendBool(AppendBool(append(out, Null), w.Drain), w.Echo)
	return SealFrame(EndCompound(out, list, List8, 10), frame, 0)
}

func beginPerformative(dst []byte, channel uint16, kind Descriptor) (out []byte, frame, list int) {
	out, frame = BeginFrameOn(dst, channel)
	out, list = BeginCompound(AppendDescriptor(out, kind))
	return out, frame, list
}

// TransferRoom is no less than what Transfer.Append appends.
const TransferRoom = 48

// Transfer carries a message, or a part of one.
type Transfer struct {
	Handle     uint32
	DeliveryID uint32
	HasID      bool
	Format     uint32
	Settled    bool
	More       bool
	State      Value
	Aborted    bool
}

// ParseTransfer reads the fields of a transfer.
func ParseTransfer(fields Value) (t Transfer, err error) {
	f := fields.List()
	t.Handle = f.Uint("handle")
	t.DeliveryID, t.HasID = f.OptionalUint()
	f.Next()
	t.Format, t.Settled, t.More = f.UintOr(0), f.Bool(), f.Bool()
	f.Next()
	t.State = f.Next()
	f.Next()
	t.Aborted = f.Bool()
	return t, f.Err()
}

// Append appends a frame up to its payload, which has that size. The delivery's id is also its tag.
func (t *Transfer) Append(dst []byte, channel uint16, payload int) []byte {
	out, frame, list := beginPerformative(dst, channel, TransferFrame)
	id := t.DeliveryID
	out = AppendUint(AppendUint(out, t.Handle), id)
	out = append(out, Binary8, 4, byte(id>>24), byte(id>>16), byte(id>>8), byte(id), Uint0)
	out = AppendBool(AppendBool(out, t.Settled), t.More)
	return SealFrame(EndCompound(out, list, List8, 6), frame, payload)
}

// Disposition gives the state of a range of deliveries.
type Disposition struct {
	// Receiver is the role of the side that sends the frame.
	Receiver    bool
	First, Last uint32
	Settled     bool
	State       Value
}

// ParseDisposition reads the fields of a disposition.
func ParseDisposition(fields Value) (d Disposition, err error) {
	f := fields.List()
	d.Receiver, d.First = f.Bool(), f.Uint("first")
	d.Last, d.Settled, d.State = f.UintOr(d.First), f.Bool(), f.Next()
	return d, f.Err()
}

// Append appends the frame.
func (d *Disposition) Append(dst []byte, channel uint16) []byte {
	out, frame, list := beginPerformative(dst, channel, DispositionFrame)
	out = AppendBool(AppendUint(AppendUint(AppendBool(out, d.Receiver), d.First), d.Last), d.Settled)
	if out = append(out, d.State...); len(d.State) == 0 {
		out = append(out, Null)
	}
	return SealFrame(EndCompound(out, list, List8, 5), frame, 0)
}

// Detach ends a link.
type Detach struct {
	Handle uint32
	Closed bool
	Error  Value
}

// ParseDetach reads the fields of a detach.
func ParseDetach(fields Value) (d Detach, err error) {
	f := fields.List()
	d.Handle, d.Closed, d.Error = f.Uint("handle"), f.Bool(), f.Next()
	return d, f.Err()
}
