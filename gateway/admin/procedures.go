package admin

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"jmsgate/gateway/bridge"
	"jmsgate/semantics"
)

// question has the arguments of any procedure.
type question struct {
	// Ref has a pattern, for a list.
	Ref, To    semantics.Ref
	Scope      semantics.DelayedScope
	Page       semantics.BrowseRequest
	Action     semantics.Action
	Paused     bool
	Connection uint64
	User       string
	// From is the member that asks.
	From string
}

// done is the answer of a procedure that has nothing to say.
type done = bool

var procedures = []interface{ mount(*Server, *http.ServeMux) }{
	destinationsView, subscriptionsView, consumersView, connectionsView, bridgesView, messagesView, delayedView,
	pausing, deleting, closing, purging, redriving, cancelling, exportingDelayed, exportingMessages,
}

var (
	destinationsView = single("/destinations", func(ctx context.Context, s *Server, q question) ([]semantics.DestinationView, error) {
		rows := s.broker.Destinations(ctx, q.Ref.Destination)
		if q.From != s.self() {
			rows = slices.DeleteFunc(rows, addsNothing)
		}
		return rows, nil
	})
	subscriptionsView = single("/subscriptions", func(ctx context.Context, s *Server, q question) ([]semantics.SubscriptionView, error) {
		return s.broker.Subscriptions(ctx, q.Ref.Destination), nil
	})
	consumersView = single("/consumers", func(_ context.Context, s *Server, q question) ([]semantics.ConsumerView, error) {
		consumers, err := s.broker.Consumers(q.Ref)
		if isElsewhere(err) || errors.Is(err, semantics.ErrNotFound) {
			return nil, nil // another member has them
		}
		return consumers, err
	})
	connectionsView = single("/connections", func(_ context.Context, s *Server, _ question) ([]semantics.Connection, error) {
		return s.broker.Connections(), nil
	})
	bridgesView = single("/bridges", func(_ context.Context, s *Server, _ question) ([]bridge.Status, error) {
		return s.Bridges.Status(), nil
	})
	messagesView = single("/messages", func(ctx context.Context, s *Server, q question) (semantics.MessagePage, error) {
		return s.broker.Browse(ctx, q.Ref, q.Page)
	})
	delayedView = single("/delayed", func(ctx context.Context, s *Server, q question) (semantics.DelayedPage, error) {
		return s.broker.Delayed(ctx, q.Scope, q.Page)
	})

	pausing = single("/pause", func(_ context.Context, s *Server, q question) (done, error) {
		return true, s.broker.SetPaused(q.Ref, q.Paused)
	})
	deleting = single("/delete", func(ctx context.Context, s *Server, q question) (done, error) {
		return true, s.broker.Delete(ctx, q.Ref)
	})
	closing = single("/close", func(_ context.Context, s *Server, q question) (done, error) {
		return true, s.broker.CloseConnection(q.Connection)
	})

	purging = action("/purge", func(ctx context.Context, s *Server, q question) (semantics.Progress, error) {
		return s.broker.Purge(ctx, q.Ref, q.Action)
	})
	redriving = action("/redrive", func(ctx context.Context, s *Server, q question) (semantics.Progress, error) {
		access := s.broker.AccessOf(q.User)
		q.Action.Vet = func(to semantics.Destination) error { return access.Check(semantics.MaySend, to) }
		return s.broker.Redrive(ctx, q.Ref, q.To, q.Action)
	})
	cancelling = action("/cancel", func(ctx context.Context, s *Server, q question) (semantics.Progress, error) {
		return s.broker.CancelDelayed(ctx, q.Scope, q.Action)
	})

	exportingDelayed = procedure[semantics.Exported]{"/export/delayed", func(ctx context.Context, s *Server, q question, emit func(semantics.Exported) error) error {
		return s.broker.ExportDelayed(ctx, q.Scope, emit)
	}}
	exportingMessages = procedure[semantics.Exported]{"/export/messages", func(ctx context.Context, s *Server, q question, emit func(semantics.Exported) error) error {
		return s.broker.ExportMessages(ctx, q.Ref, emit)
	}}
)

// single makes a procedure with one answer.
func single[A any](path string, run func(context.Context, *Server, question) (A, error)) procedure[A] {
	return procedure[A]{path, func(ctx context.Context, s *Server, q question, emit func(A) error) error {
		answer, err := run(ctx, s, q)
		if err != nil {
			return err
		}
		return emit(answer)
	}}
}

// action makes a procedure that answers with its progress, also when it fails.
func action(path string, run func(context.Context, *Server, question) (semantics.Progress, error)) procedure[semantics.Progress] {
	return procedure[semantics.Progress]{path, func(ctx context.Context, s *Server, q question, emit func(semantics.Progress) error) error {
		q.Action.Report = func(p semantics.Progress) { _ = emit(p) } // if no one listens, ctx ends
		result, err := run(ctx, s, q)
		return cmp.Or(err, emit(result))
	}}
}
