package embedded

import (
	"fmt"
	"time"
)

const (
	// syncDelay is how long a change that matters may stay unsynced. Until a sync,
	// Pebble keeps the tail of its log in memory, where even kill -9 loses it.
	syncDelay = 10 * time.Millisecond
	// groupSize is the bytes of messages after which a commit takes no more batches,
	// so that the first senders can go on while the rest is written.
	groupSize = 4 * mib
)

// writer makes all changes, on one goroutine. Batches that wait together form a
// group, which shares one commit and one sync.
type writer struct {
	backend  *Backend
	db       *database
	edit     *edit
	bodies   bodies
	segments *segments
	trimmer  trimmer
	sends    sends
	acked    []*store // whose cursors the commit at hand has changed

	syncOwed  bool // something that must outlive the process is not yet synced
	syncAlarm alarm
	tidyAlarm alarm
	failure   error
}

func newWriter(b *Backend) *writer {
	w := &writer{backend: b, db: b.db, edit: newEdit(b.db)}
	w.trimmer = newTrimmer(w.edit)
	w.segments = newSegments(w.edit)
	w.bodies = newBodies(w.segments, &w.trimmer.garbage)
	return w
}

func (w *writer) run() {
	in := w.backend.inbox
	defer close(in.stopped)
	var requests []request
	for last := false; !last; {
		select {
		case <-in.wake:
			requests, last = in.take(requests)
			w.serve(requests)
		case <-w.syncAlarm.rings():
			w.commit(true)
		case <-w.trimmer.alarm.rings():
			w.sweep()
		case <-w.tidyAlarm.rings():
			w.tidy()
		}
	}
	w.segments.seal()
	w.commit(true)
	w.segments.removeSpares(len(w.segments.spare))
	w.tidyAlarm.stop()
	w.trimmer.stop()
}

func (w *writer) serve(requests []request) {
	for len(requests) > 0 {
		served := requests[:1]
		switch first := &requests[0]; {
		case w.failure != nil:
			first.err = refusal(w.failure)
		case first.remove != nil:
			first.err = w.remove(first.remove)
		default:
			served = w.writeGroup(requests)
		}
		for i := range served {
			served[i].done(served[i].err)
		}
		clear(served) // an idle writer must not keep the messages in memory
		requests = requests[len(served):]
	}
}

// writeGroup stores the first few requests, and returns them with their outcomes.
func (w *writer) writeGroup(requests []request) []request {
	group := w.admitGroup(requests)
	w.writeSends()
	sync := false
	for i := range group {
		switch r := &group[i]; {
		case r.declare != nil:
			w.writeName(r.declare)
		case r.err == nil:
			w.writeAcks(r.batch.Acks)
			w.writeMarks(r.batch.Marks)
			w.writeRecords(r.batch.Records)
			sync = sync || r.batch.Sync || r.batch.SyncAcks
		}
	}
	w.commit(sync)
	if w.failure == nil {
		w.sends.publish()
	}
	w.sends.reset()
	for i := range group {
		if group[i].err == nil {
			group[i].err = w.failure
		}
	}
	return group
}

// commit ends the edit. It syncs only if asked, and only if a sync is owed.
func (w *writer) commit(sync bool) {
	w.saveCursors()
	w.bodies.saveHolders()
	w.edit.commit(sync && w.syncOwed)
	if sync {
		w.syncOwed = false
		w.syncAlarm.stop()
	} else if w.syncOwed {
		w.syncAlarm.start(syncDelay)
	}
	if !w.syncOwed && w.edit.err == nil {
		w.segments.noteDurable()
	}
	if w.segments.isUntidy() {
		w.tidyAlarm.start(tidyDelay)
	}
	w.trimmer.noteCommit()
	if w.edit.err != nil && w.failure == nil {
		w.fail(w.edit.err)
	}
}

// fail is for good, since the cursors in memory are now ahead of the disk.
func (w *writer) fail(cause error) {
	w.failure = fmt.Errorf("the embedded store failed, and takes nothing more until jmsgate is restarted: %w", cause)
	w.db.log.Error("the embedded store failed, and takes nothing more until jmsgate is restarted", "cause", cause.Error())
	w.backend.failure.Store(&w.failure)
	w.trimmer.stop()
	for _, s := range w.backend.allStores() {
		s.endClaim(w.failure)
	}
}
