package embedded

import (
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const fullDiskPause = 100 * time.Millisecond

// patientFS keeps a full disk from Pebble, which ends the process when it cannot
// write its log or its manifest. A write that finds no room drops ballast, and
// when that is gone, waits. vfs.OnDiskFull would try only once more. A failed
// sync is never tried again: the kernel may have forgotten the data by then.
type patientFS struct {
	vfs.FS
	ballast *ballast
	log     *slog.Logger
	repeats throttle
	closing chan struct{}
}

func newPatientFS(disk vfs.FS, ballast *ballast, log *slog.Logger) *patientFS {
	return &patientFS{FS: disk, ballast: ballast, log: log, closing: make(chan struct{})}
}

// stopWaiting lets writes fail, so that Close returns.
func (p *patientFS) stopWaiting() { close(p.closing) }

func (p *patientFS) Unwrap() vfs.FS { return p.FS }

func (p *patientFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return p.open(name, func() (vfs.File, error) { return p.FS.Create(name, category) })
}

func (p *patientFS) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return p.open(name, func() (vfs.File, error) { return p.FS.ReuseForWrite(oldName, name, category) })
}

func (p *patientFS) Rename(oldName, name string) error {
	for {
		if err := p.FS.Rename(oldName, name); err == nil || !p.makeRoom(name, err) {
			return err
		}
	}
}

func (p *patientFS) open(name string, open func() (vfs.File, error)) (vfs.File, error) {
	for {
		file, err := open()
		if err == nil {
			return &patientFile{File: file, fs: p, name: name}, nil
		}
		if !p.makeRoom(name, err) {
			return nil, err
		}
	}
}

// makeRoom reports whether a write that failed should be tried again.
func (p *patientFS) makeRoom(name string, cause error) bool {
	if !errors.Is(cause, errNoSpace) {
		p.logFailure(name, cause)
		return false
	}
	if p.ballast.drop() {
		return true
	}
	if p.repeats.allow() {
		p.log.Error("the disk is full, and the space set aside for that is used up; the embedded store waits for room")
	}
	select {
	case <-p.closing:
		return false
	case <-time.After(fullDiskPause):
		// A flush or compaction gives up, which frees what it has written. Pebble
		// starts it again at once, hence the pause.
		return !isTable(name)
	}
}

// logFailure comes first because Pebble may answer the error with a bare panic.
func (p *patientFS) logFailure(name string, cause error) {
	if !isTable(name) {
		p.log.Error("the embedded store cannot write a file", "file", name, "cause", cause.Error())
	}
}

func isTable(name string) bool {
	return strings.HasSuffix(name, ".sst") || strings.HasSuffix(name, ".blob")
}

type patientFile struct {
	vfs.File
	fs   *patientFS
	name string
}

func (f *patientFile) Write(data []byte) (written int, err error) {
	for {
		n, err := f.File.Write(data[written:])
		if written += n; err == nil || !f.fs.makeRoom(f.name, err) {
			return written, err
		}
	}
}

func (f *patientFile) Sync() error     { return f.logged(f.File.Sync()) }
func (f *patientFile) SyncData() error { return f.logged(f.File.SyncData()) }

func (f *patientFile) logged(err error) error {
	if err != nil {
		f.fs.logFailure(f.name, err)
	}
	return err
}
