package imagearch

import (
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestGlobsAgreeWithPathMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		glob := rapid.StringMatching(`[ab*.]{0,6}`).Draw(t, "glob")
		for _, host := range rapid.SliceOfN(rapid.StringMatching(`[ab.]{0,6}`), 50, 50).Draw(t, "hosts") {
			want := must(path.Match(strings.ReplaceAll(glob, ".", "/"), strings.ReplaceAll(host, ".", "/")))
			if got := hostMatches(glob, host); got != want {
				t.Fatalf("%q matches %q: %t, want %t", glob, host, got, want)
			}
		}
	})
}
