// Package report tests `usher report` as a program, on files and on a real API server.
package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

const shop = "testdata/shop.yaml"

// startRegistry starts a registry with the images of the shop, and returns the flags that confine lookups to it.
func startRegistry(t *testing.T, options testregistry.Options) (*testregistry.Registry, []string) {
	t.Helper()
	registry := testregistry.Start(options)
	t.Cleanup(registry.Close)
	for image, platforms := range map[string][]string{
		"web:latest": {"linux/amd64", "linux/arm64"},
		"agent:3":    {"linux/amd64"},
		"db:9":       {"linux/amd64", "linux/s390x", "windows/arm64"},
		"spark:4":    {"linux/amd64"},
	} {
		registry.PushIndex(image, platforms...)
	}
	host := registry.Host()
	return registry, []string{"--insecure-registry=" + host, "--allowed-registry=" + host, "--registry-mirror=registry.example=" + host}
}

// command returns `usher report`, with neither the kubeconfig nor the Docker logins of whoever runs the tests.
func command(t *testing.T, flags []string, args ...string) *exec.Cmd {
	t.Helper()
	program, err := testenv.UsherProgram()
	testenv.Must(t, err)
	cmd := exec.CommandContext(t.Context(), program, slices.Concat([]string{"report"}, flags, args)...)
	cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	return cmd
}

// run fails the test unless the command exits with the code.
func run(t *testing.T, cmd *exec.Cmd, code int) (stdout, stderr string) {
	t.Helper()
	var out, messages bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &messages
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		testenv.Must(t, err)
	}
	if got := cmd.ProcessState.ExitCode(); got != code {
		t.Fatalf("%s exited with %d; want %d\n%s%s", cmd, got, code, &out, &messages)
	}
	return out.String(), messages.String()
}

// workload is part of the JSON that scripts rely on.
type workload struct {
	Namespace, Kind, Name, Status string
	Architectures, BlockedBy      []string
	CPU                           float64
}

// workloadsOf runs the command for JSON, and returns its workloads by KIND/NAME.
func workloadsOf(t *testing.T, cmd *exec.Cmd) map[string]workload {
	t.Helper()
	cmd.Args = append(cmd.Args, "-o", "json")
	stdout, _ := run(t, cmd, 0)
	var report struct{ Workloads []workload }
	testenv.Must(t, json.Unmarshal([]byte(stdout), &report))
	byName := map[string]workload{}
	for _, w := range report.Workloads {
		byName[w.Kind+"/"+w.Name] = w
	}
	return byName
}
