package fleet

import (
	"log/slog"
	"strings"
	"sync"
	"time"
)

// sparseLog tells of one refused call a minute, since the caller keeps trying.
type sparseLog struct {
	log  *slog.Logger
	mu   sync.Mutex
	last time.Time
}

func (s *sparseLog) warn(details ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.last) >= time.Minute {
		s.last = time.Now()
		s.log.Warn("refused a call to fleet.listen", details...)
	}
}

// Write takes the lines of net/http's own log.
func (s *sparseLog) Write(line []byte) (int, error) {
	s.warn("error", strings.TrimSpace(string(line)))
	return len(line), nil
}
