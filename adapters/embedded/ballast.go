package embedded

import (
	"errors"
	"runtime"
	"strconv"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// The ballast is in parts, so that a program that keeps filling the disk gets
// only what was dropped for the last write.
const ballastParts = 6

// ballast is files that only take up space, to be dropped when a write finds the disk full.
type ballast struct {
	disk vfs.FS
	dir  string
	size uint64

	mu    sync.Mutex
	parts uint64
}

func findBallast(disk vfs.FS, dir string, size uint64) *ballast {
	b := &ballast{disk: disk, dir: dir, size: size}
	for b.parts < ballastParts {
		if info, err := disk.Stat(b.path(b.parts)); err != nil || info.Size() == 0 {
			break
		}
		b.parts++
	}
	return b
}

func (b *ballast) path(part uint64) string {
	return b.disk.PathJoin(b.dir, "BALLAST-"+strconv.FormatUint(part, 10))
}

// lacking is the bytes that fill would take.
func (b *ballast) lacking() uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.size * (ballastParts - b.parts) / ballastParts
}

// drop removes one part, and reports whether there was one.
func (b *ballast) drop() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.parts > 0 {
		b.parts--
		if b.disk.Remove(b.path(b.parts)) == nil {
			return true
		}
	}
	return false
}

func (b *ballast) fill() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ; b.parts < ballastParts; b.parts++ {
		file, err := b.disk.Create(b.path(b.parts), vfs.WriteCategoryUnspecified)
		if err != nil {
			return err
		}
		if err := errors.Join(occupy(file, int64(b.size/ballastParts)), file.Close()); err != nil {
			return errors.Join(err, b.disk.Remove(b.path(b.parts)))
		}
	}
	return nil
}

func occupy(file vfs.File, size int64) error {
	// Anywhere else, Pebble's Preallocate succeeds and does nothing.
	if runtime.GOOS == "linux" && file.Fd() != vfs.InvalidFd && file.Preallocate(0, size) == nil {
		return writeZeros(file, size-1, size)
	}
	return writeZeros(file, 0, size)
}

var zeros [64 * kib]byte

func writeZeros(file vfs.File, from, to int64) error {
	for ; from < to; from += int64(len(zeros)) {
		if _, err := file.WriteAt(zeros[:min(to-from, int64(len(zeros)))], from); err != nil {
			return err
		}
	}
	return nil
}
