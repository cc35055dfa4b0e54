package fleet

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"jmsgate/semantics"
	"jmsgate/semantics/sized"
)

// A body is a sequence of frames: four bytes of length, and then a gob value, or some orders or notices.
const (
	frameHeader = 4
	// maxFrame has room for the largest message that can be configured.
	maxFrame = 1<<30 + 64<<20
)

var errDamaged = errors.New("another gateway sent a damaged frame")

// sealFrame fills in the header, for which frame begins with room.
func sealFrame(frame []byte) error {
	size := len(frame) - frameHeader
	binary.LittleEndian.PutUint32(frame, uint32(size))
	return checkFrameSize(int64(size))
}

func checkFrameSize(size int64) error {
	if size > maxFrame {
		return fmt.Errorf("a frame of %d bytes is over the limit of %d between gateways", size, maxFrame)
	}
	return nil
}

// readFrame returns new memory, which messages go on to share.
func readFrame(r io.Reader) ([]byte, error) {
	var header [frameHeader]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint32(header[:])
	if err := checkFrameSize(int64(size)); err != nil {
		return nil, err
	}
	payload := make([]byte, size)
	_, err := io.ReadFull(r, payload)
	return payload, err
}

func writeValue(w io.Writer, value any) error {
	frame := bytes.NewBuffer(make([]byte, frameHeader, 512))
	if err := gob.NewEncoder(frame).Encode(value); err != nil {
		return err
	}
	if err := sealFrame(frame.Bytes()); err != nil {
		return err
	}
	_, err := frame.WriteTo(w)
	return err
}

func readValue(r io.Reader, into any) error {
	payload, err := readFrame(r)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(payload)).Decode(into)
}

// An order is its verb, and then its tag and argument as varints.
func appendOrder(dst []byte, o *semantics.Order) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(append(dst, o.Verb), o.Tag), o.Arg)
}

func cutOrder(b []byte) (o semantics.Order, rest []byte, err error) {
	o.Verb = b[0]
	o.Tag, rest = cutUvarint(b[1:])
	if o.Arg, rest = cutUvarint(rest); rest == nil {
		return o, nil, errDamaged
	}
	return o, rest, nil
}

// A notice is its kind, its tag and count as varints, and then its text, head and body, each with its size.
func appendNotice(dst []byte, n *semantics.Notice) []byte {
	dst = binary.AppendUvarint(binary.AppendUvarint(append(dst, n.Kind), n.Tag), uint64(n.Count))
	var head, body []byte
	if n.Message != nil {
		head, body = n.Message.Head(), n.Message.Body()
	}
	return sized.Append(sized.Append(sized.Append(dst, []byte(n.Text)), head), body)
}

func cutNotice(b []byte) (n semantics.Notice, rest []byte, err error) {
	n.Kind = b[0]
	n.Tag, rest = cutUvarint(b[1:])
	count, rest := cutUvarint(rest)
	text, rest := sized.Cut(rest)
	head, rest := sized.Cut(rest)
	body, rest := sized.Cut(rest)
	if n.Count, n.Text = uint32(count), string(text); rest == nil || uint64(n.Count) != count {
		return n, nil, errDamaged
	}
	if len(head) > 0 {
		n.Message, err = semantics.DecodeMessage(head, body)
	}
	return n, rest, err
}

// cutUvarint returns a nil rest if the input is damaged.
func cutUvarint(b []byte) (value uint64, rest []byte) {
	value, n := binary.Uvarint(b)
	if n <= 0 {
		return 0, nil
	}
	return value, b[n:]
}

func cutAll[T any](batch []T, payload []byte, cut func([]byte) (T, []byte, error)) ([]T, error) {
	for len(payload) > 0 {
		item, rest, err := cut(payload)
		if err != nil {
			return nil, err
		}
		batch, payload = append(batch, item), rest
	}
	return batch, nil
}
