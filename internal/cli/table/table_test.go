package table

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTextAlignsAndEscapes(t *testing.T) {
	var out strings.Builder
	if err := Text(&out, [][]string{{"NAME", "VALUE"}, {"a\tb", "\x1b[2J"}, {"größe", "x\ny\u202e"}}); err != nil {
		t.Fatal(err)
	}
	want := `NAME   VALUE
a\tb   \x1b[2J
größe  x\ny\u202e
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1":        "'=1+1",
		"@SUM(A1)":    "'@SUM(A1)",
		"-2+3":        "'-2+3",
		"--fast":      "'--fast",
		"\t =1":       "'\t =1",
		"＝1":          "'＝1",
		"-0.5":        "-0.5",
		"+1e-3":       "+1e-3",
		"a=b":         "a=b",
		"a,\"b\"\n=c": "a,\"b\"\n=c",
	} {
		var out strings.Builder
		if err := CSV(&out, [][]string{{cell, "next"}}); err != nil {
			t.Fatal(err)
		}
		got, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([][]string{{want, "next"}}, got); diff != "" {
			t.Errorf("%q: %s", cell, diff)
		}
	}
}
