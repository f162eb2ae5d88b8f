package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	const root = "../.."
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("%s is stale: run make generate (-want +got):\n%s", name, diff)
		}
	}
}

func TestParse(t *testing.T) {
	got, err := parse([]byte("group:\n  # How many.\n  # @schema {minimum: 1}\n  count: 2\n# Free form.\nlimits:\n  cpu: 1\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := []value{
		{name: "group", children: []value{
			{name: "count", meaning: "How many.", defaultText: "2", schema: schema{"type": "integer", "minimum": 1, "description": "How many."}},
		}},
		{name: "limits", meaning: "Free form.", defaultText: "{cpu: 1}", schema: schema{"type": "object", "description": "Free form."}},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(value{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestParseRefuses(t *testing.T) {
	for source, want := range map[string]string{
		"group:\n  count: 2\n":             "line 2: count: say what it means",
		"# Why.\n# @schema [1\ncount: 2\n": "line 3: count: its @schema",
		"- 1\n":                            "not one mapping",
	} {
		if _, err := parse([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("parse(%q) = %v, want %q", source, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("group:\n  # How many.\n  # @schema {minimum: 1}\n  count: 2\n")
	f.Add("# Why.\n# @schema null\na: [1]\n")
	f.Fuzz(func(t *testing.T, source string) {
		values, err := parse([]byte(source))
		if err != nil {
			return
		}
		for _, v := range values {
			if v.children == nil && v.meaning == "" {
				t.Errorf("%q has no meaning", v.name)
			}
		}
	})
}
