package trialspec

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/json"
)

// commandFor returns the words with which a Job's primary container is run.
func commandFor(words []string, value string) ([]string, error) {
	runSpec, err := render(jobWith(fmt.Sprintf("command: %s, env: [{name: OWN, value: %%v}]", must(json.Marshal(words)))), value)
	if err != nil {
		return nil, err
	}
	main := podOf(must(Job(trialFor(runSpec), ""))).Spec.Containers[0]
	return slices.Concat(main.Command, main.Args), nil
}

func TestWordsThatNeedAShell(t *testing.T) {
	for _, words := range [][]string{
		{"python train.py --lr=0.1"},
		{"python", "train.py", "--lr 0.1"},
		{"python", "train.py", `--config="a"`},
		{"python", "train.py", `'{"lr": 1}'`},
		{"python", "train.py", "--out=$HOME/a"},
		{"python", "train.py", "$(date)"},
		{"python", "train.py", "data/*.csv"},
		{"python", "train.py", ">", "/out/log"},
		{"python", "train.py", "2>&1", "|", "tee", "log"},
		{"prepare", "&&", "train"},
		{"prepare;", "train"},
		{"SEED=1", "train"},
		{"python", "-c", `"print(1)"`},
	} {
		if diff := cmp.Diff([]string{"sh", "-c", strings.Join(words, " ")}, must(commandFor(words, "1"))); diff != "" {
			t.Errorf("%q:\n%s", words, diff)
		}
	}
	if diff := cmp.Diff([]string{"bash", "-c", "train --lr 1"}, must(commandFor([]string{"bash", "-c", "train", "--lr", "%v"}, "1"))); diff != "" {
		t.Errorf("a script in several words:\n%s", diff)
	}
}

func TestWordsThatRunAsWritten(t *testing.T) {
	for _, words := range [][]string{
		{"python", "train.py", "--lr=0.1", "-mca", "btl", "^openib"},
		{"train", "https://example.com/a?b=1&c=2"},
		{"train", "--own=$(OWN)"},
		{"train", `{"lr": 1}`},
		{"train", "it's"},
		{"python3", "-u", "-c", "import a; a.b('c')"},
		{"sh", "-c", "a | b"},
		{"/bin/bash", "-eo", "pipefail", "-c", "a | b"},
		{"sh", "-c", `train "$1"`, "sh", "a b"},
	} {
		if diff := cmp.Diff(words, must(commandFor(words, "1"))); diff != "" {
			t.Errorf("%q:\n%s", words, diff)
		}
	}
}

// A real shell shows that each value is either refused or reaches the program unchanged.
func TestAdmittedValuesPassThroughAShell(t *testing.T) {
	values := []string{"1e-05", "-3", "a,b", "a=b", "a/b:c@d%e+f^g!", "ünï"}
	plain := len(values)
	for _, c := range " \t\n\r\"#$&'()*;<>?[\\]`{|}~" {
		values = append(values, string(c), "a"+string(c)+"b")
	}
	for n, words := range [][]string{
		{"printf", "'%s'", "%v"},
		{"printf", "'%s'", `"%v"`},
		{"printf '%s' '%v'"},
		{"sh", "-c", "# it's\nprintf %s %v"},
		{"sh", "-c", "tr -d '\\n' << END\n%v\nEND"},
	} {
		for i, value := range values {
			command, err := commandFor(words, value)
			if err != nil {
				if i < plain || !strings.Contains(err.Error(), ErrShellValue.Error()) {
					t.Errorf("%q with %q: %v", words, value, err)
				}
				continue
			}
			if n == 0 {
				// An unquoted word of its own is split.
				value = strings.Join(strings.Fields(value), "")
			}
			if got, err := exec.CommandContext(t.Context(), command[0], command[1:]...).Output(); err != nil || string(got) != value {
				t.Errorf("%q printed %q (%v), want %q", command, got, err, value)
			}
		}
	}
}

func TestAValueIsSplitAsKatibsShellWould(t *testing.T) {
	for _, test := range []struct {
		words []string
		value string
		want  []string
	}{
		{[]string{"train", "%v"}, "--opt adam  -v", []string{"train", "--opt", "adam", "-v"}},
		{[]string{"train", "%v", "last"}, "", []string{"train", "last"}},
		{[]string{"train", "--sizes=%v"}, "1 2", []string{"train", "--sizes=1", "2"}},
		{[]string{"train", "%v"}, `{"lr": 1}`, []string{"train", `{"lr": 1}`}},
		{[]string{"train", "%v"}, "a; b", []string{"train", "a; b"}},
		{[]string{"sh", "-c", `train "$1"`, "sh", "%v"}, "a b", []string{"sh", "-c", `train "$1"`, "sh", "a b"}},
		{[]string{"train", "%v", ">", "log"}, "--opt adam", []string{"sh", "-c", "train --opt adam > log"}},
	} {
		got, err := commandFor(test.words, test.value)
		if diff := cmp.Diff(test.want, got); diff != "" || err != nil {
			t.Errorf("%q with %q: %v\n%s", test.words, test.value, err, diff)
		}
	}
}
