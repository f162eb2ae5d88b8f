package collector

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestFilterLimits(t *testing.T) {
	for name, tc := range map[string]struct {
		filter string
		copies int
		want   string
	}{
		"ordinary":          {`(?i)([\pL_]+) (?:is|was) ([+-]?\d{1,9}(\.\d+)?([Ee][+-]?\d+)?)`, maxFilters, ""},
		"other scripts":     {`(?i)([а-я]+|[\x{3b1}-\x{3c9}]+): (\S+)`, maxFilters, ""},
		"a wide range":      {`([一-龥]+)=(\S+)`, maxFilters, ""},
		"one long repeat":   {`^(\pL{1,900})=(\d)$`, 1, ""},
		"too many":          {`(a)(b)`, maxFilters + 1, "Too many"},
		"too long":          {"(a)(b)" + strings.Repeat("c", maxFilterBytes), 1, "Too long"},
		"many groups":       {strings.Repeat("(a)", maxFilterGroups+1), 1, "groups"},
		"long repeats":      {`(a{900}b{900}c{900})=(\d)`, 1, "counted repeats"},
		"repeats together":  {`(a{900})=(\d)`, 3, "counted repeats"},
		"Unicode classes":   {`(\pL\pN\pM)(b)`, maxFilters, "Unicode classes"},
		"wide with no case": {`(?i)([B-\x{1e942}])(b)`, 5, "ignore case"},
	} {
		_, errs := compileFilters(slices.Repeat([]string{tc.filter}, tc.copies), field.NewPath("metricsFormat"))
		if (len(errs) == 0) != (tc.want == "") || len(errs) > 0 && !strings.Contains(errs[0].Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", name, errs, tc.want)
		}
	}
}

// FuzzFilter shows that the search which can be stopped finds the same values as the library's own.
func FuzzFilter(f *testing.F) {
	f.Add(`(\w+): (\S+)`, "a: 1 é: 2 b: 3é c: 4")
	f.Add(`^(a)(\d)|\b(b)(\d)`, "a1a2b3 b4")
	f.Add(`(?i)(é)(\d*)\Q)`, "É1)é2)\xff")
	f.Add(`(a*)(\d*)`, "é1a2ba3")
	f.Fuzz(func(t *testing.T, expr, line string) {
		filters, errs := compileFilters([]string{expr}, nil)
		if len(errs) > 0 {
			return
		}
		groups := func(matches [][]int) (found [][]int) {
			for _, at := range matches {
				if at[5] > at[4] {
					found = append(found, at[2:])
				}
			}
			return found
		}
		slow := filters[0]
		slow.instructions = quickSteps + 1
		var got [][]int
		if slow.search(t.Context(), []byte(line), func(at []int) { got = append(got, at) }) != nil {
			return
		}
		if diff := cmp.Diff(groups(slow.first.FindAllStringSubmatchIndex(line, -1)), groups(got), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s in %q (-want +got):\n%s", expr, line, diff)
		}
	})
}
