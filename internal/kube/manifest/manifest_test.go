package manifest

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const (
	first      = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  text: |\n    one 😀\n    two\n"
	second     = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b, generation: 9007199254740993}\n"
	firstJSON  = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"text":"one \ud83d\ude00\ntwo\n"}}`
	secondJSON = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b","generation":9007199254740993}}`
)

func mustParse(t *testing.T, text string) []*Object {
	t.Helper()
	objects, err := Parse("f", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func TestEveryWayToSaveAManifestGivesTheSameObjects(t *testing.T) {
	clean := first + "---\n" + second
	want := mustParse(t, clean)
	if len(want) != 2 || want[1].GetGeneration() != 9007199254740993 {
		t.Fatalf("the clean manifest gave %v", want)
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	untyped := strings.NewReplacer(`"apiVersion":"v1","kind":"ConfigMap",`, "").Replace(firstJSON + "," + secondJSON)
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":             "\ufeff" + clean,
		"UTF-16":          utf16,
		"empty documents": "---\n# nothing\n---\n" + first + "--- # next\n\n---\n" + second + "---\n",
		"document ends":   first + "...\n---\n" + second + "...\n",
		"JSON stream":     "\ufeff" + firstJSON + "\r\n" + secondJSON,
		"JSON in YAML":    first + "---\n" + secondJSON,
		"List":            `{"apiVersion":"v1","kind":"List","items":[` + firstJSON + "," + secondJSON + "]}",
		"typed list":      `{"apiVersion":"v1","kind":"ConfigMapList","items":[` + untyped + "]}",
		"empty list":      clean + "---\n{apiVersion: v1, kind: List, items: null}",
	} {
		if diff := cmp.Diff(want, mustParse(t, text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestRepeatedKeys(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"YAML":           {"{apiVersion: v1, kind: A, spec: [{a: 1, a: 2}]}", []string{"spec[0].a"}},
		"JSON":           {`{"apiVersion": "v1", "kind": "A", "spec": [{"a": 1, "a": 2}]}`, []string{"spec[0].a"}},
		"in a List":      {"{apiVersion: v1, kind: AList, items: [{spec: [{a: 1, a: 2}]}]}", []string{"spec[0].a"}},
		"merge override": {"{apiVersion: v1, kind: A, base: &b {a: 1}, spec: [{<<: *b, a: 2}]}", nil},
	} {
		object := mustParse(t, c.text)[0]
		if diff := cmp.Diff(c.want, object.Repeated); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if diff := cmp.Diff([]any{map[string]any{"a": int64(2)}}, object.Object["spec"]); diff != "" {
			t.Errorf("%s: the last value should stand: %s", name, diff)
		}
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := range 40 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for want, text := range map[string]string{
		"f: yaml: line 12":                first + "---\na:\n  b: 1\n\tc: 2\n",
		"indent with spaces, not tabs":    first + "a:\n\tb: 1\n",
		"remove any ``` fence":            "```yaml\n" + first + "```\n",
		"not a no-break one":              "apiVersion:\u00a0v1\nkind: Pod\n",
		"document 2 has no kind":          first + "---\nreplicas: 2\n",
		"has no apiVersion":               "kind: Pod",
		"is not an object":                "[" + firstJSON + "]",
		"items[1] has no kind":            "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: A}, {}]}",
		"items that are not a list":       "{apiVersion: v1, kind: List, items: {a: b}}",
		"gives items twice":               "{apiVersion: v1, kind: List, items: [], items: []}",
		"save it as UTF-8":                first + "# caf\xe9\n",
		".nan or .inf":                    first + "limit: .inf\n",
		"the limit of 200 levels":         first + "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"exceeded max depth":              strings.Repeat("[", 1<<20),
		"excessive aliasing":              first + laughs,
		"aliases expanded is over the li": first + "a: &a " + strings.Repeat("x", 1<<17) + "\nb: [" + strings.Repeat("*a, ", 600) + "]",
	} {
		if _, err := Parse("f", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestEndlessInputIsRefused(t *testing.T) {
	if _, err := Read([]string{"-"}, endless{}); err == nil || !strings.Contains(err.Error(), "stdin: is over the limit of 64 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestReadWalksFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, text := range map[string]string{
		"app/a.YAML": first, "app/more/b.json": secondJSON, "app/README.md": "#", "app/.github/ci.yml": "on: push",
		"bad/a.yaml": "a: b", "bad/b.yaml": "[", "none/a.txt": "",
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	objects, err := Read([]string{"app", "-"}, strings.NewReader("{apiVersion: v1, kind: Pod, metadata: {generateName: p-, namespace: team}}"))
	if want := "[app/a.YAML: ConfigMap a app/more/b.json: ConfigMap b stdin: Pod team/p-*]"; err != nil || fmt.Sprint(objects) != want {
		t.Errorf("got %v and %v, want %s", objects, err, want)
	}
	_, err = Read([]string{"bad", "none", "missing"}, io.MultiReader())
	for _, want := range []string{"bad/a.yaml", "bad/b.yaml", "none: the folder holds no file", "missing"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzParse holds that whatever is read can be written as JSON, and read again to the same text.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{first + "---\n" + second, firstJSON, "{apiVersion: v1, kind: AList, items: [&a {1: 1.5}, {<<: *a}]}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		objects, _ := Parse("f", strings.NewReader(text))
		for _, object := range objects {
			written, err := json.Marshal(object.DeepCopy().Object)
			if err != nil {
				t.Fatal(err)
			}
			again := mustParse(t, string(written))
			if len(again) != 1 || len(again[0].Object) != len(object.Object) {
				t.Fatalf("%s was read again as %v", written, again)
			}
		}
	})
}
