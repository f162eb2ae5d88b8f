//go:build live

package live

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	usherNamespace = "usher-system"
	chartDir       = "deploy/webhook"
)

// usherKey is the key of the Deployment, the Service and the Lease.
var usherKey = client.ObjectKey{Namespace: usherNamespace, Name: "usher"}

// values are chart values by their dotted paths: values{"spark.mode": "audit"}.
type values map[string]any

// installUsher installs or upgrades the chart with these values, and no others
// from an earlier call. On return every pod has them and one of those pods leads.
// If the test then fails, it prints Usher's logs.
func installUsher(t testing.TB, overrides values) {
	t.Helper()
	dumpOnFailure(t, usherNamespace)
	args := upgradeArgs(t, chartDir, overrides)
	if wanted := fingerprint(t, args); lastRevision(t).Description != wanted {
		createUsherNamespace(t)
		helm(t, append(args, "--description", wanted)...)
	}
	awaitUsher(t)
}

// fingerprint is kept as a revision's description, so that an installation that is already right is left alone.
func fingerprint(t testing.TB, args []string) string {
	t.Helper()
	hash := sha256.New()
	fmt.Fprintln(hash, args)
	noError(t, filepath.WalkDir(filepath.Join(moduleRoot, chartDir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		hash.Write(content)
		return err
	}))
	return fmt.Sprintf("live test %x", hash.Sum(nil)[:8])
}

// revision is a line of `helm history`.
type revision struct{ Status, Description string }

// lastRevision is empty unless there is a release and its last revision is deployed.
func lastRevision(t testing.TB) revision {
	t.Helper()
	output, err := runHelm(t.Context(), "history", "usher", "--max=1", "--output=json")
	if err != nil && strings.Contains(err.Error(), "release: not found") {
		return revision{}
	}
	noError(t, err)
	var history []revision
	noError(t, json.Unmarshal([]byte(output), &history))
	if history[0].Status != "deployed" {
		return revision{}
	}
	return history[0]
}

func upgradeArgs(t testing.TB, chart string, overrides values) []string {
	t.Helper()
	all := values{
		"image.repository":             usherImage.repository,
		"image.tag":                    usherImage.tag,
		"placement.insecureRegistries": []string{registryHost},
		"shutdownDelaySeconds":         2,
	}
	maps.Copy(all, overrides)
	args := []string{"upgrade", "usher", chart, "--install", "--reset-values", "--wait", "--history-max=3"}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		value, err := json.Marshal(all[path])
		noError(t, err)
		args = append(args, "--set-json", fmt.Sprintf("%s=%s", path, value))
	}
	return args
}

// createUsherNamespace enforces the restricted profile, so every test shows that the chart meets it.
func createUsherNamespace(t testing.TB) {
	t.Helper()
	noError(t, client.IgnoreAlreadyExists(kube.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name:   usherNamespace,
		Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}})))
}

// helm runs a Helm command in Usher's namespace and returns its output.
func helm(t testing.TB, args ...string) string {
	t.Helper()
	output, err := runHelm(t.Context(), args...)
	noError(t, err)
	return output
}

func runHelm(ctx context.Context, args ...string) (string, error) {
	return runCommand(ctx, cmp.Or(os.Getenv("USHER_HELM"), "helm"), append([]string{"--namespace", usherNamespace}, args...)...)
}

// uninstall removes the release, if there is one, and waits for its hook.
func uninstall(ctx context.Context) error {
	_, err := runHelm(ctx, "uninstall", "usher", "--ignore-not-found")
	return err
}

// withoutUsher removes Usher and the CRDs of its kinds, now and when the test ends, so that the test can install others.
func withoutUsher(t testing.TB) {
	t.Helper()
	remove := func() {
		noError(t, uninstall(context.Background()))
		kubectl(t, "delete", "--ignore-not-found", "--timeout", timeout.String(), "--filename", chartDir+"/files/crds")
	}
	remove()
	t.Cleanup(remove)
}

// awaitUsher waits until only current, ready pods are left and one of them leads.
func awaitUsher(t testing.TB) {
	t.Helper()
	eventually(t, "Usher has rolled out", func(ctx context.Context) error {
		var deployment appsv1.Deployment
		if err := kube.Get(ctx, usherKey, &deployment); err != nil {
			return err
		}
		pods, want, status := usherPods(t), *deployment.Spec.Replicas, deployment.Status
		if status.ObservedGeneration < deployment.Generation || status.UpdatedReplicas != want || status.ReadyReplicas != want || len(pods) != int(want) {
			return fmt.Errorf("%d pods, %d updated and %d ready; want %d", len(pods), status.UpdatedReplicas, status.ReadyReplicas, want)
		}
		if want == 0 {
			return nil
		}
		_, err := currentLeader(ctx, pods)
		return err
	})
}

// usherPods lists the server's pods, stopping ones included.
func usherPods(t testing.TB) []corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	noError(t, kube.List(t.Context(), &pods, client.InNamespace(usherNamespace), client.MatchingLabels{"app.kubernetes.io/component": "server"}))
	return pods.Items
}

// leaderPod waits for a pod to hold the Lease, and returns it.
func leaderPod(t testing.TB) *corev1.Pod {
	t.Helper()
	var leader *corev1.Pod
	eventually(t, "a pod leads", func(ctx context.Context) (err error) {
		leader, err = currentLeader(ctx, usherPods(t))
		return err
	})
	return leader
}

func currentLeader(ctx context.Context, pods []corev1.Pod) (*corev1.Pod, error) {
	var lease coordinationv1.Lease
	if err := kube.Get(ctx, usherKey, &lease); err != nil {
		return nil, err
	}
	holder := ptr.Deref(lease.Spec.HolderIdentity, "")
	for _, pod := range pods {
		if strings.HasPrefix(holder, pod.Name) && pod.DeletionTimestamp == nil {
			return &pod, nil
		}
	}
	return nil, fmt.Errorf("the Lease is held by %q", holder)
}

// usherMetrics returns a pod's /metrics page.
func usherMetrics(t testing.TB, pod *corev1.Pod) string {
	t.Helper()
	page, err := clientset.CoreV1().Pods(usherNamespace).ProxyGet("http", pod.Name, "8080", "/metrics", nil).DoRaw(t.Context())
	noError(t, err)
	return string(page)
}
