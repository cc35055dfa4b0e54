package bridge

import (
	"strings"
	"testing"

	"jmsgate/semantics"
)

func FuzzRemoteShowsNoLogin(f *testing.F) {
	f.Add("stomp://user:secret@host:61613/vhost")
	f.Add("wss://user:se/cret@[::1]/ws?token=x")
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := ParseRemote(text); err == nil && strings.Contains(r.String(), "@") {
			t.Errorf("%q is shown as %s", text, r)
		}
	})
}

func FuzzWildcardsAreFilled(f *testing.F) {
	f.Add("a.*.>", "b.*.c.>", "a.x.y.z")
	f.Add("a.>", "b.>", "a")
	f.Fuzz(func(t *testing.T, fromName, toName, name string) {
		from, fromErr := semantics.NewDestination(semantics.Topic, fromName)
		to, toErr := semantics.NewDestination(semantics.Queue, toName)
		sent, sentErr := semantics.NewDestination(semantics.Topic, name)
		if fromErr != nil || toErr != nil || sentErr != nil || sent.IsPattern() || !from.Covers(sent) || CheckWildcards(from, to) != nil {
			return
		}
		names := newNameMap(from, to)
		if got, err := names.targetOf([]byte(name)); err == nil && !to.Covers(got) {
			t.Errorf("%s from %s to %s becomes %s", name, from, to, got)
		}
	})
}
