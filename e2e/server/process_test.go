package server_test

import (
	"crypto/tls"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/usher/usher/internal/testing/testenv"
)

func TestAMissingCRDBlocksOnlyItsOwnComponent(t *testing.T) {
	t.Parallel()
	replica := cluster.Usher(t, "--spark=full", "--placement=on", "--log-format=json").Replica()
	replica.AwaitMetric(t, 1, running, "name=placement")
	replica.AwaitMetric(t, 0, running, "name=spark")

	_, err := envtest.InstallCRDs(cluster.Config, envtest.CRDInstallOptions{Paths: []string{testenv.CRDDir()}, MaxTime: testenv.Timeout})
	testenv.Must(t, err)
	replica.AwaitMetric(t, 1, running, "name=spark")

	log := replica.Log()
	if !strings.Contains(log, "CRD") {
		t.Error("the log does not name the cause")
	}
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("a log line is not JSON: %s", line)
		}
	}
}

func TestAClientCAAdmitsOnlyItsOwnClients(t *testing.T) {
	t.Parallel()
	trusted, trustedClient := newClient(t)
	_, stranger := newClient(t)
	roots := filepath.Join(t.TempDir(), "ca.crt")
	testenv.Must(t, os.WriteFile(roots, trusted.PEM, 0o600))
	usher := cluster.Usher(t, "--placement=on", "--client-ca-file="+roots)

	testenv.Must(t, callAdmission(t.Context(), usher, usher.Replica(), trustedClient))
	if callAdmission(t.Context(), usher, usher.Replica()) == nil {
		t.Error("a client with no certificate was answered")
	}
	if callAdmission(t.Context(), usher, usher.Replica(), stranger) == nil {
		t.Error("a client of another CA was answered")
	}
}

func newClient(t *testing.T) (*testenv.Authority, tls.Certificate) {
	t.Helper()
	authority := testenv.NewAuthority()
	dir := t.TempDir()
	_, err := authority.Issue(dir)
	testenv.Must(t, err)
	identity, err := tls.LoadX509KeyPair(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
	testenv.Must(t, err)
	return authority, identity
}

func TestABadFlagNamesItsFix(t *testing.T) {
	t.Parallel()
	program, err := testenv.WebhookProgram()
	testenv.Must(t, err)
	for flag, want := range map[string]string{
		"--spark=on":                       `use one of ["full" "admission" "audit" "off"]`,
		"--log-format=xml":                 "use json or text",
		"--leader-elect-lease-duration=1s": "use 2s or more",
		"--kubeconfig=missing":             "set --kubeconfig",
	} {
		output, err := exec.CommandContext(t.Context(), program, "--kubeconfig="+cluster.Kubeconfig, flag).CombinedOutput()
		if err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%s gave %v and %q, want %q", flag, err, output, want)
		}
	}
}
