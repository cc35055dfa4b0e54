//go:build integration && linux

package differential

import (
	"maps"
	"regexp"
	"strings"
)

// normaliser replaces the ids and times of one conversation by what kind they are.
type normaliser struct {
	unique string
	names  map[string]string // of values that the player made up
	ids    map[string]bool   // message ids so far
}

func newNormaliser(unique string) *normaliser {
	return &normaliser{unique: unique, names: map[string]string{}, ids: map[string]bool{}}
}

func (n *normaliser) name(value, name string) { n.names[value] = name }

func (n *normaliser) normalise(f *frame) *frame {
	normal := &frame{command: f.command, headers: map[string]string{}, body: f.body}
	for name, value := range f.headers {
		normal.headers[name] = n.value(name, value)
	}
	if f.command == "ERROR" { // the wording is each server's own
		normal.body = ""
		maps.DeleteFunc(normal.headers, func(name, _ string) bool { return name != "receipt-id" })
	}
	return normal
}

var (
	epochMilliseconds = regexp.MustCompile(`^[12]\d{12}$`)
	epochSeconds      = regexp.MustCompile(`^[12]\d{9}$`)
	temporaryName     = regexp.MustCompile(`^(/remote-temp-queue/|/remote-temp-topic/|/reply-queue/|/queue/amq\.gen-)[^@]+$`)
	// Clients pick their dialect by these words.
	productName = regexp.MustCompile(`(?i)rabbitmq|activemq-artemis|activemq`)
)

func (n *normaliser) value(header, value string) string {
	switch {
	case value == "" || value == "0":
		return value
	case header == "message-id":
		return n.messageID(value)
	case header == "ack" || header == "session" || header == "scheduledJobId":
		return "<id>"
	case header == "server":
		return productName.FindString(value)
	case header == "timestamp" && n.names[value] == "" && epochSeconds.MatchString(value):
		return "<seconds>"
	case n.names[value] != "":
		return n.names[value]
	case epochMilliseconds.MatchString(value):
		return "<milliseconds>"
	}
	return temporaryName.ReplaceAllString(strings.ReplaceAll(value, n.unique, "@"), "$1<id>")
}

func (n *normaliser) messageID(id string) string {
	if n.ids[id] {
		return "<seen>"
	}
	n.ids[id] = true
	return "<new>"
}
