package semantics

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// post is a message for a temporary destination on another member.
type post struct {
	to      *temporary
	message *Message
}

// temporaryPrefix tells from its name where a temporary destination is.
func temporaryPrefix(member string) string {
	return fmt.Sprintf("%s%x-", TemporaryPrefix, markOf(member)[:4])
}

func (f *fleet) newTemporaryName() string {
	if f == nil {
		return TemporaryPrefix + randomName()
	}
	return temporaryPrefix(f.Self()) + randomName()
}

// findTemporary may return a stand-in for one on another member, which has just said that it takes messages.
func (b *Broker) findTemporary(name Destination) (*temporary, error) {
	t, err := b.temporaries.find(name)
	if f := b.fleet; err != nil && f != nil {
		for _, member := range f.Known() {
			if !strings.HasPrefix(name.Name, temporaryPrefix(member)) {
				continue
			}
			if _, err := ask[bool](f.running, f, member, postTemporary{To: name}); !isMoved(err) {
				return &temporary{name: name, member: member}, err
			}
			return nil, errorOf(ErrNotFound, "the gateway at %s, which has %s, is out of reach; as far as this one can tell, %w", member, name, ErrEnded)
		}
	}
	return t, err
}

// deliverPosts fails if a link does, and the messages may or may not have arrived.
func (f *fleet) deliverPosts(posts []post) (err error) {
	for len(posts) > 0 {
		to := posts[0].to
		question := postTemporary{To: to.name}
		for bytes := int64(0); len(posts) > 0 && posts[0].to.name == to.name && bytes < maxWorkBytes; posts = posts[1:] {
			question.Messages, bytes = append(question.Messages, posts[0].message), bytes+posts[0].message.size()
		}
		if _, failure := ask[bool](f.running, f, to.member, question); failure != nil && !errors.Is(failure, ErrEnded) {
			f.broker.log.Warn("messages for a temporary destination may be lost", "destination", to.name.String(), "cause", failure)
			err = failure
		}
	}
	return err
}

// postTemporary with no messages asks whether the destination would take one.
type postTemporary struct {
	To       Destination
	Messages []*Message
}

func (p postTemporary) answer(_ context.Context, f *fleet) (any, error) {
	t, err := f.broker.temporaries.find(p.To)
	if err != nil {
		return nil, err
	}
	if len(p.Messages) == 0 {
		return true, t.accepts()
	}
	w, r := newWork(), route{to: p.To, temporary: t, backend: f.broker.backendOf(p.To)}
	defer w.recycle()
	for _, m := range p.Messages {
		w.forward(f.broker, &r, m, false)
	}
	w.stored()
	w.fanout.awaitRoom(func() bool { return false })
	return true, nil
}
