package eventnote

import (
	"strings"
	"testing"
)

func TestTruncate(t *testing.T) {
	fits := strings.Repeat("a", 1000)
	for text, want := range map[string]string{fits: fits, fits + "b": fits + "...", fits[1:] + "é": fits[1:] + "...", "a\xffb": "ab"} {
		if got := Truncate(text); got != want {
			t.Errorf("for %d bytes got %q, want %q", len(text), got, want)
		}
	}
}
