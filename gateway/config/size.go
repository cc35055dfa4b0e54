package config

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	kib = 1 << 10
	mib = 1 << 20
	gib = 1 << 30
)

var (
	sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) *([a-z]+)$`)
	sizeUnits   = map[string]float64{"b": 1, "kib": kib, "mib": mib, "gib": gib, "kb": 1e3, "mb": 1e6, "gb": 1e9}

	errNotASize = errors.New("expected a size with a unit (B, KiB, MiB, GiB, kB, MB or GB), such as 64MiB")
)

// sizeBetween parses a size into bytes.
func sizeBetween(least, most int64) parser[int64] {
	return func(text string) (int64, error) {
		parts := sizePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
		if parts == nil {
			return 0, errNotASize
		}
		number, err := strconv.ParseFloat(parts[1], 64)
		unit, known := sizeUnits[parts[2]]
		if err != nil || !known {
			return 0, errNotASize
		}
		size := number * unit
		if size < float64(least) || size > float64(most) {
			return 0, fmt.Errorf("expected a size from %s to %s", FormatSize(least), FormatSize(most))
		}
		return int64(size), nil
	}
}

// FormatSize writes a number of bytes exactly, as a config file would have it.
func FormatSize(size int64) string {
	for _, unit := range []string{"GiB", "GB", "MiB", "MB", "KiB", "kB"} {
		if bytes := int64(sizeUnits[strings.ToLower(unit)]); size >= bytes && size%bytes == 0 {
			return fmt.Sprintf("%d%s", size/bytes, unit)
		}
	}
	return fmt.Sprintf("%dB", size)
}
