package config

import (
	"fmt"
	"strings"

	"jmsgate/semantics/spelling"
)

// suggest names the choice that a wrong word was probably meant to be, or else all of them.
func suggest(word string, choices []string) string {
	if closest, found := spelling.Closest(word, choices); found {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	return "use one of: " + strings.Join(choices, ", ")
}
