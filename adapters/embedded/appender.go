package embedded

import (
	"errors"
	"runtime"
	"slices"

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

// write goes piece by piece, so that the disk works and the checksum finds its bytes in the cache.
func (a *appender) write(body []byte, persistent bool) (at extent, err error) {
	at = extent{size: uint64(len(body)), offset: a.end}
	a.syncOwed = a.syncOwed || persistent
	for piece := range slices.Chunk(body, writeBackSize) {
		at.checksum = extendChecksum(at.checksum, piece)
		if err := a.writePiece(piece); err != nil {
			return at, err
		}
	}
	return at, nil
}

// writePiece uses WriteAt, because vfs lets Write scribble on what it is given.
func (a *appender) writePiece(piece []byte) (err error) {
	for {
		if _, err = a.file.WriteAt(piece, int64(a.end)); err == nil {
			break
		}
		if !a.db.fs.makeRoom(a.path, err) {
			return err
		}
	}
	a.end += (uint64(len(piece)) + blockSize - 1) / blockSize * blockSize
	// Anywhere else, SyncTo is a whole sync.
	if runtime.GOOS == "linux" && a.syncOwed && a.end-a.writtenBack >= writeBackSize {
		a.writtenBack = a.end
		_, err = a.file.SyncTo(int64(a.end))
	}
	return err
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
