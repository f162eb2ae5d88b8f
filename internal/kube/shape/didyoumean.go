package shape

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestWord keeps the cost of a comparison from growing with the input. No known name is similar to a longer word.
const longestWord = 128

// DidYouMean suggests the candidate that is most similar to word. It returns "" if none is similar.
func DidYouMean(word string, candidates []string) string {
	if len(word) > longestWord {
		return ""
	}
	word = strings.ToLower(word)
	// A third of the letters may be wrong, and two in any word: a swap counts as two.
	limit := max(2, len(word)/3)
	nearest, least := "", limit+1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(word, lower)
		if min(len(word), len(lower)) >= 4 && (strings.Contains(word, lower) || strings.Contains(lower, word)) {
			distance = min(distance, limit)
		}
		if distance < least {
			nearest, least = candidate, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}
