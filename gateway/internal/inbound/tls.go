package inbound

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"net"
	"slices"
	"sync"
)

const (
	// recordBytes is half of what TLS allows. Some clients, such as Net::Stomp, read
	// this much and then wait on the socket, while their library holds the rest of a record.
	recordBytes = 8 << 10
	// batchBytes is how much is encrypted for one system call.
	batchBytes = 16 * recordBytes
)

var batches = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// TLSLayer is the server's side of TLS.
func TLSLayer(config *tls.Config) Layer {
	return Layer{TLS, func(socket net.Conn) (net.Conn, error) {
		records := &batcher{Conn: socket}
		secured := tlsConn{tls.Server(records, config), records}
		return secured, secured.Handshake()
	}}
}

// tlsConn writes small records, and many at a time.
type tlsConn struct {
	*tls.Conn
	records *batcher
}

func (c tlsConn) Write(p []byte) (n int, err error) {
	for batch := range slices.Chunk(p, batchBytes) {
		c.records.begin()
		for record := range slices.Chunk(batch, recordBytes) {
			_, err = c.Conn.Write(record) // an error stays for all later writes
		}
		if err = cmp.Or(c.records.end(), err); err != nil {
			return n, err
		}
		n += len(batch)
	}
	return n, nil
}

// batcher holds back what is written between begin and end.
type batcher struct {
	net.Conn
	// mu is needed since TLS also writes while it reads.
	mu   sync.Mutex
	held *bytes.Buffer
}

func (b *batcher) begin() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.held = batches.Get().(*bytes.Buffer)
}

func (b *batcher) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.held == nil {
		return b.Conn.Write(p)
	}
	return b.held.Write(p)
}

func (b *batcher) end() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, err := b.held.WriteTo(b.Conn)
	b.held.Reset()
	batches.Put(b.held)
	b.held = nil
	return err
}
