//go:build live && peers

package live

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
)

var record = flag.Bool("record", false, "rewrite the recordings of the objects that the Spark operator and Katib leave")

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// stepsOf returns a function for each block of commands in a section of the manual. The pairs fill in the section's placeholders.
func stepsOf(t *testing.T, page, heading string, want int, pairs ...string) (steps []func()) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(moduleRoot, "docs", page))
	noError(t, err)
	usher, err := testenv.UsherProgram()
	noError(t, err)
	path := strings.Join([]string{filepath.Dir(usher), filepath.Dir(requireEnv(t, "USHER_HELM")), os.Getenv("PATH")}, ":")
	_, section, _ := strings.Cut(string(text), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, block := range shellBlock.FindAllStringSubmatch(section, -1) {
		commands := strings.NewReplacer(pairs...).Replace(block[1])
		steps = append(steps, func() {
			t.Helper()
			start := time.Now()
			output, err := runCommand(t.Context(), "env", "PATH="+path, "bash", "-euo", "pipefail", "-c", "exec 2>&1\n"+commands)
			noError(t, err)
			t.Logf("%s took %s:\n%s", commands, time.Since(start).Round(time.Second), output)
		})
	}
	if len(steps) != want {
		t.Fatalf("%s has %d blocks of commands under %q, and the test knows %d", page, len(steps), heading, want)
	}
	return steps
}

// recordObjects saves a namespace's objects for testenv.Restore, if the flag -record is set.
func recordObjects(t *testing.T, file, namespace, kinds string) {
	t.Helper()
	if !*record {
		return
	}
	var lines []byte
	for _, object := range snapshot(t, namespace, kinds) {
		line, err := object.MarshalJSON()
		noError(t, err)
		lines = append(lines, line...)
	}
	noError(t, os.MkdirAll(filepath.Join(moduleRoot, filepath.Dir(file)), 0o755))
	noError(t, os.WriteFile(filepath.Join(moduleRoot, file), lines, 0o644))
}

// dryRun returns an object's spec as the API server would store it, its warnings, and its denial.
func dryRun(t *testing.T, object client.Object) (spec, warnings string, denial error) {
	t.Helper()
	config, heard := rest.CopyConfig(restConfig), &testenv.Warnings{}
	config.WarningHandler, config.WarningHandlerWithContext = nil, heard
	warned, err := client.New(config, client.Options{Scheme: kube.Scheme()})
	noError(t, err)
	object = object.DeepCopyObject().(client.Object)
	denial = warned.Create(t.Context(), object, client.DryRunAll)
	text, err := json.Marshal(object)
	noError(t, err)
	return gjson.GetBytes(text, "spec").Raw, heard.Take(), denial
}

// checkBeside installs Usher beside a peer in each mode that allows it, and has the peer do work there.
// The peer admits both valid and flawed, and Usher denies flawed for the given field.
func checkBeside(t *testing.T, component string, valid, flawed client.Object, field string, work func(mode string)) {
	t.Helper()
	var alone string
	eventually(t, "the peer admits objects", func(context.Context) (err error) {
		alone, _, err = dryRun(t, valid)
		return err
	})
	for _, mode := range []string{"audit", "admission"} {
		installUsher(t, values{"spark.mode": "off", "experiments.mode": "off", component + ".mode": mode})
		spec, _, err := dryRun(t, valid)
		_, warnings, denial := dryRun(t, flawed)
		switch noError(t, err); {
		case mode == "audit" && (spec != alone || denial != nil || !strings.Contains(warnings, field)):
			t.Errorf("in audit mode, got %s, the warnings %q and the denial %v; want %s and a warning about %s", spec, warnings, denial, alone, field)
		case mode == "admission" && !strings.Contains(fmt.Sprint(denial), field):
			t.Errorf("in admission mode, got the denial %v, want one of %s", denial, field)
		}
		work(mode)
	}
}

// readProgram returns the program whose path is in a variable.
func readProgram(t testing.TB, variable string) []byte {
	t.Helper()
	program, err := os.ReadFile(requireEnv(t, variable))
	noError(t, err)
	return program
}
