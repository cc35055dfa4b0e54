package admin

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/auth"
	"jmsgate/semantics"
)

const (
	jsonType  = "application/json"
	linesType = "application/jsonl"
)

// call is one request of a user who has logged in.
type call struct {
	*Server
	ctx     context.Context
	request *http.Request
	out     *response
	who     semantics.Identity
	access  semantics.Access
	query   api.Query
	// warnings name what a view lacks.
	warnings []string
	// done counts the messages that long work has dealt with.
	done int64
}

func (s *Server) withLogin(serve func(*call) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		c := &call{Server: s, ctx: r.Context(), request: r, out: &response{ResponseWriter: w}}
		err := checkOrigin(r)
		if err == nil {
			err = c.logIn()
		}
		if err == nil {
			c.access = s.broker.AccessOf(c.who.User)
			err = serve(c)
		}
		if err != nil && !c.out.begun {
			c.out.extendDeadline()
			writeError(w, err)
		}
	})
}

func (c *call) logIn() (err error) {
	switch c.who, err = c.Gate.LogInHTTP(c.request); {
	case errors.Is(err, auth.ErrTooOften):
		return refusal(http.StatusTooManyRequests, "%v", err)
	case errors.Is(err, auth.ErrRefused):
		// The console has a form of its own, which the browser's would cover.
		if c.request.Header.Get("X-Requested-With") == "" {
			c.out.Header().Set("WWW-Authenticate", `Basic realm="jmsgate", charset="UTF-8"`)
		}
		if _, _, given := c.request.BasicAuth(); !given {
			return refusal(http.StatusUnauthorized, "this gateway needs a login")
		}
		return refusal(http.StatusUnauthorized, "%v", err)
	}
	return err
}

func (c *call) serve(route api.Route) (err error) {
	if c.query, err = route.ParseQuery(c.request.URL.RawQuery); err != nil {
		return invalid("%v", err)
	}
	if err := checkSelector(c.query.Selector); err != nil {
		return err
	}
	// Otherwise a purge whose selector was put there would take every message.
	if route.Body == nil && c.request.ContentLength != 0 {
		return invalid("%s takes no body; its parameters go in the query", route.Path)
	}
	answer, err := handlers[route.Pattern()](c)
	if route.Method != http.MethodGet {
		c.glances.changes.Add(1)
	}
	c.audit(route, err)
	switch {
	case err != nil:
		return c.suggestDestination(c.causeOf(err))
	case c.out.begun:
		return nil
	case answer == nil:
		c.out.extendDeadline()
		c.out.WriteHeader(http.StatusNoContent)
		return nil
	}
	c.out.Header().Set("Content-Type", jsonType)
	return api.NewEncoder(c.out).Encode(answer)
}

// causeOf says why work was cancelled, where err only says that it was.
func (c *call) causeOf(err error) error {
	if errors.Is(err, context.Canceled) && c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	return err
}

// audit logs what changes or copies messages, and what is denied.
func (c *call) audit(route api.Route, err error) {
	looks := route.Method == http.MethodGet && route.Path != api.Export.Path || c.query.DryRun
	if looks && !errors.Is(err, semantics.ErrDenied) {
		return
	}
	facts := []any{"request", route.Pattern(), "client", c.who.Address}
	for _, fact := range [][2]string{
		{"user", c.who.User}, {"destination", c.query.Destination}, {"subscription", c.query.Subscription}, {"to", c.query.To}, {"id", c.query.ID},
	} {
		if fact[1] != "" {
			facts = append(facts, fact[0], string(cut([]byte(fact[1]), semantics.MaxNameLength)))
		}
	}
	if _, long := route.Answer.(api.Lines); long {
		facts = append(facts, "messages", c.done)
	}
	if err != nil {
		c.Log.Warn("an operator's request failed", append(facts, "cause", c.causeOf(err))...)
		return
	}
	c.Log.Info("did an operator's request", facts...)
}

// response gives up on a client only when a write has stalled.
type response struct {
	http.ResponseWriter
	begun bool
}

func (r *response) control() *http.ResponseController {
	return http.NewResponseController(r.ResponseWriter)
}

func (r *response) extendDeadline() {
	_ = r.control().SetWriteDeadline(time.Now().Add(stallTimeout)) // if it is closed, the write says so
}

func (r *response) Write(p []byte) (int, error) {
	r.begun = true
	r.extendDeadline()
	return r.ResponseWriter.Write(p)
}

// body is that of the request, which may take long as long as it does not stall.
func (c *call) body() io.Reader { return steadyReader{c.request.Body, c.out.control()} }

type steadyReader struct {
	io.Reader
	control *http.ResponseController
}

func (r steadyReader) Read(p []byte) (int, error) {
	_ = r.control.SetReadDeadline(time.Now().Add(stallTimeout)) // if it is closed, the read says so
	n, err := r.Reader.Read(p)
	if errors.Is(err, io.EOF) { // a deadline that passed later would cancel the request
		_ = r.control.SetReadDeadline(time.Time{})
	}
	return n, err
}
