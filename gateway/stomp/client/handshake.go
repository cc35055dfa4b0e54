package client

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"jmsgate/gateway/stomp/frame"
)

// Connect makes the STOMP handshake on an open socket. It owns the socket from
// then on, and closes it if the handshake fails.
func Connect(ctx context.Context, socket net.Conn, options Options) (*Conn, error) {
	if len(options.Versions) == 0 {
		options.Versions = []frame.Version{frame.V10, frame.V11, frame.V12}
	}
	c := &Conn{socket: socket, reader: frame.NewReader(socket, options.Limits), closed: make(chan struct{})}
	err := c.withContext(ctx, func() error { return c.handshake(options) })
	if err == nil {
		err = c.startHeartBeats(options.HeartBeat)
	}
	if err != nil {
		_ = c.Close() // the handshake's error is the one that explains
		return nil, withoutSecret(err, options.Passcode)
	}
	return c, nil
}

func (c *Conn) handshake(options Options) error {
	headers := connectHeaders(options)
	for _, header := range headers {
		if strings.ContainsAny(header.Name, ":\r\n\x00") || strings.ContainsAny(header.Value, "\r\n\x00") {
			return fmt.Errorf("header %q holds a character that CONNECT cannot carry", header.Name)
		}
	}
	c.Write(frame.Connect, nil, headers...)
	if err := c.flushOrExplain(); err != nil {
		return err
	}
	reply, err := c.Read()
	if err != nil {
		return err
	}
	if reply.Command != frame.Connected {
		return fmt.Errorf("the server answered CONNECT with %s", reply.Command)
	}
	c.connected = reply.Clone()
	return c.adoptVersion(options.Versions)
}

func connectHeaders(options Options) []Header {
	var versions []string
	for _, version := range options.Versions {
		versions = append(versions, version.String())
	}
	interval := options.HeartBeat.Milliseconds()
	// The caller's come first, where they win over a repeat.
	headers := append(slices.Clone(options.Headers),
		Header{"accept-version", strings.Join(versions, ",")},
		Header{"host", cmp.Or(options.Host, "/")},
		Header{"heart-beat", fmt.Sprintf("%d,%d", interval, interval)},
	)
	if options.Login != "" || options.Passcode != "" {
		headers = append(headers, Header{"login", options.Login}, Header{"passcode", options.Passcode})
	}
	return headers
}

func (c *Conn) adoptVersion(offered []frame.Version) error {
	name := cmp.Or(string(c.connected.Get("version")), frame.V10.String())
	version, known := frame.ParseVersion(name)
	if !known || !slices.Contains(offered, version) {
		return fmt.Errorf("the server chose STOMP version %.20q, which was not offered", name)
	}
	c.version = version
	c.reader.SetVersion(version)
	return nil
}
