package embedded

import (
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// pebbleLogger passes on Pebble's failures and drops its chatter.
type pebbleLogger struct {
	log     *slog.Logger
	repeats throttle
}

func (l *pebbleLogger) Infof(string, ...any) {}

func (l *pebbleLogger) Errorf(format string, args ...any) {
	l.backgroundError(fmt.Errorf(format, args...))
}

// Fatalf must not return: Pebble would carry on as if the write had succeeded.
func (l *pebbleLogger) Fatalf(format string, args ...any) {
	cause := fmt.Sprintf(format, args...)
	l.log.Error("the embedded store cannot go on; what it confirmed is on disk", "cause", cause)
	panic("embedded store: " + cause)
}

func (l *pebbleLogger) backgroundError(err error) {
	if l.repeats.allow() {
		l.log.Error("background work of the embedded store failed", "cause", err.Error())
	}
}

// corruption replaces Pebble's default, which ends the process. The read that met
// the damage fails, and other queues go on.
func (l *pebbleLogger) corruption(info pebble.DataCorruptionInfo) {
	if l.repeats.allow() {
		l.log.Error("a file of the embedded store is damaged", "file", info.Path, "cause", info.Details.Error())
	}
}

// throttle keeps a failure that is retried from flooding the log.
type throttle struct {
	mu   sync.Mutex
	next time.Time
}

func (t *throttle) allow() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if now.Before(t.next) {
		return false
	}
	t.next = now.Add(10 * time.Second)
	return true
}
