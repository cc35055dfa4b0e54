package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func parseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, errors.New("expected true or false")
}

func parseNonEmpty(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", errors.New("it must not be empty")
	}
	return text, nil
}

// countUpTo parses a whole number of at least 1. It is decimal even after a leading zero.
func countUpTo(most int) parser[int] {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(strings.ReplaceAll(strings.TrimSpace(text), "_", ""))
		if err != nil || n < 1 || n > most {
			return 0, fmt.Errorf("expected a whole number from 1 to %d", most)
		}
		return n, nil
	}
}

func parseFactor(text string) (float64, error) {
	factor, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(factor) || math.IsInf(factor, 0) || factor < 1 {
		return 0, errors.New("expected a number of at least 1, such as 1.5; 1 keeps the delay the same")
	}
	return factor, nil
}

// wholeDays leads a duration such as 7d or 1d12h.
var wholeDays = regexp.MustCompile(`^\d{1,5}d`)

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(wholeDays.ReplaceAllStringFunc(strings.ReplaceAll(text, " ", ""), func(days string) string {
		count, _ := strconv.Atoi(strings.TrimSuffix(days, "d")) // the pattern has checked it
		return strconv.Itoa(24*count) + "h"
	}))
	switch {
	case err != nil:
		return 0, errors.New("expected a duration with a unit (ms, s, m, h or d), such as 500ms or 1m30s")
	case d < 0:
		return 0, errors.New("a duration must not be negative; 0 is no wait")
	case d > 0 && d < time.Millisecond:
		return 0, errors.New("times are kept in milliseconds; use 0, or at least 1ms")
	}
	return d, nil
}
