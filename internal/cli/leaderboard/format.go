package leaderboard

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// How many significant digits people are shown.
const metricDigits, parameterDigits, allDigits = 6, 4, 15

func readable(value float64) string { return withDigits(value, metricDigits) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// withDigits does not round the whole part of a number of an everyday size.
func withDigits(value float64, digits int) string {
	if whole := len(strconv.FormatFloat(math.Abs(value), 'f', 0, 64)); whole <= allDigits {
		digits = max(digits, whole)
	}
	return strconv.FormatFloat(value, 'g', digits, 64)
}

// round gives the values of a range enough digits to tell a thousand of them apart, even if it is as narrow as 0.999 to 0.9999.
func round(texts []string, within v1beta1.FeasibleSpace) []string {
	low, _ := space.ParseNumber(within.Min)
	high, _ := space.ParseNumber(within.Max)
	digits := parameterDigits
	if high > low {
		digits += int(min(max(math.Log10(max(-low, high)/(high-low)), 0), allDigits-parameterDigits))
	}
	rounded := slices.Clone(texts)
	for i, text := range texts {
		if value, ok := space.ParseNumber(text); ok && len(withDigits(value, digits)) < len(text) {
			rounded[i] = withDigits(value, digits)
		}
	}
	return rounded
}

// shorten cuts texts down to a number of characters, or to more if two would otherwise look the same.
func shorten(texts []string, width int) []string {
	for ; ; width += width / 2 {
		for _, head := range []int{width - 1, width / 2, 0} {
			if cut, apart := elide(texts, head, width-1-head); apart {
				return cut
			}
		}
	}
}

// elide keeps the first head and last tail characters of each text. It reports whether different texts are still different.
func elide(texts []string, head, tail int) (cut []string, apart bool) {
	cut, origins := slices.Clone(texts), map[string]string{}
	for i, text := range texts {
		if runes := []rune(text); len(runes) > head+1+tail {
			cut[i] = string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
		}
		if origin, taken := origins[cut[i]]; taken && origin != text {
			return nil, false
		}
		origins[cut[i]] = text
	}
	return cut, true
}
