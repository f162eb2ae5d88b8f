package mutate_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/usher/usher/pkg/mutate"
)

// Go lets no other module import an internal package, so this fails if the examples come to need one.
func TestExamplesRunInAnotherModule(t *testing.T) {
	const module = "github.com/usher/usher"
	root, err := filepath.Abs("../..")
	check(err)
	dir := t.TempDir()
	for _, file := range []string{"../../go.mod", "../../go.sum", "example_test.go"} {
		content, err := os.ReadFile(file)
		check(err)
		check(os.WriteFile(filepath.Join(dir, filepath.Base(file)), content, 0o600))
	}
	for _, args := range [][]string{
		{"mod", "edit", "-module=example.com/caller", "-require=" + module + "@v0.0.0", "-replace=" + module + "=" + root},
		{"test", "-vet=off", "."},
	} {
		command := exec.CommandContext(t.Context(), "go", args...)
		// Without cgo it can reuse the packages that make has built, even when this test runs with the race detector.
		command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off", "CGO_ENABLED=0")
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, output)
		}
	}
}

func TestNewPlacerNamesTheInvalidOption(t *testing.T) {
	for option, options := range map[string]mutate.PlacerOptions{
		"Architectures":      {Architectures: []string{"all", "arm64"}},
		"Weights":            {Weights: map[string]int32{"arm64": 101}},
		"InsecureRegistries": {InsecureRegistries: []string{"http://registry.example"}},
	} {
		if _, err := mutate.NewPlacer(options); !strings.Contains(fmt.Sprint(err), option) {
			t.Errorf("got %v, want an error about %s", err, option)
		}
	}
}

func TestPlacerOptionsDecideThePlacement(t *testing.T) {
	_, registry, _ := podOptions(t)
	image := registry.PushIndex("both:1", "linux/amd64", "linux/arm64")
	for name, test := range map[string]struct {
		options mutate.PlacerOptions
		want    string // in the patch, or "" for no patch
	}{
		"a listed namespace":   {mutate.PlacerOptions{Namespaces: []string{"shop"}}, "placed"},
		"another namespace":    {mutate.PlacerOptions{Namespaces: []string{"other"}}, ""},
		"a third architecture": {mutate.PlacerOptions{Architectures: []string{"amd64", "arm64", "s390x"}}, `"values":["amd64","arm64"]`},
		"a weight":             {mutate.PlacerOptions{Weights: map[string]int32{"arm64": 70}}, `"weight":70`},
	} {
		test.options.InsecureRegistries = []string{registry.Host()}
		placer, err := mutate.NewPlacer(test.options)
		check(err)
		handler := mutate.Pods(mutate.PodOptions{Placer: placer, Budget: time.Hour})
		patch := string(admitPod(t, handler, "", podReview(podWithImage(image))).Patch)
		if !strings.Contains(patch, test.want) || (patch == "") != (test.want == "") {
			t.Errorf("%s: got the patch %q, want %q in it", name, patch, test.want)
		}
	}
}
