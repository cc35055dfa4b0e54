//go:build integration && linux

package differential

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// frame is one from a server, with its headers as they were on the wire. The
// project's own codec is not used here: it would hide a difference in escapes.
type frame struct {
	command string
	headers map[string]string // the first of each name
	body    string
	arrived time.Time
}

func (f *frame) String() string { return fmt.Sprintf("%s %q %q", f.command, f.headers, f.body) }

// closed stands for the end of the connection among the frames.
const closed = "closed"

type client struct {
	socket  net.Conn
	reader  *bufio.Reader
	version string
	unread  []*frame          // what came while a step waited for something else
	got     map[string]*frame // the last MESSAGE with each body
}

func dial(address string) (*client, error) {
	socket, err := net.Dial("tcp", address)
	return &client{socket: socket, reader: bufio.NewReader(socket), got: map[string]*frame{}}, err
}

func (c *client) write(command string, headers []string, body string) error {
	_, err := io.WriteString(c.socket, strings.Join(append([]string{command}, headers...), "\n")+"\n\n"+body+"\x00")
	return err
}

// await returns the first frame that is wanted, or else an ERROR or the close.
func (c *client) await(patience time.Duration, wanted func(*frame) bool) (*frame, error) {
	if i := slices.IndexFunc(c.unread, wanted); i >= 0 {
		f := c.unread[i]
		c.unread = slices.Delete(c.unread, i, i+1)
		return f, nil
	}
	_ = c.socket.SetReadDeadline(time.Now().Add(patience)) // if it is closed, the read says so
	for {
		f, err := c.read()
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, fmt.Errorf("nothing came for %v", patience)
		case errors.Is(err, strconv.ErrSyntax):
			return nil, err
		case err != nil:
			return &frame{command: closed}, nil
		case wanted(f) || f.command == "ERROR":
			return f, nil
		}
		c.unread = append(c.unread, f)
	}
}

func (c *client) read() (f *frame, err error) {
	f = &frame{headers: map[string]string{}}
	for f.command == "" {
		if f.command, err = c.readUntil('\n'); err != nil {
			return nil, err
		}
	}
	for {
		text, err := c.readUntil('\n')
		if err != nil {
			return nil, err
		}
		if text == "" {
			break
		}
		name, value, _ := strings.Cut(text, ":")
		if _, repeated := f.headers[name]; !repeated {
			f.headers[name] = value
		}
	}
	f.body, err = c.readBody(f.headers["content-length"])
	f.arrived = time.Now()
	return f, err
}

func (c *client) readBody(length string) (string, error) {
	if length == "" {
		return c.readUntil(0)
	}
	size, err := strconv.Atoi(length)
	if err != nil {
		return "", err
	}
	body := make([]byte, size+1)
	_, err = io.ReadFull(c.reader, body)
	return string(body[:size]), err
}

func (c *client) readUntil(end byte) (string, error) {
	text, err := c.reader.ReadString(end)
	return strings.TrimSuffix(text, string(end)), err
}

// ackHeaders name a message as the client's version does.
func (c *client) ackHeaders(message *frame) []string {
	h := message.headers
	switch c.version {
	case "1.2":
		return []string{"id:" + h["ack"]}
	case "1.1":
		return []string{"message-id:" + h["message-id"], "subscription:" + h["subscription"]}
	}
	return []string{"message-id:" + h["message-id"]}
}
