package kafka

import (
	"slices"
	"sort"

	"jmsgate/semantics"
)

// span gives consecutive positions to a stretch of a partition.
type span struct {
	start    semantics.Position
	part     *part
	from, to int64
}

func (s span) end() semantics.Position { return s.at(s.to) }

func (s span) at(offset int64) semantics.Position { return s.start + semantics.Position(offset-s.from) }

// spans orders what has been read from a claim's partitions. One partition needs
// one span, and several need one for each time that the reader changed between them.
type spans struct {
	list   []span
	end    semantics.Position
	tidyAt int
}

// find returns the first span that ends after a position.
func (s *spans) find(position semantics.Position) (span, bool) {
	i := sort.Search(len(s.list), func(i int) bool { return s.list[i].end() > position })
	if i == len(s.list) {
		return span{}, false
	}
	return s.list[i], true
}

// add is called under the ledger's lock.
func (s *spans) add(p *part, from, to int64) {
	if n := len(s.list) - 1; n >= 0 && s.list[n].part == p && s.list[n].to == from && s.list[n].end() == s.end {
		s.list[n].to = to
	} else {
		s.tidy()
		s.list = append(s.list, span{s.end, p, from, to})
	}
	s.end += semantics.Position(to - from)
}

// tidy drops the spans that are acknowledged, each time their number has doubled.
func (s *spans) tidy() {
	if len(s.list) > s.tidyAt {
		s.list = slices.DeleteFunc(s.list, func(s span) bool { return s.part.progress.NextPending(s.from) >= s.to })
		s.tidyAt = 2*len(s.list) + 16
	}
}
