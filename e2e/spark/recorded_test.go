package spark

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// The recording is what the real operator left when it was uninstalled. TestPeerSparkOperator, in e2e/live, writes it.
func TestWhatTheOperatorLeftCarriesOn(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	create(t, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "spark-operator-spark"}})
	cluster.Restore(t, "testdata/operator.jsonl", namespace)
	var pods corev1.PodList
	var before, after v1beta2.SparkApplicationList
	testenv.Must(t, cluster.Client.List(t.Context(), &pods, client.InNamespace(namespace)))
	testenv.Must(t, cluster.Client.List(t.Context(), &before, client.InNamespace(namespace)))
	connect := &server{get[v1alpha1.SparkConnect](t, namespace, "notebooks"), t}
	updated := connect.Status.LastUpdateTime
	schedule := get[v1beta2.ScheduledSparkApplication](t, namespace, "minutely")
	// The ticks since the recording make one run, after which there is no other for a year.
	patch(t, schedule, `{"spec": {"schedule": "@yearly"}}`)

	cluster.UsherIn(t, []string{namespace}, "--spark=full")
	for _, left := range before.Items {
		app := &application{SparkApplication: &left, t: t}
		id, driver := left.Status.SubmissionID, get[corev1.Pod](t, namespace, left.Status.DriverInfo.PodName)
		if left.Status.AppState.State != v1beta2.CompletedState {
			app.until("a run that Usher follows", func(s v1beta2.SparkApplicationStatus) bool {
				return s.AppState.State == v1beta2.RunningState && s.ObservedGeneration == left.Generation
			})
			exit(t, driver, 0)
		}
		app.await(v1beta2.CompletedState)
		expect(t, app.Name+"'s submission", app.Status.SubmissionID, id)
		expect(t, app.Name+"'s attempts", app.Status.ExecutionAttempts, 1)
	}
	connect.until("a server that Usher follows", func(s v1alpha1.SparkConnectStatus) bool { return s.State == ready && updated.Before(&s.LastUpdateTime) })
	(&testSchedule{t: t, ScheduledSparkApplication: schedule}).until("the operator's runs in its history", func(s v1beta2.ScheduledSparkApplicationStatus) bool {
		return slices.Contains(s.PastSuccessfulRunNames, before.Items[len(before.Items)-1].Name)
	})
	for _, pod := range pods.Items {
		if now := get[corev1.Pod](t, namespace, pod.Name); now.UID != pod.UID || now.DeletionTimestamp != nil {
			t.Errorf("%s is replaced", pod.Name)
		}
	}
	testenv.Must(t, cluster.Client.List(t.Context(), &after, client.InNamespace(namespace)))
	if len(before.Items) < 4 || len(after.Items) > len(before.Items)+1 {
		t.Errorf("there were %d applications, and now there are %d", len(before.Items), len(after.Items))
	}
}
