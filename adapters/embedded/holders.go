package embedded

import (
	"errors"

	"jmsgate/semantics"
)

// holders is the record of a body that is stored apart.
type holders struct {
	count uint64
	extent
}

func (h holders) appendTo(dst []byte) []byte {
	if dst = appendNumbers(dst, h.count, h.size, h.segment); h.segment != 0 {
		dst = appendNumbers(dst, h.offset, h.checksum)
	}
	return dst
}

func parseHolders(value []byte) (holders, error) {
	p := parser{rest: value}
	h := holders{p.number(), extent{size: p.number(), segment: p.number()}}
	if h.segment != 0 {
		h.offset, h.checksum = p.number(), p.number()
	}
	if max(h.size, h.offset) > maxMessageSize {
		return holders{}, errDamaged
	}
	return h, p.finish()
}

// readHolders gives a count of 0 for a body that is gone.
func (db *database) readHolders(id uint64) (holders, error) {
	value, err := db.get(kindHolders.key(id, 0))
	if errors.Is(err, semantics.ErrGone) {
		return holders{}, nil
	}
	if err != nil {
		return holders{}, err
	}
	return parseHolders(value)
}
