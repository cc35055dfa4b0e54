package main

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

// consume DEST [NAME:VALUE]... subscribes until the script ends, and acknowledges nothing.
func consumeCommand(ts *testscript.TestScript, _ bool, args []string) {
	conn, receipt := subscribe(ts, args[0], args[1:]...)
	ts.Check(conn.AwaitReceipt(context.Background(), receipt, func(*frame.Frame) error { return nil }))
}

// reject DEST COUNT [NAME:VALUE]... makes dead letters of the first messages.
func rejectCommand(ts *testscript.TestScript, _ bool, args []string) {
	conn, _ := subscribe(ts, args[0], args[2:]...)
	for left := number(ts, args[1]); left > 0; {
		ts.Check(conn.Flush())
		f, err := conn.Read()
		ts.Check(err)
		if f.Command == frame.Message {
			conn.Nack(f, client.Header{Name: "requeue", Value: "false"})
			left--
		}
	}
	ts.Check(conn.Disconnect(context.Background()))
}

func subscribe(ts *testscript.TestScript, destination string, more ...string) (conn *client.Conn, receipt client.Header) {
	conn, err := client.Dial(context.Background(), ts.Getenv("URL"), client.Options{})
	ts.Check(err)
	ts.Defer(func() { conn.Close() })
	receipt = conn.NewReceipt()
	headers := []client.Header{receipt, {Name: "ack", Value: "client-individual"}}
	for _, header := range more {
		name, value, _ := strings.Cut(header, ":")
		headers = append(headers, client.Header{Name: name, Value: value})
	}
	conn.Subscribe("1", destination, headers...)
	return conn, receipt
}

// field NAME REGEXP sets a variable to the first group of a match in the last output.
func fieldCommand(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// json checks that the last output is one JSON value.
func jsonCommand(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), new(any)))
}
