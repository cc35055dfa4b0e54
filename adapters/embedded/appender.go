package embedded

import (
	"errors"
	"runtime"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	// Each body begins a block, so a torn write cannot harm the one before it.
	blockSize = 4 * kib
	// writeBackSize is how much gathers before the disk is told to start on it,
	// so that it works while the rest is copied.
	writeBackSize = 512 * kib
)

// appender writes bodies to one segment at a time.
type appender struct {
	db   *database
	file vfs.File
	path string

	end, writtenBack uint64
	syncOwed         bool // the file has a body that must survive a crash
	folderSyncOwed   bool // the name of some segment may not be durable
}

// open starts at the beginning of a segment, over what an earlier use left there.
func (a *appender) open(number uint64, create bool) (err error) {
	a.path, a.end, a.writtenBack = a.db.segmentPath(number), 0, 0
	if create {
		a.folderSyncOwed = true
		a.file, err = a.db.fs.Create(a.path, vfs.WriteCategoryUnspecified)
	} else {
		a.file, err = a.db.fs.OpenReadWrite(a.path, vfs.WriteCategoryUnspecified)
	}
	return err
}

// write uses WriteAt, because vfs lets Write scribble on what it is given.
func (a *appender) write(body []byte, persistent bool) (offset uint64, err error) {
	offset = a.end
	for {
		if _, err = a.file.WriteAt(body, int64(offset)); err == nil {
			break
		}
		if !a.db.fs.makeRoom(a.path, err) {
			return 0, err
		}
	}
	a.end += (uint64(len(body)) + blockSize - 1) / blockSize * blockSize
	a.syncOwed = a.syncOwed || persistent
	// Anywhere else, SyncTo is a whole sync.
	if runtime.GOOS == "linux" && a.syncOwed && a.end-a.writtenBack >= writeBackSize {
		a.writtenBack = a.end
		_, err = a.file.SyncTo(int64(a.end))
	}
	return offset, err
}

// sync makes the persistent bodies durable.
func (a *appender) sync() error {
	if !a.syncOwed {
		return nil
	}
	a.syncOwed, a.writtenBack = false, a.end
	if err := a.file.SyncData(); err != nil || !a.folderSyncOwed {
		return err
	}
	a.folderSyncOwed = false
	return syncFolder(a.db.fs, a.db.dir)
}

func (a *appender) close() error {
	if a.file == nil {
		return nil
	}
	err := errors.Join(a.sync(), a.file.Close())
	a.file = nil
	return err
}
