package frame

import (
	"strconv"
	"strings"
	"testing"
)

func typicalSend(bodySize int) []byte {
	return plain{
		command: Send,
		headers: headers("destination", "/queue/orders.new", "content-length", strconv.Itoa(bodySize),
			"persistent", "true", "receipt", "1234567"),
		body: strings.Repeat("x", bodySize),
	}.encode(nil, V12)
}

func BenchmarkRead(b *testing.B) {
	for name, wire := range map[string][]byte{
		"ACK":         []byte("ACK\nid:1234567\n\n\x00\n"),
		"escaped ACK": []byte("ACK\nid:ID\\chost-1\\c1\\c1234567\n\n\x00\n"),
		"SEND 256B":   typicalSend(256),
		"SEND 64KiB":  typicalSend(64 << 10),
		"SEND 64MiB":  typicalSend(64 << 20),
	} {
		b.Run(name, func(b *testing.B) {
			r := newReaderFor(V12, &endless{data: wire}, Limits{})
			b.SetBytes(int64(len(wire)))
			b.ReportAllocs()
			for b.Loop() {
				f, err := r.Next()
				for ; f == nil && err == nil; f, err = r.Next() {
					_ = r.Fill() // the source never fails
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkAppendMessage(b *testing.B) {
	body, destination := make([]byte, 256), []byte("/queue/orders.new")
	var out []byte
	b.ReportAllocs()
	for b.Loop() {
		out = AppendCommand(out[:0], Message)
		out = AppendHeader(out, V12, "destination", destination)
		out = AppendHeader(out, V12, "subscription", "orders")
		out = AppendIntHeader(out, "message-id", 1234567)
		out = AppendIntHeader(out, "content-length", int64(len(body)))
		out = AppendBody(out, body)
	}
}
