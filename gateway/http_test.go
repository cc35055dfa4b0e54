package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"jmsgate/gateway"
	"jmsgate/gateway/admin/api"
)

func TestReadinessFollowsTheBackend(t *testing.T) {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
	check(t, err)
	defer cluster.Close()
	g, err := gateway.Start(newConfig(t, fmt.Sprintf(besideKafka, cluster.ListenAddrs()[0], ""), "http://127.0.0.1:0"), nil)
	check(t, err)
	defer g.Close()
	expect := func(path string, status int) {
		t.Helper()
		response, err := http.Get(g.Listeners()[0].String() + path)
		check(t, err)
		if response.Body.Close(); response.StatusCode != status {
			t.Errorf("%s: got %s, want %d", path, response.Status, status)
		}
	}
	expect("/readyz", http.StatusOK)
	var down atomic.Bool
	down.Store(true)
	cluster.ControlKey(kmsg.ListOffsets.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return nil, io.EOF, down.Load()
	})
	defer down.Store(false)
	expect("/readyz", http.StatusServiceUnavailable)
	expect("/healthz", http.StatusOK)
	expect("/api/destinations", http.StatusOK)
}

func TestAStopEndsARestoreThatHasNoEnd(t *testing.T) {
	g := start(t, newConfig(t, "", "http://127.0.0.1:0"))
	body, feed := io.Pipe()
	defer feed.Close()
	go func() {
		_, err := io.WriteString(feed, `{"header":{"format":"jmsgate-export","version":1}}`+"\n")
		for err == nil {
			_, err = io.WriteString(feed, strings.Repeat(`{"message":{"queue":"/queue/a"}}`+"\n", 100))
		}
	}()
	client := api.Client{URL: g.Listeners()[0].String()}
	last, err := client.Work(t.Context(), api.Restore, api.Query{}, body, func(api.Progress) { go g.Close() })
	if err == nil || last.Total == 0 {
		t.Errorf("got %+v and %v, want an error and what was restored", last, err)
	}
}
