package embedded

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	// smallSync is the most bytes between two syncs for which padding pays.
	smallSync = 32 * kib
	padding   = 256 * kib
	// keptLogs counts the log in use and those that Pebble keeps for reuse.
	keptLogs = 4
)

// logFS makes small syncs of Pebble's log cheaper. A sync that extends a file, or
// fills space that was only allocated, must also commit the file system's journal.
// Pebble avoids that by reusing old logs, but has none after a start. So zeros are
// written ahead of the log's end; Pebble reads them as the end.
type logFS struct {
	vfs.FS
	shrinking atomic.Bool
}

func (l *logFS) Unwrap() vfs.FS { return l.FS }

func (l *logFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := l.FS.Create(name, category)
	if err != nil || !strings.HasSuffix(name, ".log") {
		return file, err
	}
	return &logFile{File: file}, nil
}

func (l *logFS) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if l.shrinking.Load() {
		if err := l.Remove(oldName); err != nil {
			return nil, err
		}
		return l.Create(name, category)
	}
	file, err := l.FS.ReuseForWrite(oldName, name, category)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &logFile{File: file, size: info.Size()}, nil
}

// shrinkLogs replaces Pebble's logs with empty ones. Pebble has no call for that,
// but each flush takes the oldest log for reuse, and may be given a new file instead.
func (db *database) shrinkLogs(ctx context.Context) error {
	db.logs.shrinking.Store(true)
	defer db.logs.shrinking.Store(false)
	for range keptLogs {
		flushed, err := db.pebble.AsyncFlush()
		if err != nil {
			return err
		}
		select {
		case <-flushed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// logFile is used by one goroutine at a time.
type logFile struct {
	vfs.File
	written, synced, size int64
}

// Preallocate does nothing: it would not speed up a sync, and on a full disk it
// would take the room that a flush needs.
func (f *logFile) Preallocate(_, _ int64) error { return nil }

func (f *logFile) Write(data []byte) (int, error) {
	n, err := f.File.Write(data)
	f.written += int64(n)
	return n, err
}

func (f *logFile) SyncData() error {
	if f.written >= f.size && f.written-f.synced <= smallSync {
		// Without the padding the log is as good, only slower.
		if writeZeros(f.File, f.written, f.written+padding) == nil {
			f.size = f.written + padding
		}
	}
	f.synced = f.written
	return f.File.SyncData()
}
