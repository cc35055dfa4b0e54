package inbound

import (
	"fmt"
	"regexp"
)

// Protocol is something that a client may speak.
type Protocol string

// The protocols that a listener may expect.
const (
	STOMP     Protocol = "STOMP"
	AMQP      Protocol = "AMQP 1.0"
	TLS       Protocol = "TLS"
	WebSocket Protocol = "WebSocket"
)

// greetingBytes is enough to tell protocols apart.
const greetingBytes = 16

const (
	useSTOMPOrAMQP = "jmsgate does not speak it; use a STOMP or AMQP 1.0 client"
	useQpidJMS     = "jmsgate does not speak it; a JMS program can use Qpid JMS (org.apache.qpid:qpid-jms-client) with an amqp:// listener"
)

// greetings match the first bytes as hexadecimal, since some are not text.
var greetings = []struct {
	protocol Protocol
	pattern  *regexp.Regexp
	fix      string
}{
	{STOMP, greeting("(%x|%x)0[ad]", "CONNECT", "STOMP"), "point it at a stomp:// listener, or at stomp+tls:// with TLS turned on"},
	{AMQP, greeting("%x..010000", "AMQP"), "point it at an amqp:// listener, or at amqps:// with TLS turned on"},
	{TLS, greeting("1603"), "turn its TLS off, or point it at a stomp+tls://, wss:// or amqps:// listener"},
	{WebSocket, greeting("%x", "GET "), "point it at a ws:// listener, or at wss:// with TLS turned on"},
	{"AMQP 0-9-1", greeting("%x00000901", "AMQP"), useSTOMPOrAMQP},
	{"OpenWire", greeting(".{8}01%x", "ActiveMQ"), useQpidJMS},
	{"Artemis Core", greeting("%x", "ARTEMIS"), useQpidJMS},
	{"MQTT", greeting("10(..){1,4}000[46]%x", "MQ"), useSTOMPOrAMQP},
}

func greeting(format string, words ...any) *regexp.Regexp {
	return regexp.MustCompile("^" + fmt.Sprintf(format, words...))
}

// checkGreeting logs a client whose first bytes are those of another protocol.
func (c *Conn) checkGreeting(expected Protocol, first []byte) {
	text := fmt.Sprintf("%x", first[:min(len(first), greetingBytes)])
	for _, known := range greetings {
		if known.protocol != expected && known.pattern.MatchString(text) {
			c.misdirected = true
			c.warn(fmt.Sprintf("a client speaks %s where %s is expected", known.protocol, expected), "fix", known.fix)
		}
	}
}

func (c *Conn) warn(message string, details ...any) {
	c.Log().With("listener", c.raw.LocalAddr().String()).Warn(message, details...)
}
