package rabbitmq

import (
	"fmt"

	"jmsgate/semantics"
)

// route says where a destination's messages are published.
type route struct {
	backend *Backend
	name    semantics.Destination
	// native is the name of a queue, or a topic's routing key.
	native string
	// nativePriority is as in Placement.
	nativePriority bool
}

func (b *Backend) routeOf(name semantics.Destination) (route, error) {
	native, err := NativeName(b.options, name)
	return route{b, name, native, b.options.placement(name).NativePriority}, semantics.BadName(err)
}

// target is a store or a topic.
type target interface {
	semantics.Store
	parcelOf(*semantics.Message, *semantics.Draft) parcel
	isDeleted() bool
	// receivers lists the stores that a send reaches.
	receivers() []*store
}

// Accepts implements semantics.Store.
func (r route) Accepts(m *semantics.Message) error {
	size := m.BodySize()
	if limit := r.backend.options.MaxMessageSize; size > limit {
		return fmt.Errorf("the body has %d bytes, and the limit on RabbitMQ is %d", size, limit)
	}
	if r.name.Kind == semantics.Private {
		size += r.backend.inlineSize(m)
	} else if err := r.backend.checkHeaders(m); err != nil {
		return err
	}
	if limit := r.backend.publisher.sizeLimit.Load(); int64(size) > limit {
		return fmt.Errorf("the message has %d bytes, and RabbitMQ's max_message_size is %d", size, limit)
	}
	return nil
}
