package fleet

import (
	"context"
	"errors"
	"io"
	"sync"
)

// fullFrame is where a batch is split. A message that is kept pins its whole frame.
const fullFrame = 128 << 10

var (
	errStreamClosed = errors.New("the stream between gateways is closed")

	// frames are pooled, since most of many streams are idle.
	frames = sync.Pool{New: func() any { return new(make([]byte, frameHeader, 2*fullFrame)) }}
)

// stream is one end of a POST that flows both ways.
type stream[Out, In any] struct {
	write func([]byte) error
	put   func([]byte, *Out) []byte

	body  io.Reader
	cut   func([]byte) (In, []byte, error)
	batch []In

	// ctx ends when calls on this side are to fail.
	ctx   context.Context
	fail  context.CancelCauseFunc
	close func()
}

func (s *stream[Out, In]) Send(batch []Out) error {
	pooled := frames.Get().(*[]byte)
	defer frames.Put(pooled)
	for len(batch) > 0 && s.ctx.Err() == nil {
		frame := *pooled
		for ; len(batch) > 0 && len(frame) < fullFrame; batch = batch[1:] {
			frame = s.put(frame, &batch[0])
		}
		if err := sealFrame(frame); err != nil {
			return err
		}
		if s.write(frame) != nil {
			break // the other side has gone, which Receive reports after its last words
		}
	}
	return context.Cause(s.ctx)
}

func (s *stream[Out, In]) Receive() ([]In, error) {
	clear(s.batch)
	payload, err := readFrame(s.body)
	if err == nil {
		s.batch, err = cutAll(s.batch[:0], payload, s.cut)
	}
	if errors.Is(err, io.EOF) {
		err = errStreamClosed
	}
	if err != nil {
		s.fail(err)
	}
	if err := context.Cause(s.ctx); err != nil {
		return nil, err
	}
	return s.batch, nil
}

func (s *stream[Out, In]) Close() {
	s.fail(errStreamClosed)
	s.close()
}
