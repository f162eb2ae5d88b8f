//go:build live

package live

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/placement/archfilter"
)

func scaleUsher(t *testing.T, replicas int) {
	t.Helper()
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: usherKey.Namespace, Name: usherKey.Name}}
	noError(t, kube.Patch(t.Context(), deployment, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas))))
	awaitUsher(t)
}

func TestEveryReplicaDown(t *testing.T) {
	installUsher(t, nil)
	namespace := newNamespace(t, "down")
	scaleUsher(t, 0)

	pod := idlePod(t, namespace)
	pod.Spec.SchedulerName, pod.Spec.RestartPolicy, pod.Spec.Containers[0].Command = "", corev1.RestartPolicyNever, []string{"true"}
	noError(t, kube.Create(t.Context(), pod))
	eventually(t, "an ordinary pod has run", func(ctx context.Context) error {
		if err := kube.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil || pod.Status.Phase == corev1.PodSucceeded {
			return err
		}
		return fmt.Errorf("it is %s", pod.Status.Phase)
	})
	if err := kube.Create(t.Context(), idleApplication(t, namespace)); err == nil || !strings.Contains(err.Error(), "failed calling webhook") {
		t.Errorf("a SparkApplication must wait for Usher, but got: %v", err)
	}

	scaleUsher(t, 2)
	eventually(t, "admission works again", func(ctx context.Context) error { return kube.Create(ctx, idleApplication(t, namespace)) })
}

func TestUninstallAndInstallFromAPackage(t *testing.T) {
	installUsher(t, nil)
	namespace := newNamespace(t, "reinstall")
	app := idleApplication(t, namespace)
	noError(t, kube.Create(t.Context(), app))
	eventually(t, "the application is submitted", func(ctx context.Context) error { return checkSubmitted(ctx, app) })
	before := app.DeepCopy()

	// With the servers gone first, only the hook can remove this gate.
	scaleUsher(t, 0)
	gated := idlePod(t, namespace)
	gated.Labels = map[string]string{archfilter.GatedLabel: "true"}
	gated.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: archfilter.Gate}}
	noError(t, kube.Create(t.Context(), gated))
	noError(t, uninstall(t.Context()))
	noError(t, kube.Get(t.Context(), client.ObjectKeyFromObject(gated), gated))
	if archfilter.IsGated(gated) {
		t.Error("the uninstall left a pod gated")
	}
	noError(t, checkSubmitted(t.Context(), app))

	dir := t.TempDir()
	helm(t, "package", chartDir, "--version=9.9.9", "--destination", dir)
	helm(t, upgradeArgs(t, filepath.Join(dir, "usher-9.9.9.tgz"), nil)...)
	// There is no wait here: admission must work when Helm returns.
	pod, second := idlePod(t, namespace), idleApplication(t, namespace)
	noError(t, kube.Create(t.Context(), second))
	noError(t, kube.Create(t.Context(), pod))
	eventually(t, "a new pod is placed", func(ctx context.Context) error { return checkPlaced(ctx, pod) })
	eventually(t, "a new application is submitted", func(ctx context.Context) error { return checkSubmitted(ctx, second) })

	noError(t, checkSubmitted(t.Context(), app))
	if app.UID != before.UID || app.Status.SubmissionID != before.Status.SubmissionID {
		t.Errorf("the first application was replaced or submitted again: its status was %+v and is %+v", before.Status, app.Status)
	}
}
