package rabbitmq

import (
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	heldHeader  = "jmsgate-held"
	heldVersion = int8(1)
)

// heldTag says what a message of a held queue is.
type heldTag struct {
	order    int64
	identity identity
	marks    bool
}

// republished is a delivery as it can be published again: without what the broker
// added, and what would route it further or close the channel.
func republished(d *amqp.Delivery) amqp.Publishing {
	headers := make(amqp.Table, len(d.Headers)+1)
	for name, value := range d.Headers {
		if name != "CC" && name != deliveryCountHeader && name != "x-acquired-count" {
			headers[name] = value
		}
	}
	p := amqp.Publishing{
		Headers: headers, ContentType: d.ContentType, ContentEncoding: d.ContentEncoding, DeliveryMode: d.DeliveryMode,
		Priority: d.Priority, CorrelationId: d.CorrelationId, ReplyTo: d.ReplyTo, Expiration: d.Expiration,
		MessageId: d.MessageId, Timestamp: d.Timestamp, Type: d.Type, AppId: d.AppId, Body: d.Body,
	}
	if d.UserId != "" {
		headers["JMSXUserID"] = d.UserId
	}
	return p
}

// wrapHeld moves into one header what the held queue must not act on, or would lose.
func wrapHeld(d *amqp.Delivery, e *entry) amqp.Publishing {
	p := republished(d)
	p.Headers[heldHeader] = []any{heldVersion, e.order, e.identity[:], d.Exchange, d.RoutingKey, p.Expiration, p.Priority}
	p.Expiration, p.Priority = "", 0
	return p
}

func wrapMarks(order int64, body []byte) amqp.Publishing {
	return amqp.Publishing{Headers: amqp.Table{heldHeader: []any{heldVersion, order}}, DeliveryMode: amqp.Persistent, Body: body}
}

// unwrapHeld undoes wrapHeld in d.
func unwrapHeld(d *amqp.Delivery) (tag heldTag, err error) {
	fields, _ := d.Headers[heldHeader].([]any)
	if len(fields) != 2 && len(fields) != 7 || fields[0] != heldVersion {
		return tag, fmt.Errorf("it has no %s header of format version %d", heldHeader, heldVersion)
	}
	tag.order, _ = fields[1].(int64)
	if tag.marks = len(fields) == 2; !tag.marks {
		id, _ := fields[2].([]byte)
		copy(tag.identity[:], id)
		d.Exchange, _ = fields[3].(string)
		d.RoutingKey, _ = fields[4].(string)
		d.Expiration, _ = fields[5].(string)
		d.Priority, _ = fields[6].(uint8)
	}
	delete(d.Headers, heldHeader)
	return tag, nil
}
