package fleet

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"jmsgate/semantics"
)

// lastOrdersWithin is how long a closed stream waits for an owner that does not read it.
const lastOrdersWithin = semantics.Silence

// Attach implements semantics.Links.
func (l *Links) Attach(member string, attachment *semantics.Attachment) (semantics.Stream[semantics.Order, semantics.Notice], error) {
	if member == l.Self() {
		proxy, host := newLocalStream(l.ctx)
		go l.served().Host(attachment, host)
		return proxy, nil
	}
	k, err := l.linkTo(member)
	if err != nil {
		return nil, err
	}
	var opening bytes.Buffer
	if err := writeValue(&opening, attachment); err != nil {
		return nil, err
	}
	ctx, abort := context.WithCancel(k.ctx)
	unsent, orders := io.Pipe()
	response, err := k.post(ctx, pathAttach, &orderBody{io.MultiReader(&opening, unsent), unsent, abort})
	if err != nil {
		abort()
		return nil, k.unavailable(err)
	}
	context.AfterFunc(ctx, func() { response.Body.Close() })
	s := &stream[semantics.Order, semantics.Notice]{put: appendOrder, body: response.Body, cut: cutNotice}
	s.ctx, s.fail = context.WithCancelCause(k.ctx)
	s.write = func(frame []byte) error {
		_, err := orders.Write(frame)
		return err
	}
	s.close = sync.OnceFunc(func() {
		orders.Close()
		time.AfterFunc(lastOrdersWithin, abort)
	})
	return s, nil
}

// orderBody is the body of the request. It ends the whole POST once its last byte is on the
// wire, which is so when net/http comes back for more.
type orderBody struct {
	orders io.Reader
	io.Closer
	abort func()
}

func (b *orderBody) Read(p []byte) (int, error) {
	n, err := b.orders.Read(p)
	if err == io.EOF {
		b.abort()
	}
	return n, err
}

func (l *Links) serveAttach(w http.ResponseWriter, r *http.Request) error {
	attachment := new(semantics.Attachment)
	if err := readValue(r.Body, attachment); err != nil {
		return err
	}
	control := http.NewResponseController(w)
	if err := control.Flush(); err != nil {
		return err
	}
	// writing keeps Send from w once this handler has returned.
	var writing sync.Mutex
	s := &stream[semantics.Notice, semantics.Order]{put: appendNotice, body: r.Body, cut: cutOrder}
	s.ctx, s.fail = context.WithCancelCause(l.ctx)
	s.close = func() {}
	s.write = func(frame []byte) error {
		writing.Lock()
		defer writing.Unlock()
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if _, err := w.Write(frame); err != nil {
			return err
		}
		return control.Flush()
	}
	go l.served().Host(attachment, s)
	<-s.ctx.Done()
	r.Body.Close()
	if !writing.TryLock() {
		_ = control.SetWriteDeadline(time.Now()) // fails only if the stream has ended already
		writing.Lock()
	}
	writing.Unlock()
	return nil
}
