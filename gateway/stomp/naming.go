package stomp

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"

	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
)

// naming says which of the four kinds of topic subscription a frame asks for.
type naming struct {
	name            string
	durable, shared bool
	// ofQueue marks RabbitMQ's way, in which UNSUBSCRIBE deletes by repeating durable:true.
	ofQueue bool
}

func (c *connection) readNaming(hs *dialect.Headers) (n naming, err error) {
	name, spelling := hs[dialect.SubscriptionName], dialect.Spelling{OfQueue: true}
	if name.Present() {
		spelling = *name.Spelling
	}
	durable, durableErr := hs[dialect.Durable].Flag(false)
	shared, sharedErr := hs[dialect.Shared].Flag(false)
	autoDelete, deleteErr := hs[dialect.AutoDelete].Flag(c.dialect.DeletesUnlessTold)
	n = naming{name.Text(), durable || spelling.Durable, shared || spelling.Shared || spelling.Durable && c.dialect.SharesNames, spelling.OfQueue}
	if kept := hs[dialect.AutoDelete].Present() && !autoDelete; n.ofQueue {
		n.durable = kept || durable && !autoDelete
		if kept && !name.Present() {
			n.name, n.shared = derivedName(hs), true
		}
	}
	switch err := cmp.Or(durableErr, sharedErr, deleteErr); {
	case err != nil:
		return n, err
	case (n.durable || n.shared) && n.name == "" && !name.Present():
		return n, errors.New("a durable or shared subscription needs the header subscription-name, or else auto-delete:false to be known by its id")
	case n.durable && !n.shared && !spelling.Durable && c.session.ClientID() == "":
		return n, errors.New("a durable subscription needs a client-id on CONNECT, unless it has shared:true")
	}
	return n, nil
}

// derivedName stands for a subscription's id and destination, by which RabbitMQ knows it.
func derivedName(hs *dialect.Headers) string {
	name := fmt.Sprintf("%q on %s", subscriptionID(hs), hs[dialect.Destination].Text())
	if len(name) > semantics.MaxNameLength {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	return name
}

// nameToDelete is empty for an UNSUBSCRIBE that only detaches.
func nameToDelete(hs *dialect.Headers, attached []*subscription) string {
	name := hs[dialect.SubscriptionName]
	byName := name.Present() && !name.OfQueue
	byFlag := hs[dialect.Durable].Is("true")
	for _, sub := range attached {
		if !sub.naming.durable {
			return ""
		}
		if byFlag && !byName && sub.naming.ofQueue {
			return sub.naming.name
		}
	}
	switch {
	case byName, byFlag && name.Present() && len(attached) == 0:
		return name.Text()
	case byFlag && len(attached) == 0 && hs[dialect.Destination].Present():
		return derivedName(hs)
	}
	return ""
}
