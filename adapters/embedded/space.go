package embedded

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// space refuses messages while the disk still has room for what consumers need:
// acknowledgements, and the flushes and compactions that free space.
type space struct {
	disk    vfs.FS
	dir     string
	sizes   sizes
	log     *slog.Logger
	ballast *ballast

	measured   bool
	measuredAt time.Time
	known      bool // the file system says how much is free
	free       uint64
	full       bool
	repeats    throttle
}

func newSpace(disk vfs.FS, dir string, sizes sizes, log *slog.Logger) *space {
	s := &space{disk: disk, dir: dir, sizes: sizes, log: log, ballast: findBallast(disk, dir, sizes.ballast())}
	s.measure()
	return s
}

// forget makes the next take ask the disk, which other programs fill too. With
// much room, a recent answer will do.
func (s *space) forget() {
	const ample, recent = 1 << 30, 50 * time.Millisecond
	s.measured = s.free > s.sizes.floor()+ample && time.Since(s.measuredAt) < recent
}

// measure rebuilds the ballast if there is room, and otherwise counts what it
// lacks as taken.
func (s *space) measure() {
	usage, err := s.disk.GetDiskUsage(s.dir)
	s.measured, s.measuredAt, s.known = true, time.Now(), err == nil
	if !s.known {
		return
	}
	lacking := s.ballast.lacking()
	s.free = usage.AvailBytes - min(lacking, usage.AvailBytes)
	if lacking > 0 && s.free >= s.sizes.floor()/2 {
		if err := s.ballast.fill(); err != nil && s.repeats.allow() {
			s.log.Warn("cannot set space aside for when the disk is full", "cause", err.Error())
		}
	}
}

// take accounts for messages of this size, or says that the disk is full.
func (s *space) take(size uint64, moved bool) error {
	if !s.measured {
		s.measure()
	}
	if !s.known {
		return nil
	}
	floor := s.sizes.floor()
	if moved {
		floor /= 2
	}
	cost := 2 * size // in the log, and again when it is flushed
	if s.free < floor+cost {
		s.noteFull()
		return fmt.Errorf("the disk is full: %.1f MiB are free, and this needs %.1f MiB with the store's reserve", inMiB(s.free), inMiB(floor+cost))
	}
	s.free -= cost
	if s.full && !moved {
		s.full = false
		s.log.Info("the disk has room again, and sends are taken")
	}
	return nil
}

func (s *space) noteFull() {
	if !s.full && s.repeats.allow() {
		s.full = true
		s.log.Warn("the disk is full: sends are refused until there is room, and consumers can go on", "free_bytes", s.free, "reserve_bytes", s.sizes.floor())
	}
}

// checkRoomToStart fails where Pebble, which must write in order to open, could only wait.
func (s *space) checkRoomToStart() error {
	usage, err := s.disk.GetDiskUsage(s.dir)
	if err == nil && usage.AvailBytes < 128*kib && s.ballast.lacking() == s.sizes.ballast() {
		return fmt.Errorf("the disk is full, and the space set aside for that is used up; free %.0f MiB", inMiB(s.sizes.ballast()))
	}
	return nil
}

func inMiB(bytes uint64) float64 { return float64(bytes) / mib }
