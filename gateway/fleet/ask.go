package fleet

import (
	"context"
	"fmt"
	"net/http"

	"jmsgate/semantics"
)

// Ask implements semantics.Links.
func (l *Links) Ask(ctx context.Context, member string, question semantics.Question) (semantics.Reply, error) {
	if member == l.Self() {
		return l.served().Answer(ctx, question), nil
	}
	var reply semantics.Reply
	k, err := l.linkTo(member)
	if err != nil {
		return reply, err
	}
	if err := k.call(ctx, pathAsk, &question, &reply); err != nil {
		return semantics.Reply{}, k.unavailable(err)
	}
	return reply, nil
}

func (l *Links) serveAsk(w http.ResponseWriter, r *http.Request) error {
	var question semantics.Question
	if err := readValue(r.Body, &question); err != nil {
		return err
	}
	if question == nil {
		return errDamaged
	}
	return writeValue(w, l.served().Answer(r.Context(), question))
}

func (k *link) unavailable(err error) error {
	return fmt.Errorf("%w: the gateway at %s: %w", semantics.ErrUnavailable, k.address, k.explain(err))
}
