package progress

import "slices"

// Survey is what has been seen of a partition, so that its messages can be counted
// again without reading them. It is not stored, and outlasts any one Progress.
type Survey struct {
	// Next is past all that has been seen.
	Next int64
	// First is the offset of the first waiting message, and FirstAt its time in epoch milliseconds, unless that is 0.
	First, FirstAt int64
	gaps           []gap
}

// Note records that there is no waiting message from from up to to.
func (s *Survey) Note(from, to int64) {
	if from < to {
		s.gaps = append(s.gaps, gap{from, to})
	}
}

// Gaps is the number of stretches that the survey remembers.
func (s *Survey) Gaps() int { return len(s.gaps) }

// Count is the number of unacknowledged messages before Next, in a log that now begins at start.
func (s *Survey) Count(p *Progress, start int64) int64 {
	count := p.Pending(start, s.Next)
	s.gaps = slices.DeleteFunc(s.gaps, func(g gap) bool {
		first := p.NextPending(max(g.from, start))
		if first+1 == g.to { // a marker, which is not worth a visit to every page
			count--
		} else if first < g.to {
			count -= p.Pending(first, g.to)
		}
		return p.acked.NextPending(uint64(max(g.from, start))) >= uint64(g.to) // a later Progress lacks p.gaps
	})
	for offset := range p.copies {
		if offset < start {
			count++
		}
	}
	return count
}
