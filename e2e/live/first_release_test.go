//go:build live

package live

import (
	"context"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testmirror"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

func TestUpgradeFromTheFirstRelease(t *testing.T) {
	dir, err := testenv.Tool("first-release")
	noError(t, err)
	old, err := pushUsherImage(t.Context(), dir, "first")
	noError(t, err)
	withoutUsher(t)
	namespace := newNamespace(t, "first")
	dumpOnFailure(t, usherNamespace)
	createUsherNamespace(t)
	helm(t, upgradeArgs(t, filepath.Join(dir, chartDir), values{"image.tag": old.tag, "spark.drivers.namespaces": []string{namespace}})...)
	awaitUsher(t)

	schedule, app := startMinutely(t, namespace, "spark"), startHeldApplication(t, namespace, "held", "spark")
	ended := &spark.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "ended"}, Spec: sleeperSpec(t, "spark", 0)}
	running, done := heldExperiment(t, namespace, "running", 5), heldExperiment(t, namespace, "done", 1)
	pod := idlePod(t, namespace)
	for _, object := range []client.Object{ended, running, done, pod} {
		noError(t, kube.Create(t.Context(), object))
	}
	subset := corev1.EndpointSubset{Addresses: []corev1.EndpointAddress{{IP: "192.0.2.1"}}, Ports: []corev1.EndpointPort{{Port: 80, Protocol: corev1.ProtocolTCP}}}
	mirrored := createTwins(t, [2]string{newNamespace(t, "built-in"), namespace}, "db", subset)
	mirrored.awaitSame(t, []corev1.EndpointSubset{subset})
	eventually(t, "the pod is placed", func(ctx context.Context) error { return checkPlaced(ctx, pod) })
	awaitSparkEnd(t, ended, spark.CompletedState)
	finishExperiment(t, done, nil)
	finishTrials(t, running, 2)
	driver, results := awaitHeld(t, app), resultsOf(t, running)
	awaitObject(t, schedule, "has a run", func() bool { return schedule.Status.LastRunName != "" })
	work := snapshot(t, namespace, "sparkapp,scheduledsparkapp,experiments,trials")
	final := snapshot(t, namespace, "sparkapp/ended", "experiment/done", "trial/"+done.Status.SucceededTrialList[0], "trial/"+running.Status.SucceededTrialList[0], "pod/"+pod.Name)
	jobs := snapshot(t, namespace, "jobs", "--field-selector=status.successful=0")
	mirrors := snapshot(t, namespace, "endpointslices", "--selector", discoveryv1.LabelManagedBy+"="+testmirror.Usher)

	underLoad(t, newNamespace(t, "stream"), func() {
		packaged := t.TempDir()
		helm(t, "package", chartDir, "--destination", packaged, "--version=0.0.0")
		helm(t, "upgrade", "usher", filepath.Join(packaged, "usher-0.0.0.tgz"), "--wait", "--reset-then-reuse-values", "--set", "image.tag="+usherImage.tag)
		awaitUsher(t)
	})
	wantImageTag(t, usherImage.tag)
	if len(jobs) != 2 || len(mirrors) != 1 {
		t.Errorf("there were %d jobs and %d slices, want 2 and 1", len(jobs), len(mirrors))
	}
	wantKept(t, jobs, "spec")
	wantKept(t, mirrors, "endpoints", "ports")

	finishApplication(t, app, driver)
	finishExperiment(t, running, results)
	subset.Addresses[0].IP = "192.0.2.2"
	mirrored.update(t, func(e *corev1.Endpoints) { e.Subsets = []corev1.EndpointSubset{subset} })
	mirrored.awaitSame(t, []corev1.EndpointSubset{subset})
	awaitNextRun(t, schedule)
	wantOneRunEachMinute(t, schedule)
	wantKept(t, work, "spec", "metadata.generation")
	wantKept(t, final, "spec", "status")
	doctorAwait(t, "every check passes", doctorAllOK)
}
