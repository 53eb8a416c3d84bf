package sqlerr

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest adds a hint that names the candidate which name most likely misspells, if there is one.
func (e *Error) Suggest(name string, candidates []string) *Error {
	nearest, least := "", min(3, len(name)/2)+1
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
			nearest, least = candidate, d
		}
	}
	if nearest == "" {
		return e
	}
	return e.WithHint("Did you mean %q?", nearest)
}
