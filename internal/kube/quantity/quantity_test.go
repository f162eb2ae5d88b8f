package quantity

import (
	"errors"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"500m": "500m", "\u00a02Gi\u00a0": "2Gi", "1Ei": "1Ei", "1E": "1E", "1e3": "1e3", "1e102": "1e102", "1e-999": "1e-9",
	} {
		if got, err := Parse(text); err != nil || got.String() != want {
			t.Errorf("%q is %s, %v; want %s", text, &got, err, want)
		}
	}
	for _, text := range []string{"1e1000", "1E-1000", "\u00a01e-999999999", "\u20031e+999999999\n", "0." + strings.Repeat("0", 62)} {
		if _, err := Parse(text); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%q gives %v, want ErrTooLarge", text, err)
		}
	}
}
