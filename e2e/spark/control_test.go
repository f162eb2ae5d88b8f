package spark

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

func TestControls(t *testing.T) {
	t.Parallel()
	usher := newUsher(t)
	inParallel(t, usher, map[string]func(*testing.T, string, string){
		"resume-uses-no-retry": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, retried(1, 0))
			first := app.awaitDriver()
			app.patch(`{"spec": {"suspend": true}}`)
			app.await(v1beta2.SuspendedState)
			app.patch(`{"spec": {"suspend": false}}`)
			second := app.awaitDriver(first)
			exit(t, second, 1)
			exit(t, app.awaitDriver(first, second), 1)
			app.await(v1beta2.FailedState)
			expect(t, "attempts", app.reasons(), "Suspended Error Error")
		},
		"rerun": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name)
			first := app.awaitDriver()
			exit(t, first, 0)
			app.await(v1beta2.CompletedState)
			app.expectCondition(v1beta2.ConditionComplete, "Completed")
			app.patch(`{"metadata": {"annotations": {"usher.dev/rerun": "1"}}}`)
			second := app.awaitDriver(first)
			app.expectCondition(v1beta2.ConditionFinished, "")
			app.patch(`{"metadata": {"annotations": null}}`)
			exit(t, second, 0)
			app.await(v1beta2.CompletedState)
			expect(t, "drivers", app.driversUpTo(t, second), 2)
			usher.Replica().AwaitMetric(t, 2, "usher_spark_application_results_total", "namespace="+namespace, "result=completed")
		},
		"deadline": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, retried(5, 5))
			driver := app.awaitDriver()
			start(t, driver)
			app.await(v1beta2.RunningState)
			app.patch(`{"spec": {"activeDeadlineSeconds": 1}}`)
			app.await(v1beta2.FailedState, "activeDeadlineSeconds")
			app.expectStates("SUBMITTED RUNNING FAILED")
			expect(t, "attempts", app.reasons(), "DeadlineExceeded")
			awaitGone(t, driver)
		},
		"leftovers": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, onNode)
			driver := app.awaitDriver()
			pending, stranger := addExecutor(t, driver, 1), addExecutor(t, driver, 2)
			patch(t, stranger, `{"metadata": {"ownerReferences": null}}`)
			// A sidecar keeps the pod running.
			report(t, driver, corev1.PodRunning, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1}})
			app.await(v1beta2.FailedState)
			letStop(t, pending)
			expect(t, "the driver's deadline", *get[corev1.Pod](t, namespace, driver.Name).Spec.ActiveDeadlineSeconds, 1)
			expect(t, "a pod that only has the labels", get[corev1.Pod](t, namespace, stranger.Name).ResourceVersion, stranger.ResourceVersion)
		},
	})
}

func TestDefaultsReachTheRunAndNotTheSpec(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "defaults.yaml")
	testenv.Must(t, os.WriteFile(file, []byte("{timeToLiveSeconds: 0, driver: {cores: 2, labels: {from: cluster, team: none}}}"), 0o600))
	namespace := newUsher(t, "--spark-defaults="+file).Namespace
	own := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "usher-spark-defaults"},
		Data:       map[string]string{"defaults.yaml": "driver: {labels: {team: etl}}"},
	}
	create(t, own)
	app := submit(t, namespace, "pi", retried(1, 0))
	first := app.awaitDriver()
	expect(t, "driver", fmt.Sprint(first.Labels["from"], " ", first.Labels["team"], " ", first.Spec.Containers[0].Resources.Requests.Cpu()), "cluster etl 2")
	expect(t, "stored", app.Spec.Driver.Cores == nil && app.Spec.Driver.Labels == nil && app.Spec.TimeToLiveSeconds == nil, true)

	patch(t, own, `{"data": {"defaults.yaml": "driver: {lables: {}}"}}`)
	exit(t, first, 1)
	app.await(v1beta2.PendingRerunState, "usher-spark-defaults", "lables")
	patch(t, own, `{"data": {"defaults.yaml": "driver: {labels: {team: ml}}"}}`)
	second := app.awaitDriver(first)
	expect(t, "team", second.Labels["team"], "ml")
	exit(t, second, 0)
	awaitGone(t, app.SparkApplication)
}
