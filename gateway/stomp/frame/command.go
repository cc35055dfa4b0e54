package frame

import (
	"strconv"
	"strings"
)

// Command is a frame's first line. The zero value is no command.
type Command uint8

// The commands of both directions.
const (
	Connect Command = iota + 1
	Stomp
	Connected
	Send
	Subscribe
	Unsubscribe
	Ack
	Nack
	Begin
	Commit
	Abort
	Disconnect
	Message
	Receipt
	Error
)

var commandNames = [...]string{
	Connect: "CONNECT", Stomp: "STOMP", Connected: "CONNECTED",
	Send: "SEND", Subscribe: "SUBSCRIBE", Unsubscribe: "UNSUBSCRIBE",
	Ack: "ACK", Nack: "NACK", Begin: "BEGIN", Commit: "COMMIT", Abort: "ABORT",
	Disconnect: "DISCONNECT", Message: "MESSAGE", Receipt: "RECEIPT", Error: "ERROR",
}

const longestCommandLine = len("UNSUBSCRIBE\r\n")

// String returns the command's name on the wire.
func (c Command) String() string {
	if c != 0 && int(c) < len(commandNames) {
		return commandNames[c]
	}
	return "Command(" + strconv.Itoa(int(c)) + ")"
}

// isHandshake says whether the frame travels before a version is agreed.
func (c Command) isHandshake() bool {
	return c == Connect || c == Stomp || c == Connected
}

// parseCommand returns zero for an unknown name.
func parseCommand(name []byte) Command {
	switch string(name) { // the busy ones, without a search
	case "SEND":
		return Send
	case "MESSAGE":
		return Message
	case "ACK":
		return Ack
	case "RECEIPT":
		return Receipt
	}
	for c := Connect; c <= Error; c++ {
		if string(name) == commandNames[c] {
			return c
		}
	}
	return 0
}

// canBecomeCommand says whether more bytes could complete the line as a command.
func canBecomeCommand(partial []byte) bool {
	if name, ended := cutCR(partial); ended {
		return parseCommand(name) != 0
	}
	for _, name := range commandNames {
		if strings.HasPrefix(name, string(partial)) {
			return true
		}
	}
	return false
}

func cutCR(line []byte) (rest []byte, found bool) {
	if n := len(line); n > 0 && line[n-1] == '\r' {
		return line[:n-1], true
	}
	return line, false
}
