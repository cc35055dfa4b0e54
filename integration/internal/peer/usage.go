//go:build linux

package peer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Usage is what a process takes of the machine. Memory is in bytes.
type Usage struct {
	Memory, PeakMemory float64
	OpenFiles          int
	CPU                time.Duration
}

// UsageOf asks the kernel about a process.
func UsageOf(pid int) (Usage, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return Usage{}, err
	}
	status, statusErr := process.NewStatus()
	files, filesErr := process.FileDescriptorsLen()
	// The clock of clock_getcpuclockid(3), since /proc counts in steps of 10 ms.
	var cpu unix.Timespec
	cpuErr := unix.ClockGettime(int32(^pid<<3|2), &cpu)
	return Usage{float64(status.VmRSS), float64(status.VmHWM), files, time.Duration(cpu.Nano())}, errors.Join(statusErr, filesErr, cpuErr)
}

// evict drops the files in a folder from the page cache.
func evict(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED), file.Close())
	})
}

// DiskUse counts the allocated bytes in a folder, as du does.
func DiskUse(dir string) (bytes float64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// The server may have removed the file since it was listed.
		if info, err := entry.Info(); err == nil {
			bytes += 512 * float64(info.Sys().(*syscall.Stat_t).Blocks)
		}
		return nil
	})
	return bytes, err
}
