package stomp

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"jmsgate/gateway/dialect"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

const (
	connectTimeout = 10 * time.Second
	maxConnectBody = 4 << 10

	minHeartBeat = 50 * time.Millisecond
	maxHeartBeat = 24 * time.Hour
	// heartBeatGrace is how many intervals a client may be silent.
	heartBeatGrace = 3
)

var errNoCommonVersion = errors.New("no common protocol version: this server speaks STOMP 1.0, 1.1 and 1.2")

// connect reads CONNECT, opens the session, and leaves CONNECTED with the writer.
func (c *connection) connect(w *writer) error {
	f, err := c.readFirstFrame()
	if err != nil {
		return err
	}
	if f.Command != frame.Connect && f.Command != frame.Stomp {
		c.receipt = f.Get("receipt")
		return fmt.Errorf("the first frame must be CONNECT or STOMP, not %s", f.Command)
	}
	version, err := negotiateVersion(f.Get("accept-version"))
	if err != nil {
		return err
	}
	var clientSends, clientWants time.Duration
	if version > frame.V10 {
		if clientSends, clientWants, err = parseHeartBeat(headerOf(f, "heart-beat")); err != nil {
			return err
		}
	}
	if err := c.conn.LogIn(c.server.gate, string(f.Get("login")), string(f.Get("passcode"))); err != nil {
		return err
	}
	c.session, err = c.server.broker.Connect(semantics.Client{
		Identity: c.conn.Identity(), ID: string(f.Get("client-id")), SharesID: c.dialect.SharesNames, Interrupt: c.conn.Interrupt,
	})
	if err != nil {
		return err
	}
	c.version, c.silence = version, heartBeatGrace*clientSends
	c.reader.SetVersion(version)
	c.reader.SetLimits(frame.Limits{MaxBody: c.server.broker.Limits().MaxMessageSize})
	// Some clients give up after little more than one silent interval.
	w.heartBeat = clientWants / 2

	out := frame.AppendCommand(nil, frame.Connected)
	for _, header := range [][2]string{
		{"version", version.String()},
		{"server", cmp.Or(c.dialect.Server, fmt.Sprintf("jmsgate/%s (%s compatible)", c.server.version, c.dialect.Likeness))},
		{"session", c.server.id + "." + rand.Text()},
		{"heart-beat", fmt.Sprintf("%d,%d", clientWants.Milliseconds(), clientSends.Milliseconds())},
	} {
		out = frame.AppendHeader(out, frame.V10, header[0], header[1])
	}
	if id := f.Get("request-id"); id != nil {
		out = frame.AppendHeader(out, frame.V10, "response-id", id)
	}
	w.out = frame.AppendBody(out, nil)
	return nil
}

func (c *connection) readFirstFrame() (*frame.Frame, error) {
	deadline := time.Now().Add(connectTimeout)
	for {
		if err := c.fill(deadline); errors.Is(err, os.ErrDeadlineExceeded) {
			return nil, fmt.Errorf("no CONNECT frame within %s", connectTimeout)
		} else if err != nil {
			return nil, err
		}
		if f, err := c.reader.Next(); f != nil || err != nil {
			return f, err
		}
	}
}

func negotiateVersion(offered []byte) (frame.Version, error) {
	if len(offered) == 0 {
		return frame.V10, nil
	}
	best, err := frame.V10, errNoCommonVersion
	for name := range strings.SplitSeq(string(offered), ",") {
		if version, ok := frame.ParseVersion(strings.TrimSpace(name)); ok {
			best, err = max(best, version), nil
		}
	}
	return best, err
}

func parseHeartBeat(header dialect.Header) (clientSends, clientWants time.Duration, err error) {
	if !header.Present() {
		return 0, 0, nil
	}
	var intervals [2]time.Duration
	first, second, _ := strings.Cut(header.Text(), ",")
	for i, text := range []string{first, second} {
		millis, err := strconv.ParseUint(strings.TrimSpace(text), 10, 63)
		if err != nil {
			return 0, 0, header.Bad("two numbers of milliseconds, such as 10000,10000")
		}
		if millis > 0 {
			millis = min(millis, uint64(maxHeartBeat.Milliseconds()))
			intervals[i] = max(time.Duration(millis)*time.Millisecond, minHeartBeat)
		}
	}
	return intervals[0], intervals[1], nil
}
