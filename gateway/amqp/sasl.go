package amqp

import (
	"fmt"
	"slices"
	"strings"

	"jmsgate/gateway/amqp/codec"
)

// The outcomes of SASL.
const (
	saslOK      = 0
	saslRefused = 1
)

// logIn follows the client's SASL header (part 5, §5.3).
func (c *connection) logIn() error {
	offered := []string{"PLAIN", "ANONYMOUS"}
	// Clients prefer EXTERNAL, so one whose certificate is no user's must not be offered it.
	if c.server.options.Gate.Certifies(c.conn.Attempt("", "")) {
		offered = slices.Insert(offered, 0, "EXTERNAL")
	}
	c.writeNow(codec.AppendFrame([]byte(codec.SASLHeader), 0, codec.SASLMechanisms, codec.NewSymbols(offered...)))
	login, password, err := c.readCredentials(offered)
	if err == nil {
		err = c.authenticate(login, password)
	}
	outcome := uint64(saslOK)
	if err != nil {
		outcome = saslRefused
	}
	c.writeNow(codec.AppendFrame(nil, 0, codec.SASLOutcome, codec.NewFixed(codec.Ubyte, outcome)))
	return err
}

func (c *connection) authenticate(login, password string) error {
	return c.conn.LogIn(c.server.options.Gate, login, password)
}

func (c *connection) readCredentials(offered []string) (login, password string, err error) {
	init, err := c.awaitSASL(codec.SASLInit)
	mechanism, response := string(init.Bytes()), init.Bytes()
	switch {
	case err != nil || mechanism == "ANONYMOUS":
		return "", "", err
	case !slices.Contains(offered, mechanism):
		return "", "", fmt.Errorf("the SASL mechanism %.40q is not offered; use %s", mechanism, strings.Join(offered, " or "))
	case mechanism == "EXTERNAL": // RFC 4422: the response is whom to act as, or empty
		return string(response), "", nil
	case len(response) == 0:
		c.writeNow(codec.AppendFrame(nil, 0, codec.SASLChallenge, codec.NewBinary(nil)))
		fields, err := c.awaitSASL(codec.SASLResponse)
		if response = fields.Bytes(); err != nil {
			return "", "", err
		}
	}
	// RFC 4616: whom to act as, the login and the password.
	parts := strings.SplitN(string(response), "\x00", 3)
	if len(parts) != 3 || parts[0] != "" && parts[0] != parts[1] {
		return "", "", codec.Malformed("a SASL PLAIN response must have a login and a password, and act as no one else")
	}
	return parts[1], parts[2], nil
}

func (c *connection) awaitSASL(want codec.Descriptor) (codec.Items, error) {
	var f codec.Frame
	err := c.reader.Await(&f)
	if err == nil && f.Kind != want {
		err = codec.Malformed("a frame with the descriptor %#x came in the middle of SASL", f.Kind)
	}
	return f.Fields.List(), err
}
