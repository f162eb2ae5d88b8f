package trialspec

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestQuotingOfAPlaceholder(t *testing.T) {
	for script, want := range map[string]quoting{
		`a %v`:                                   unquoted,
		`a "x%v"`:                                doubleQuoted,
		`a '%v'`:                                 quoted,
		`a "${X:-%v}"`:                           doubleQuoted,
		`a "$(b %v)"`:                            unquoted,
		"a \"`b %v`\"":                           unquoted,
		`a "$((%v))"`:                            unquoted,
		`a "$(b "%v")"`:                          doubleQuoted,
		"a\n# %v":                                quoted,
		"a <<END\n%v\nEND":                       quoted,
		"a <<END\n$(b %v)\nEND":                  unquoted,
		"a <<'END'\n$(b %v)\nEND":                quoted,
		"a <<END\n%v\n  END":                     quoted,
		"a <<< b\nc %v":                          unquoted,
		"a b\r#%v":                               unquoted,
		`a "VALUE_0_" %v`:                        unquoted,
		`a $'\' %v '\'`:                          unquoted,
		`a $'it\'s' "%v"`:                        doubleQuoted,
		`((a); b "%v")`:                          doubleQuoted,
		`a ${(U)X} "%v"`:                         doubleQuoted,
		`| a "%v"`:                               doubleQuoted,
		"a \"%v\"\nb\nc 'is not closed":          doubleQuoted,
		`a "%v`:                                  unquoted,
		strings.Repeat("a && ", 5000) + `b "%v"`: doubleQuoted,
		strings.Repeat("$(", 30) + `b "%v"` + strings.Repeat(")", 30): doubleQuoted,
	} {
		if got := lex(strings.ReplaceAll(script, "%v", valueMark)).quotings; !slices.Equal(got, []quoting{want}) {
			t.Errorf("%.80q: got %v, want %v", script, got, want)
		}
	}
}

func TestMalformedScripts(t *testing.T) {
	for script, want := range map[string]bool{
		`it's`: true, `f(1)`: true, `shape=(1,2)`: true, `a --only=+(b)`: true, `a <(b)`: true,
		`a ${X:0:3} &> log`: false, `a $(b <(c))`: false, `a ${b.c}`: false, `done "a b"`: false, "a <<END\nb": false,
	} {
		if got := lex(script).malformed; got != want {
			t.Errorf("%q: got %v, want %v", script, got, want)
		}
	}
}

func TestLiteralWords(t *testing.T) {
	for script, want := range map[string][]string{
		`if a=1 'b c' "d\"\e" f\ \* {g,h} ""`: {"if", "a=1", "b c", `d"\e`, "f *", "{g,h}", ""},
		`a "$B"`:                              nil, `a *`: nil, `~/a`: nil, `a > b`: nil, `a &`: nil, `a; b`: nil, `a | b`: nil, `a # b`: nil, `a 'b`: nil,
	} {
		if got := literalWords(script); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", script, got, want)
		}
	}
}

func TestDeepNestingIsNotParsedToTheEnd(t *testing.T) {
	for _, opening := range []string{"$(", "(", "$((", `"$(`, "${a:-", "{ ", "if "} {
		script := strings.Repeat(opening, 500_000/len(opening)) + `"` + valueMark + `"`
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := lex(script)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; !got.malformed || got.quotings[0] != unquoted || allocated > 8<<20 {
			t.Errorf("%q: got %+v after allocating %d MiB", opening, got, allocated>>20)
		}
	}
}

func FuzzLex(f *testing.F) {
	f.Add("a <<E; b '\x00' # c\n$(d \"\x00\")\nE\nif [[ $'e' ]]; then f=(\x00); fi")
	f.Fuzz(func(t *testing.T, script string) {
		literalWords(script)
		if got, want := len(lex(script).quotings), strings.Count(script, valueMark); got != want {
			t.Errorf("%q has %d placeholders, want %d", script, got, want)
		}
	})
}
