package kafka

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/progress"
	"jmsgate/semantics"
)

// surveyLimit bounds the offsets that one Stat reads, and the gaps kept for a partition.
const surveyLimit = 100_000

// census is what a store's Stat keeps between calls, so that it reads no record twice.
type census struct {
	mu        sync.Mutex // before the ledger's
	gateway   string
	surveys   map[fetch.Partition]*progress.Survey
	compacted map[string]bool // by topic
	looking   *time.Timer
}

// allowance is what one Stat may still spend on being exact.
type allowance struct {
	offsets int64
	until   time.Time
}

func (s *store) count(ctx context.Context, parts []*part) (stat semantics.Stat, err error) {
	left := allowance{surveyLimit, time.Now().Add(s.backend.Timeout / 2)}
	starts, ends, err := s.edges(ctx, parts)
	if err != nil {
		return stat, err
	}
	surveys := make(map[fetch.Partition]*progress.Survey, len(parts))
	for _, p := range parts {
		at := p.log.Partition
		survey := s.census.surveys[at]
		fresh := survey == nil || survey.Next > ends[at] // the log has lost records
		if fresh {
			survey = &progress.Survey{}
		}
		seen, unseen := p.count(ctx, survey, starts[at], ends[at], &left)
		surveys[at], stat.Depth = survey, stat.Depth+seen+unseen
		if since := p.oldest(ctx, survey, starts[at]); since > 0 {
			stat.Oldest = min(cmp.Or(stat.Oldest, since), since)
		}
		stat.Estimated = stat.Estimated || unseen > 0 || seen > 0 && !fresh && s.mayCompact(ctx, at.Topic)
	}
	s.census.surveys = surveys
	return stat, nil
}

// edges leaves out the starts of our own topics, which lose only what is acknowledged.
func (s *store) edges(ctx context.Context, parts []*part) (starts, ends map[fetch.Partition]int64, err error) {
	if ends, err = s.backend.ends(ctx, parts); err == nil && !s.spec.trimmed {
		starts, err = s.backend.reader.Offsets(ctx, fetch.Earliest, slices.Collect(maps.Keys(ends))...)
	}
	return starts, ends, err
}

// mayCompact reports whether records that were seen in a topic may since have gone from its middle.
func (s *store) mayCompact(ctx context.Context, topic string) bool {
	if !s.collects() {
		return s.keyed
	}
	if _, known := s.census.compacted[topic]; !known {
		settings, err := s.backend.settingsOf(ctx, topic)
		if err != nil {
			return true
		}
		if s.census.compacted == nil {
			s.census.compacted = map[string]bool{}
		}
		s.census.compacted[topic] = settings.compacted()
	}
	return s.census.compacted[topic]
}

// count returns the waiting messages that it has seen, and the offsets that it has not
// read. Whatever the allowance it reads on to the first message, so that an empty store shows as such.
func (p *part) count(ctx context.Context, survey *progress.Survey, start, end int64, left *allowance) (seen, unseen int64) {
	l := p.claim.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	end = min(end, p.limit)
	survey.Next = min(max(survey.Next, start), end)
	seen, unseen = survey.Count(p.progress, start), p.progress.Pending(survey.Next, end)
	if unseen == 0 {
		return seen, 0
	}
	affordable := unseen <= left.offsets && survey.Gaps() <= surveyLimit
	if affordable {
		left.offsets -= unseen
	}
	for found := seen > 0; !found || affordable && time.Now().Before(left.until); {
		offset := p.progress.NextPending(survey.Next)
		if offset >= end {
			break
		}
		l.mu.Unlock()
		chunk, _ := p.chunkAt(ctx, offset) // what cannot be read now is estimated
		l.mu.Lock()
		if chunk == nil {
			break
		}
		found = p.survey(survey, chunk, offset, min(chunk.Next, end)) || found
	}
	return survey.Count(p.progress, start), p.progress.Pending(survey.Next, end)
}

// oldest is the time of the first waiting record that the survey has passed, or 0.
func (p *part) oldest(ctx context.Context, survey *progress.Survey, start int64) int64 {
	l := p.claim.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	if survey.FirstAt != 0 && survey.First >= start && p.progress.IsPending(survey.First) {
		return survey.FirstAt
	}
	if survey.FirstAt = 0; p.claim == p.claim.store.reader || survey.Count(p.progress, start) == 0 {
		return 0 // a reader has the message itself
	}
	for offset := p.progress.NextPending(max(start, survey.First)); offset < survey.Next; {
		l.mu.Unlock()
		chunk, _ := p.chunkAt(ctx, offset) // an age is not worth a failure
		l.mu.Lock()
		if chunk == nil {
			break
		}
		for _, r := range chunk.Since(offset) {
			if p.progress.IsPending(r.Offset) {
				survey.First, survey.FirstAt = r.Offset, max(r.Timestamp.UnixMilli(), 0)
				return survey.FirstAt
			}
		}
		offset = p.progress.NextPending(chunk.Next)
	}
	return 0
}

// survey notes the gaps in a chunk, and reports whether it has a waiting message.
func (p *part) survey(survey *progress.Survey, chunk *fetch.Chunk, offset, end int64) (found bool) {
	survey.Note(survey.Next, offset)
	for _, r := range chunk.Since(offset) {
		if r.Offset >= end {
			break
		}
		survey.Note(offset, r.Offset)
		offset, found = r.Offset+1, found || p.progress.IsPending(r.Offset)
	}
	survey.Note(offset, end)
	survey.Next = end
	return found
}
