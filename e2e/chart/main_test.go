package chart

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
)

const (
	root     = "../.."
	chartDir = root + "/deploy/webhook"
	// home is the release's namespace.
	home = "usher-system"
)

// cluster has room for one release, so a test that installs is not parallel.
var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{WithoutCRDs: true}) }

// helm is one major version of Helm.
type helm struct {
	name string
	path func() (string, error)
}

var helm3, helm4 = pinned("helm3"), pinned("helm4")

func pinned(name string) helm {
	return helm{name, sync.OnceValues(func() (string, error) {
		path, err := run(nil, filepath.Join(root, "hack", "tool"), name)
		return strings.TrimSpace(path), err
	})}
}

func withEachHelm(t *testing.T, test func(*testing.T, helm)) {
	for _, h := range []helm{helm3, helm4} {
		t.Run(h.name, func(t *testing.T) { test(t, h) })
	}
}

func run(stdin io.Reader, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Stdin, command.Stderr = stdin, &stderr
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, &stderr)
	}
	return string(stdout), err
}

func (h helm) run(stdin io.Reader, args ...string) (string, error) {
	path, err := h.path()
	if err != nil {
		return "", err
	}
	return run(stdin, path, append(args, "--kubeconfig", cluster.Kubeconfig, "--namespace", home)...)
}

// withValues runs a command on the chart with values written in YAML.
func (h helm) withValues(command, values string, flags ...string) (string, error) {
	args := []string{command, "usher", chartDir, "--values=-", "--set=image.repository=registry.example/usher"}
	if command == "template" {
		args = append(args, testenv.KubeVersion)
	}
	return h.run(strings.NewReader(values), append(args, flags...)...)
}

// upgrade installs or upgrades the release. Nothing here could run a hook's Job.
func (h helm) upgrade(t *testing.T, values string, flags ...string) error {
	t.Helper()
	createNamespace(t, home, nil)
	t.Cleanup(func() { h.uninstall(t) })
	_, err := h.withValues("upgrade", values, append(flags, "--install", "--no-hooks", "--disable-openapi-validation")...)
	return err
}

func (h helm) uninstall(t *testing.T) {
	t.Helper()
	_, err := h.run(nil, "uninstall", "usher", "--no-hooks", "--ignore-not-found")
	testenv.Must(t, err)
}

func createNamespace(t *testing.T, name string, labels map[string]string) {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	testenv.Must(t, client.IgnoreAlreadyExists(cluster.Client.Create(t.Context(), namespace)))
}

// manifest is what the chart renders, hooks included.
type manifest []*unstructured.Unstructured

// render leaves out the CRDs, which take most of the time.
func render(t *testing.T, values string) manifest {
	t.Helper()
	return helm4.render(t, values, "--set=crds.install=false")
}

func (h helm) render(t *testing.T, values string, flags ...string) (objects manifest) {
	t.Helper()
	text, err := h.withValues("template", values, flags...)
	testenv.Must(t, err)
	for decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096); ; {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(object)
		if errors.Is(err, io.EOF) {
			// Helm 3 and 4 order the kinds differently.
			slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int { return strings.Compare(a.GetKind(), b.GetKind()) })
			return objects
		}
		testenv.Must(t, err)
		if object.Object != nil {
			objects = append(objects, object)
		}
	}
}

// all decodes the objects of a kind.
func all[T any](t *testing.T, m manifest, kind string) (typed []T) {
	t.Helper()
	for _, object := range m {
		if object.GetKind() == kind {
			var one T
			testenv.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &one))
			typed = append(typed, one)
		}
	}
	return typed
}

func only[T any](t *testing.T, m manifest, kind string) T {
	t.Helper()
	typed := all[T](t, m, kind)
	if len(typed) != 1 {
		t.Fatalf("the chart has %d of %s, want 1", len(typed), kind)
	}
	return typed[0]
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}
