package embedded

import (
	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	kib = 1 << 10
	mib = 1 << 20
)

// sizes scales the store to its volume. All that Pebble may need at short notice,
// for logs and flushes, is a multiple of its memtable.
type sizes struct{ memtable uint64 }

func sizesFor(fs vfs.FS, dir string) sizes {
	usage, err := fs.GetDiskUsage(dir)
	if err != nil {
		return sizes{1 * mib} // such as a file system in memory
	}
	return sizes{min(max(usage.TotalBytes/64, 512*kib), 8*mib)}
}

// commit stays clear of half a memtable, where Pebble gives a batch a flush of its own.
func (s sizes) commit() int { return int(s.memtable / 4) }

// segment is the size of a file of bodies, unless one body is larger.
func (s sizes) segment() uint64 { return s.memtable / 2 }

// floor is the free space that sends must leave.
func (s sizes) floor() uint64 { return 8 * s.memtable }

// ballast has room for a flush of both memtables, a log and a compaction.
func (s sizes) ballast() uint64 { return 3 * s.memtable }

func (db *database) pebbleOptions() *pebble.Options {
	logger := &pebbleLogger{log: db.log}
	events := &pebble.EventListener{
		BackgroundError: logger.backgroundError,
		DataCorruption:  logger.corruption,
		WALCreated:      func(pebble.WALCreateInfo) { db.logsBegun.Add(1) },
	}
	options := &pebble.Options{
		FS:                 db.logs,
		Lock:               db.lock,
		Logger:             logger,
		EventListener:      events,
		FormatMajorVersion: pebble.FormatValueSeparation,
		MemTableSize:       db.sizes.memtable,
		// Pebble takes the memtables out of the cache's size.
		CacheSize:           int64(3*db.sizes.memtable + 8*mib),
		MaxOpenFiles:        256,
		MaxManifestFileSize: int64(db.sizes.memtable / 4),
		// A log is synced when it is full. Writing it back early keeps that pause short.
		WALBytesPerSync: 512 * kib,
		// Tables hold little but keys, so reads cope with many.
		L0StopWritesThreshold: 64,
		FlushSplitBytes:       1 << 30,
	}
	// With FlushSplitBytes, this makes a flush one table and one blob file: each file costs a sync.
	options.TargetFileSizes[0] = int64(db.sizes.memtable)
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
	options.Experimental.EnableColumnarBlocks = func() bool { return true }
	options.Experimental.ValueSeparationPolicy = valueSeparation
	// A queue is read once, so a compaction to speed up the next read is wasted.
	options.Experimental.ReadSamplingMultiplier = -1
	// The default scheduler wakes ten times a second to see whether the number of
	// compactions allowed has changed. Here it is always one.
	options.Experimental.CompactionScheduler = pebble.NewConcurrencyLimitSchedulerWithNoPeriodicGrantingForTest()
	return options
}

// valueSeparation has a flush put chunks and bodies in blob files, which
// compactions then leave alone.
func valueSeparation() pebble.ValueSeparationPolicy {
	return pebble.ValueSeparationPolicy{
		Enabled:               true,
		MinimumSize:           192, // more than a page of a cursor
		MaxBlobReferenceDepth: 1000,
		// With no minimum age, since nothing would wake an idle store when it is reached.
		TargetGarbageRatio: 0.25,
	}
}
