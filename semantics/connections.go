package semantics

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
)

// errDismissed marks the end of a session that its client did nothing to bring about.
var errDismissed = errors.New("dismissed")

// Connection describes a client's session.
type Connection struct {
	// ID is unique at one gateway while it runs.
	ID uint64
	Identity
	ClientID string
	// Since is in epoch milliseconds.
	Since     int64
	Consumers int
}

// roster has the open sessions of clients, and not the gateway's own.
type roster struct {
	mu       sync.Mutex
	lastID   uint64
	sessions map[uint64]*Session
}

func (r *roster) add(s *Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sessions == nil {
		r.sessions = map[uint64]*Session{}
	}
	r.lastID++
	s.id, r.sessions[r.lastID] = r.lastID, s
}

func (r *roster) remove(s *Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.sessions, s.id)
}

func (r *roster) has(s *Session) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sessions[s.id] == s
}

func (r *roster) all() []*Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.sessions), func(a, b *Session) int { return cmp.Compare(a.id, b.id) })
}

// Connections lists the clients of this gateway, oldest first.
func (b *Broker) Connections() []Connection {
	var list []Connection
	for _, s := range b.clients.roster.all() {
		s.readingMu.Lock()
		list = append(list, Connection{s.id, s.Identity(), s.clientID, s.since, len(s.reading)})
		s.readingMu.Unlock()
	}
	return list
}

// CloseConnection has a client's front end close it. Its messages go back without blame.
func (b *Broker) CloseConnection(id uint64) error {
	for _, s := range b.clients.roster.all() {
		if s.id == id {
			s.dismiss(errorOf(ErrUnavailable, "an operator closed the connection"))
			return nil
		}
	}
	return errorOf(ErrNotFound, "there is no connection %d", id)
}

// ID is that of the session's Connection, or 0 for one of the gateway's own.
func (s *Session) ID() uint64 { return s.id }

// Identity is zero for a session of the gateway's own.
func (s *Session) Identity() Identity {
	if s.identity == nil {
		return Identity{}
	}
	return *s.identity
}

func (s *Session) dismiss(cause error) { s.outbox.fail(&kindError{errDismissed, cause}, nil) }
