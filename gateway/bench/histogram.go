package bench

import (
	"math"
	"math/bits"
	"time"
)

// Each power of two is cut into 64 buckets, whose middles are within 1% of all
// that they hold. 2^42 ns is over an hour.
const (
	bucketBits  = 6
	longestBits = 42
)

// histogram counts durations in constant memory.
type histogram struct {
	counts  [(longestBits - bucketBits + 1) << bucketBits]int64
	total   int64
	longest time.Duration
}

func (h *histogram) add(d time.Duration) {
	value := uint64(min(max(d, 0), 1<<longestBits-1))
	shift := max(bits.Len64(value)-bucketBits-1, 0)
	h.counts[shift<<bucketBits+int(value>>shift)]++
	h.total++
	h.longest = max(h.longest, d)
}

func (h *histogram) merge(other *histogram) {
	for i := range other.counts {
		h.counts[i] += other.counts[i]
	}
	h.total += other.total
	h.longest = max(h.longest, other.longest)
}

// quantile returns the duration that the given share of all do not exceed.
func (h *histogram) quantile(share float64) time.Duration {
	rank := int64(math.Ceil(share * float64(h.total)))
	for i := range h.counts {
		if rank -= h.counts[i]; rank <= 0 {
			shift := max(i>>bucketBits-1, 0)
			lowest := time.Duration(i-shift<<bucketBits) << shift
			return min(lowest+(1<<shift)/2, h.longest)
		}
	}
	return h.longest
}
