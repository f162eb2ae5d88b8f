package sparksubmit

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSizesAreReadAsSparkReadsThem(t *testing.T) {
	for text, want := range map[string]int64{
		"512m": 512 << 20, "2G": 2 << 30, "1gb": 1 << 30, "\t3T\n": 3 << 40, "1024": 1 << 30, "2048KB": 2 << 20, "7b": 7, "0": 0, "1p": 1 << 50,
	} {
		if got, err := parseSize(text, mebibyte); err != nil || got != want {
			t.Errorf("parseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for text, fix := range map[string]string{
		"2Gi": "such as 2g", "1.5g": "such as 1536m", "512MiB": "such as 512m", "4 g": "such as 4g", "lots": "512m or 2g", "": "512m or 2g",
		"-1g": "512m or 2g", "+1g": "512m or 2g", "1_0m": "512m or 2g", "1bb": "512m or 2g", "2p": "at most", "99999999999999999999999": "at most",
	} {
		if _, err := parseSize(text, mebibyte); err == nil || !strings.Contains(err.Error(), fix) {
			t.Errorf("parseSize(%q) fails with %v, want it to say %q", text, err, fix)
		}
	}
}

func TestAMemoryLimitTakesBothNotations(t *testing.T) {
	for text, want := range map[string]string{"4g": "4Gi", "4Gi": "4Gi", "512m": "512Mi", "1.5GB": "1536Mi", "600Mi": "600Mi", "1e999999999": "", "much": ""} {
		got, err := parseMemoryLimit(text)
		if (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("parseMemoryLimit(%q) = %s, %v; want %q", text, &got, err, want)
		}
	}
}

func FuzzParseSize(f *testing.F) {
	for _, seed := range []string{"512m", "2Gi", "1.5g", "1024", "9223372036854775807k", "1e-99"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if limit, err := parseMemoryLimit(text); err == nil && limit.Sign() < 0 {
			t.Errorf("the limit %q is negative", text)
		}
		size, err := parseSize(text, mebibyte)
		if err != nil {
			fix, _, _ := strings.Cut(suggestSize(strings.ToLower(text)), " ")
			if _, err := parseSize(fix, mebibyte); err != nil {
				t.Errorf("the fix %q for %q is no size", fix, text)
			}
			return
		}
		if again, err := parseSize(fmt.Sprintf("%db", size), mebibyte); err != nil || again != size || size < 0 {
			t.Errorf("%q is %d bytes, which read as %d, %v", text, size, again, err)
		}
	})
}

func TestPropertiesAreReadAsJavaReadsThem(t *testing.T) {
	got, err := ParseProperties("# note \\\n! note\r\n\n  a b c\nd\t=  e\nf:g=h\rlong one, \\\n   two\nbare\ni\\ j\\=k \\u00e9\\ud83d\\ude42\\t\\q\npath C:\\\\\na last\nend \\")
	want := map[string]string{"a": "last", "d": "e", "f": "g=h", "long": "one, two", "bare": "", "i j=k": "é🙂\tq", "path": `C:\`, "end": ""}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
	if _, err := ParseProperties("a=b\ndir=C:\\users"); err == nil || !strings.HasPrefix(err.Error(), "line 2") {
		t.Errorf("a broken escape fails with %v, want its line", err)
	}
}

func FuzzProperties(f *testing.F) {
	f.Add("spark.a b", " one\nspark.injected=two\\")
	f.Add("#", `\u00e9 \ud83d`)
	f.Fuzz(func(t *testing.T, key, value string) {
		// Any text may fail to parse, but not panic.
		_, _ = ParseProperties(key + value)
		if !utf8.ValidString(key) || !utf8.ValidString(value) {
			return
		}
		want := map[string]string{key: value, key + "2": value}
		if got, err := ParseProperties(FormatProperties(want)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q came back as %q, %v", want, got, err)
		}
	})
}
