package embedded

import (
	"errors"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// volume is a file system in memory that has a size, and whose log can be made to misbehave.
type volume struct {
	*vfs.MemFS
	size int64

	mu      sync.Mutex // held from finding room until it is taken
	foreign int64      // what other programs have taken

	logSyncs   atomic.Int64
	logWrites  atomic.Int64
	beforeSync atomic.Pointer[func() error]
}

func newVolume(size int64) *volume { return &volume{MemFS: vfs.NewCrashableMem(), size: size} }

// used is the size of the files in the test's folder, but for those with one of these in their name.
func (v *volume) used(except ...string) (total int64) {
	names, _ := v.List(testDir) // before it is made, it has none
files:
	for _, name := range names {
		for _, part := range except {
			if strings.Contains(name, part) {
				continue files
			}
		}
		if info, err := v.Stat(v.PathJoin(testDir, name)); err == nil {
			total += info.Size()
		}
	}
	return total
}

// inTables is the size of the segments, and of Pebble's tables and blob files.
func (v *volume) inTables() int64 { return v.used() - v.used(".sst", ".blob", segmentPrefix) }

func (v *volume) free() int64 { return max(v.size-v.foreign-v.used(), 0) }

// leaveFree has another program take all but so many bytes.
func (v *volume) leaveFree(bytes int64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.foreign = max(v.size-v.used()-bytes, 0)
}

func (v *volume) GetDiskUsage(string) (vfs.DiskUsage, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return vfs.DiskUsage{TotalBytes: uint64(v.size), AvailBytes: uint64(v.free())}, nil
}

func (v *volume) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := v.MemFS.Create(name, category)
	return &volumeFile{File: file, volume: v, name: name}, err
}

func (v *volume) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := v.MemFS.ReuseForWrite(oldName, name, category)
	if err != nil {
		return nil, err
	}
	return v.adopt(file, name)
}

func (v *volume) OpenReadWrite(name string, category vfs.DiskWriteCategory, options ...vfs.OpenOption) (vfs.File, error) {
	file, err := v.MemFS.OpenReadWrite(name, category, options...)
	if err != nil {
		return nil, err
	}
	return v.adopt(file, name)
}

func (v *volume) adopt(file vfs.File, name string) (vfs.File, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &volumeFile{File: file, volume: v, name: name, size: info.Size()}, nil
}

type volumeFile struct {
	vfs.File
	volume       *volume
	name         string
	offset, size int64
}

func (f *volumeFile) isLog() bool { return strings.HasSuffix(f.name, ".log") }

func (f *volumeFile) Write(data []byte) (int, error) {
	if f.isLog() {
		f.volume.logWrites.Add(1)
	}
	n, err := f.WriteAt(data, f.offset)
	f.offset += int64(n)
	return n, err
}

// WriteAt writes as much as fits.
func (f *volumeFile) WriteAt(data []byte, offset int64) (int, error) {
	f.volume.mu.Lock()
	defer f.volume.mu.Unlock()
	fits := int64(len(data))
	if offset+fits > f.size {
		fits = max(min(fits, f.size+f.volume.free()-offset), 0)
	}
	n, err := f.File.WriteAt(data[:fits], offset)
	f.size = max(f.size, offset+int64(n))
	if err == nil && n < len(data) {
		err = &fs.PathError{Op: "write", Path: f.name, Err: errNoSpace}
	}
	return n, err
}

func (f *volumeFile) SyncData() error {
	if f.isLog() {
		f.volume.logSyncs.Add(1)
		if hook := f.volume.beforeSync.Load(); hook != nil {
			if err := (*hook)(); err != nil {
				return err
			}
		}
	}
	return f.File.SyncData()
}
