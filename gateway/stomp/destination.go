package stomp

import (
	"fmt"
	"slices"
	"strings"

	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// destinationPrefixes are ActiveMQ's other spellings.
var destinationPrefixes = map[string]semantics.Kind{"queue://": semantics.Queue, "topic://": semantics.Topic}

// virtualTopicQueues are the queues that ActiveMQ fills from a topic.
var virtualTopicQueues = semantics.Destination{Kind: semantics.Queue, Name: "Consumer.*.VirtualTopic.>"}

// destination reads a frame's destination. A bare name is a queue, unless a type header says otherwise.
func (hs *headers) destination(f *frame.Frame) (semantics.Destination, error) {
	text := strings.TrimSpace(hs[destination].text())
	switch {
	case !hs[destination].present():
		return semantics.Destination{}, missingHeader(f, "destination")
	case isTemporary(text):
		return semantics.Destination{}, notSupported("destination", text, "temporary destinations")
	case strings.Contains(text, "::"):
		return semantics.Destination{}, notSupported("destination", text, "names of the form address::queue")
	case strings.HasPrefix(text, "/"):
		return semantics.ParseDestination(text)
	}
	for prefix, kind := range destinationPrefixes {
		if name, ok := strings.CutPrefix(text, prefix); ok {
			return semantics.NewDestination(kind, name)
		}
	}
	if hs[destinationType].is("MULTICAST") {
		return semantics.NewDestination(semantics.Topic, text)
	}
	return semantics.NewDestination(semantics.Queue, text)
}

// source is the destination of a SUBSCRIBE, where a last # is the wildcard of Artemis and RabbitMQ.
func (hs *headers) source(f *frame.Frame) (semantics.Destination, error) {
	from, err := hs.destination(f)
	if err != nil {
		return from, err
	}
	words := strings.Split(from.Name, ".")
	switch at := slices.Index(words, "#"); {
	case virtualTopicQueues.Covers(from):
		return from, notSupported("destination", from.String(), "virtual topics")
	case at < 0:
		return from, nil
	case at < len(words)-1:
		return from, notSupported("destination", from.String(), "wildcards # before the last word")
	default:
		return semantics.NewDestination(from.Kind, strings.TrimSuffix(from.Name, "#")+">")
	}
}

func isTemporary[T string | []byte](destination T) bool {
	const queue, topic = "/temp-queue/", "/temp-topic/"
	prefix := string(destination[:min(len(destination), len(queue))])
	return prefix == queue || prefix == topic
}

func notSupported(header, value, what string) error {
	return fmt.Errorf("%s %.80q: %s are not supported", header, value, what)
}
