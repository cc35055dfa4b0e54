package admin

import (
	"fmt"
	"net/http"
	"strings"

	"jmsgate/semantics"
)

// splitName checks nothing but the prefix.
func splitName(text string) (d semantics.Destination, ok bool) {
	for _, d.Kind = range [...]semantics.Kind{semantics.Queue, semantics.Topic, semantics.TempQueue, semantics.TempTopic} {
		if d.Name, ok = strings.CutPrefix(text, d.Kind.Prefix()); ok {
			break
		}
	}
	return d, ok
}

// parseName takes a temporary destination too, since lists show them.
func parseName(text string) (semantics.Destination, error) {
	if d, ok := splitName(text); ok {
		return semantics.NewDestination(d.Kind, d.Name)
	}
	return semantics.ParseDestination(text)
}

// pattern is the destination of a list, which is zero for all.
func (c *call) pattern() (semantics.Destination, error) {
	if c.query.Destination == "" {
		return semantics.Destination{}, nil
	}
	return parseName(c.query.Destination)
}

// named is the destination or pattern of a request that needs one.
func (c *call) named() (semantics.Destination, error) {
	if c.query.Destination == "" {
		return semantics.Destination{}, invalid("the parameter destination is missing")
	}
	return parseName(c.query.Destination)
}

// permitted is the destination or pattern that is named, if the user has a right on all of it.
// That is asked first, so that a refusal does not tell what exists.
func (c *call) permitted(right semantics.Right) (semantics.Destination, error) {
	d, err := c.named()
	if err != nil {
		return d, err
	}
	return d, c.access.Check(right, d)
}

// backlogs is the subscription, or the queue or pattern, that is named.
func (c *call) backlogs(right semantics.Right) (ref semantics.Ref, err error) {
	switch q := c.query; {
	case q.Subscription != "" && q.Destination != "":
		return ref, invalid("name a destination or a subscription, not both")
	case q.Subscription != "":
		return c.subscription(right)
	case q.ClientID != "":
		return ref, invalid("the parameter client_id goes with subscription")
	}
	if ref.Destination, err = c.permitted(right); err == nil && ref.Destination.Kind == semantics.Topic {
		err = c.refuseTopic(ref.Destination)
	}
	return ref, err
}

// refuseTopic suggests the queue of the same name, if only that exists.
func (c *call) refuseTopic(topic semantics.Destination) error {
	exists := func(d semantics.Destination) bool {
		rows, _ := c.destinations(d) // without them there is no suggestion
		return len(rows) > 0
	}
	if queue := (semantics.Destination{Kind: semantics.Queue, Name: topic.Name}); !exists(topic) && exists(queue) {
		return suggesting(invalid("%s is a topic, which holds no messages", topic), queue.String())
	}
	return invalid("%s is a topic, which holds no messages; name one of its subscriptions, with --subscription or subscription=", topic)
}

// backlog is backlogs for one alone.
func (c *call) backlog(right semantics.Right) (semantics.Ref, error) {
	ref, err := c.backlogs(right)
	if err == nil && isPattern(ref) {
		err = invalid("%s is a pattern; name one queue", ref.Destination)
	}
	return ref, err
}

func isPattern(ref semantics.Ref) bool { return ref.Subscription == "" && ref.Destination.IsPattern() }

// subscription finds a durable one. One that the user may not see is not found.
func (c *call) subscription(right semantics.Right) (semantics.Ref, error) {
	rows, err := c.subscriptions(semantics.Destination{})
	if err != nil {
		return semantics.Ref{}, err
	}
	name, names := c.query.Subscription, map[string]string{}
	missing := refusal(http.StatusNotFound, "there is no durable subscription %.200q", name)
	for _, row := range rows {
		switch {
		case !row.Durable || row.Subscription == "":
		case row.Subscription != name:
			names[row.Subscription] = row.Subscription
		case row.ClientID == c.query.ClientID:
			return row.Ref, c.access.CheckSubscription(right, row.Owner, row.Destination)
		default:
			missing = refusal(http.StatusNotFound, "there is no durable subscription %q with the client id %.200q, but one with %q", name, c.query.ClientID, row.ClientID)
		}
	}
	return semantics.Ref{}, withSuggestion(missing, name, names)
}

// suggestDestination improves the error for a name that is mistyped, or lacks its /queue/.
func (c *call) suggestDestination(err error) error {
	typed := c.query.Destination
	d, malformed := parseName(typed)
	if c.out.begun || typed == "" || malformed == nil && statusOf(err) != http.StatusNotFound || statusOf(err) == http.StatusForbidden {
		return err
	}
	if stem, starred := strings.CutSuffix(d.Name, "*"); starred && stem != "" && !strings.HasSuffix(stem, ".") {
		return refusal(statusOf(err), "%v; a wildcard is a whole word, as in %s%.200s.>, and a list's --search finds part of a name", err, d.Kind.Prefix(), stem)
	}
	rows, _ := c.destinations(semantics.Destination{}) // without them there is no suggestion
	choices := map[string]string{}
	for _, row := range rows {
		if row.Destination == d {
			return err // something else was not found
		}
		if choices[row.Destination.Name] == "" || row.Destination.Kind == d.Kind {
			choices[row.Destination.Name] = row.Destination.String()
		}
	}
	if malformed != nil {
		d.Name = typed[strings.LastIndexByte(typed, '/')+1:]
	}
	return withSuggestion(err, d.Name, choices)
}

func (c *call) needAdmin() error { return c.need(c.access.IsAdmin(), "admin: true") }

func (c *call) needMonitor() error {
	return c.need(c.access.IsMonitor(), "monitor: true or admin: true")
}

func (c *call) need(has bool, right string) error {
	if has {
		return nil
	}
	return fmt.Errorf("%w: user %q is not authorized to do this; it takes %s", semantics.ErrDenied, c.who.User, right)
}
