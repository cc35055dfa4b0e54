package admin

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"jmsgate/gateway/admin/api"
	"jmsgate/semantics"
)

const (
	// viewTimeout is how long a list waits for a member's part.
	viewTimeout = semantics.Silence
	// takeoverWait is how long a request waits for an owner that is being replaced.
	takeoverWait, takeoverPause = 15 * time.Second, 250 * time.Millisecond
)

// procedure is something that one gateway does for another, or for itself. The one that
// has the user's request checks the rights. Its answers must suit encoding/gob.
type procedure[A any] struct {
	path string
	here func(ctx context.Context, s *Server, q question, emit func(A) error) error
}

// frame is one answer of a procedure, or else its end.
type frame[A any] struct {
	Answer A
	Last   bool
	Fault  *api.Error
	// Moved says that the member is no longer the owner.
	Moved bool
}

// atOwner runs it here, or at the member that owns what it is about.
func (p procedure[A]) atOwner(c *call, q question, emit func(A) error) error {
	for deadline := time.Now().Add(takeoverWait); ; {
		err := p.here(c.ctx, c.Server, q, emit)
		if owner, elsewhere := errors.AsType[*semantics.Elsewhere](err); elsewhere && c.Fleet != nil && owner.Member != "" {
			err = p.at(c.ctx, c.Server, owner.Member, q, emit)
		}
		if !isElsewhere(err) || c.Fleet == nil || time.Now().After(deadline) {
			return err
		}
		select {
		case <-c.ctx.Done():
			return c.ctx.Err()
		case <-time.After(takeoverPause):
		}
	}
}

func isElsewhere(err error) bool {
	_, is := errors.AsType[*semantics.Elsewhere](err)
	return is
}

// ask is atOwner for a procedure with one answer at most.
func (p procedure[A]) ask(c *call, q question) (answer A, err error) {
	err = p.atOwner(c, q, func(a A) error { answer = a; return nil })
	return answer, err
}

// part is one member's share of a view.
type part[A any] struct {
	member string
	answer A
	err    error
}

// everywhere gathers the one answer of each member, this one's first. A member that
// fails becomes a warning, since the rest is most needed when one is down.
func (p procedure[A]) everywhere(c *call, q question) (parts []part[A], err error) {
	q.From = c.self()
	parts = []part[A]{{member: c.self()}}
	for _, member := range c.inReach() {
		parts = append(parts, part[A]{member: member})
	}
	fetch := func(ctx context.Context, part *part[A]) {
		part.err = p.at(ctx, c.Server, part.member, q, func(a A) error { part.answer = a; return nil })
	}
	ctx, cancel := context.WithTimeout(c.ctx, viewTimeout)
	defer cancel()
	var asking sync.WaitGroup
	for i := 1; i < len(parts); i++ {
		asking.Go(func() { fetch(ctx, &parts[i]) })
	}
	fetch(c.ctx, &parts[0]) // on the request's goroutine, where net/http keeps a panic from ending the gateway
	asking.Wait()
	for _, part := range parts[1:] {
		if part.err != nil {
			c.warn(part.err.Error())
		}
	}
	return parts, parts[0].err
}

func (p procedure[A]) at(ctx context.Context, s *Server, member string, q question, emit func(A) error) error {
	if member == s.self() {
		return p.here(ctx, s, q, emit)
	}
	answers, err := post(ctx, s.Fleet, "http://"+member+p.path, q)
	if err != nil {
		return fmt.Errorf("the gateway at %s does not answer: %w", member, err)
	}
	defer answers.Close()
	for frames := gob.NewDecoder(answers); ; {
		var f frame[A]
		switch err := frames.Decode(&f); {
		case err != nil:
			return fmt.Errorf("the gateway at %s stopped answering: %w", member, err)
		case f.Moved:
			return &semantics.Elsewhere{}
		case f.Fault != nil:
			return f.Fault
		case f.Last:
			return nil
		}
		if err := emit(f.Answer); err != nil {
			return err
		}
	}
}

func post(ctx context.Context, via http.RoundTripper, url string, q question) (io.ReadCloser, error) {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(q); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, &body)
	if err != nil {
		return nil, err
	}
	answer, err := via.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if answer.StatusCode != http.StatusOK {
		return nil, errors.Join(errors.New(answer.Status), answer.Body.Close())
	}
	return answer.Body, nil
}

func (p procedure[A]) mount(s *Server, mux *http.ServeMux) {
	mux.HandleFunc("POST "+p.path, func(w http.ResponseWriter, r *http.Request) {
		var q question
		if err := gob.NewDecoder(http.MaxBytesReader(w, r.Body, 2*maxHeaderBytes)).Decode(&q); err != nil {
			writeError(w, invalid("%v", err))
			return
		}
		out := &response{ResponseWriter: w}
		frames, flushed := gob.NewEncoder(out), time.Now()
		last := frame[A]{Last: true}
		if err := p.here(r.Context(), s, q, func(a A) error {
			if err := frames.Encode(frame[A]{Answer: a}); err != nil || time.Since(flushed) < progressInterval {
				return err
			}
			flushed = time.Now()
			return out.control().Flush()
		}); err != nil {
			last.Fault, last.Moved = &api.Error{Status: statusOf(err), Message: err.Error()}, isElsewhere(err)
		}
		_ = frames.Encode(last) // the asker notices that it is missing
	})
}

// ForMembers serves the other gateways of the fleet. It checks no right, so only they may reach it.
func (s *Server) ForMembers() http.Handler {
	mux := http.NewServeMux()
	for _, p := range procedures {
		p.mount(s, mux)
	}
	return s.untilShutdown(mux)
}
