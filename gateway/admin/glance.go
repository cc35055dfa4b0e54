package admin

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"jmsgate/semantics"
)

const (
	// crowd is the number of rows from which an old reading is worth using.
	crowd = 1000
	// glanceInterval spans a few of the console's polls, since a reading of a crowd takes tens of milliseconds.
	glanceInterval = 5 * time.Second
)

// reading is the rows of the whole fleet at one time, for every user. It is never changed.
type reading struct {
	rows     []semantics.DestinationView
	warnings []string
	begun    time.Time
	changes  int64
}

// glances lets all who watch a crowd of destinations share one reading, so that any
// number of consoles cost about as much as one.
type glances struct {
	mu   sync.Mutex
	last reading
	// changes counts those made through the API, which their makers expect to see at once.
	changes atomic.Int64
}

// lastServes is always so if the reading began after the request, so a slow backend makes no long line.
func (g *glances) lastServes(asked time.Time) bool {
	age := asked.Sub(g.last.begun)
	return age < 0 || age < glanceInterval && len(g.last.rows) >= crowd && g.last.changes == g.changes.Load()
}

// glance is destinations for all of them, as they were at some time. The rows must not be changed.
func (c *call) glance() (rows []semantics.DestinationView, at int64, err error) {
	g, asked := &c.glances, time.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.lastServes(asked) {
		next := reading{begun: time.Now(), changes: g.changes.Load()}
		reader := &call{Server: c.Server, ctx: c.running} // it is for others too, and so outlasts this request
		if next.rows, err = reader.allDestinations(semantics.Destination{}); err != nil {
			return nil, 0, err
		}
		next.warnings = reader.warnings
		g.last = next
	}
	c.warnings = slices.Clone(g.last.warnings)
	if rows = g.last.rows; !c.access.IsMonitor() {
		rows = c.visible(slices.Clone(rows))
	}
	return rows, g.last.begun.UnixMilli(), nil
}
