package config

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// os.Expand will not do: it also takes $NAME, which a selector may hold.
var envReference = regexp.MustCompile(`\$\{[A-Za-z_][A-Za-z0-9_]*\}`)

// expandEnv replaces each ${NAME}. What a variable holds is not expanded again.
func expandEnv(text string) (string, error) {
	var unset []string
	expanded := envReference.ReplaceAllStringFunc(text, func(reference string) string {
		name := strings.Trim(reference, "${}")
		content, ok := os.LookupEnv(name)
		if !ok {
			unset = append(unset, name)
		}
		return content
	})
	if len(unset) > 0 {
		return "", fmt.Errorf("the environment has no %s; set it, or write the value here", strings.Join(unset, " or "))
	}
	return expanded, nil
}
