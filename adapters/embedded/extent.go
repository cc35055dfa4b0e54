package embedded

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"
)

const segmentPrefix = "BODIES-"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// extent says where a body is. Segments are numbered from 1; 0 means in Pebble.
type extent struct{ size, segment, offset, checksum uint64 }

func extendChecksum(sum uint64, more []byte) uint64 {
	return uint64(crc32.Update(uint32(sum), castagnoli, more))
}

func (db *database) segmentPath(number uint64) string {
	return db.fs.PathJoin(db.dir, segmentPrefix+strconv.FormatUint(number, 10))
}

func parseSegmentName(name string) (number uint64, ok bool) {
	digits, ok := strings.CutPrefix(name, segmentPrefix)
	number, err := strconv.ParseUint(digits, 10, 64)
	return number, ok && err == nil
}

func (db *database) readExtent(at extent) ([]byte, error) {
	path := db.segmentPath(at.segment)
	file, err := db.fs.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	body := make([]byte, at.size)
	n, err := file.ReadAt(body, int64(at.offset))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if n < len(body) || extendChecksum(0, body) != at.checksum {
		return nil, fmt.Errorf("%w: the body at offset %d of %s fails its checksum", errDamaged, at.offset, path)
	}
	return body, nil
}
