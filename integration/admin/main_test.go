// Package admin tests the HTTP listener through real sockets.
package admin

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"jmsgate/gateway/admin/api"
	"jmsgate/integration/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const listeners = "listeners: ['stomp://127.0.0.1:0', {url: 'http://127.0.0.1:0', hosts: [jms.example.com]}]\n"

const httpListener rig.Listener = 1

// operator uses the API of one gateway, and fails the test on a surprise.
type operator struct {
	*rig.Gateway
	t   testing.TB
	api *api.Client
}

func operate(t testing.TB, g *rig.Gateway) operator {
	transport := &http.Transport{ExpectContinueTimeout: time.Minute}
	t.Cleanup(transport.CloseIdleConnections)
	return operator{g, t, &api.Client{URL: "http://" + g.Address(httpListener), HTTP: &http.Client{Transport: transport}}}
}

func onEach(t *testing.T, config string, test func(*testing.T, operator)) {
	rig.Run(t, listeners+config, func(t *testing.T, g *rig.Gateway) { test(t, operate(t, g)) })
}

func onEmbedded(t *testing.T, config string) operator {
	return operate(t, rig.Start(t, listeners+config, rig.Embedded))
}

func (o operator) as(user string) operator {
	o.api = &api.Client{URL: o.api.URL, HTTP: o.api.HTTP, User: user, Password: user + "-secret"}
	return o
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t testing.TB, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func expectRefusal(t testing.TB, err error, status int, words string) api.Error {
	t.Helper()
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok || refusal.Status != status || !strings.Contains(refusal.Message, words) {
		t.Fatalf("got %#v, want status %d with %q", err, status, words)
	}
	return *refusal
}

// eventually is for views, which follow the messages at a short distance.
func eventually(t testing.TB, look func() any, want any) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); fmt.Sprint(look()) != fmt.Sprint(want) && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	expect(t, look(), want)
}

func get[T any](o operator, route api.Route, q api.Query) T {
	o.t.Helper()
	answer, err := api.Call[T](o.t.Context(), o.api, route, q)
	check(o.t, err)
	return answer
}

func (o operator) try(route api.Route, q api.Query) error { return o.api.Do(o.t.Context(), route, q) }

func (o operator) work(route api.Route, q api.Query) api.Progress {
	o.t.Helper()
	last, err := o.api.Work(o.t.Context(), route, q, nil, nil)
	check(o.t, err)
	return last
}

func (o operator) send(destination string, messages ...api.Message) {
	o.t.Helper()
	for _, m := range messages {
		_, err := o.api.Send(o.t.Context(), api.Query{Destination: destination}, m)
		check(o.t, err)
	}
}

// depths gives NAME=DEPTH for each row, without the word that makes names unique.
func (o operator) depths(q api.Query) (rows []string) {
	o.t.Helper()
	for _, d := range get[api.Page[api.Destination]](o, api.ListDestinations, q).Items {
		rows = append(rows, fmt.Sprintf("%s=%d", strings.ReplaceAll(d.Name, o.Name(""), ""), d.Depth))
	}
	return rows
}

func (o operator) detail(destination string) api.Detail {
	o.t.Helper()
	return get[api.Detail](o, api.GetDestination, api.Query{Destination: destination})
}

// messages follows the pages to the last.
func (o operator) messages(route api.Route, q api.Query) (all []api.Message) {
	o.t.Helper()
	for {
		page := get[api.Messages](o, route, q)
		if all, q.After = append(all, page.Messages...), page.Next; page.Next == "" {
			return all
		}
	}
}

func (o operator) bodies(route api.Route, q api.Query) (bodies []string) {
	o.t.Helper()
	for _, m := range o.messages(route, q) {
		bodies = append(bodies, string(m.Body))
	}
	return bodies
}

func (o operator) export(pattern string) string {
	o.t.Helper()
	var out bytes.Buffer
	_, err := o.api.Export(o.t.Context(), api.Query{Destination: pattern}, &out, nil)
	check(o.t, err)
	return out.String()
}

func (o operator) restore(export string, q api.Query) (api.Progress, error) {
	return o.api.Work(o.t.Context(), api.Restore, q, strings.NewReader(export), nil)
}

// request is for what the client would not send. Headers are name:value.
func (o operator) request(method, path, body string, headers ...string) (*http.Response, string) {
	o.t.Helper()
	request, err := http.NewRequestWithContext(o.t.Context(), method, o.api.URL+path, strings.NewReader(body))
	check(o.t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ":")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	if o.api.User != "" {
		request.SetBasicAuth(o.api.User, o.api.Password)
	}
	response, err := o.api.HTTP.Do(request)
	check(o.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(o.t, err)
	return response, string(text)
}

func (o operator) status(method, path, body string, headers ...string) int {
	o.t.Helper()
	response, _ := o.request(method, path, body, headers...)
	return response.StatusCode
}

// deadLetter makes a dead letter of each body.
func (o operator) deadLetter(queue string, bodies ...string) {
	o.t.Helper()
	sub := o.Subscribe(queue, "ack:client-individual")
	sub.SendAll(queue, bodies...)
	for _, m := range sub.Expect(bodies...) {
		m.Nack("requeue:false")
	}
	sub.Disconnect()
}

// subscribeDurably leaves a shared subscription that has no consumer.
func (o operator) subscribeDurably(name, topic string, headers ...string) {
	o.t.Helper()
	o.Subscribe(topic, append(headers, "subscription-name:"+name, "durable:true", "shared:true")...).Disconnect()
}
