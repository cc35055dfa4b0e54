package rabbitmq

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"jmsgate/adapters/adaptertest"
)

func TestScratchSpillsAndGivesItsSpaceBack(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	var s scratch
	messages := adaptertest.Messages("m", 20, 3<<20)
	var all []kept
	for _, m := range messages {
		all = append(all, s.keep(m))
	}
	if named, _ := os.ReadDir(dir); s.cached > cacheBytes || len(named) > 0 {
		t.Errorf("%d bytes are in memory, and %d files have a name", s.cached, len(named))
	}
	for i, k := range all {
		if got, err := k.fetch(true); err != nil || !bytes.Equal(got.Head(), messages[i].Head()) || !bytes.Equal(got.Body(), messages[i].Body()) {
			t.Fatalf("message %d came back wrong: %v", i, err)
		}
		s.drop(k)
	}
	if _, err := all[len(all)-1].fetch(false); err == nil || s.cached != 0 {
		t.Errorf("the last file is still open, or %d bytes are still counted", s.cached)
	}
}

func TestScratchFallsBackOnMemory(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	s := scratch{log: slog.New(slog.DiscardHandler), cached: cacheBytes}
	m := adaptertest.Message("m", 10)
	if got, err := s.keep(m).fetch(true); got != m || err != nil {
		t.Errorf("got %v", err)
	}
}
