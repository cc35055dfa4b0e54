package rig

import "fmt"

// Listener is a place in the config's list of listeners.
type Listener int

// The listeners of Dialects.
const (
	Plain Listener = iota
	Classic
	Artemis
	Rabbit
)

// Dialects is a config with a listener for each dialect.
var Dialects = Listeners("", "dialect: classic", "dialect: artemis", "dialect: rabbitmq")

// Listeners is a config with a STOMP listener on a free port for each of some settings,
// such as "dialect: classic".
func Listeners(settings ...string) string {
	config := "listeners:\n"
	for _, keys := range settings {
		config += fmt.Sprintf("  - {url: 'stomp://127.0.0.1:0', %s}\n", keys)
	}
	return config
}

// Policy is a config that gives every destination some settings.
func Policy(settings string) string {
	return fmt.Sprintf("destinations: [{match: '/queue/>', %s}, {match: '/topic/>', %[1]s}]\n", settings)
}
