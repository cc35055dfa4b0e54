//go:build integration && linux

package differential

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// absent is how a rule and a report write a header that is not there.
const absent = "-"

// judge compares what jmsgate and one broker showed, and notes the rules that it needed.
type judge struct {
	broker string
	common []*line // the rules of every conversation
	used   sync.Map
}

// compare returns the differences that no rule lists. Both conversations ran to
// their end, so the steps that they share saw the same commands and bodies.
func (j *judge) compare(c *conversation, side string, real, ours []sight) (unlisted []string) {
	onOneSide := func(s sight) bool { return s.step.side != "" }
	real, ours = slices.DeleteFunc(slices.Clone(real), onOneSide), slices.DeleteFunc(slices.Clone(ours), onOneSide)
	rules := slices.Concat(c.rules, j.common)
	for i, theirs := range real {
		names := maps.Clone(theirs.headers)
		maps.Copy(names, ours[i].headers)
		for _, name := range slices.Sorted(maps.Keys(names)) {
			want, got := valueOrAbsent(theirs.frame, name), valueOrAbsent(ours[i].frame, name)
			if want != got && !j.excuse(rules, side, name, want, got) {
				unlisted = append(unlisted, fmt.Sprintf("%s: %s %q: header %s %q %q", theirs.step.place, theirs.command, theirs.body, name, want, got))
			}
		}
	}
	return unlisted
}

func valueOrAbsent(f *frame, name string) string {
	if value, present := f.headers[name]; present {
		return value
	}
	return absent
}

func (j *judge) excuse(rules []*line, side string, nameAndValues ...string) bool {
	for _, rule := range rules {
		if rule.appliesTo(j.broker, side) && slices.EqualFunc(rule.words[1:], nameAndValues, fits) {
			j.used.Store(rule, true)
			return true
		}
	}
	return false
}

// fits lets a last * stand for any text.
func fits(pattern, value string) bool {
	start, open := strings.CutSuffix(pattern, "*")
	return pattern == value || open && value != absent && strings.HasPrefix(value, start)
}

// stale returns the rules whose difference has not occurred.
func (j *judge) stale(rules []*line) []*line {
	return slices.DeleteFunc(slices.Clone(rules), func(rule *line) bool {
		_, used := j.used.Load(rule)
		return used || !rule.concerns(j.broker)
	})
}
