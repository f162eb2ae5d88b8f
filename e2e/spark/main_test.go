// Package spark tests the life cycle of Spark applications on a real API server. The tests play the kubelet.
package spark

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) {
	// A pod needs its ServiceAccount, as in a real cluster.
	testenv.Main(m, &cluster, testenv.Options{APIServerFlags: map[string]string{"disable-admission-plugins": ""}})
}

// newNamespace has the drivers' ServiceAccount, and no Usher yet.
func newNamespace(t *testing.T) string {
	t.Helper()
	namespace := cluster.Namespace(t)
	for _, name := range []string{"default", "spark"} {
		create(t, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}})
	}
	return namespace
}

func newUsher(t *testing.T, flags ...string) *testenv.Usher {
	t.Helper()
	return cluster.UsherIn(t, []string{newNamespace(t)}, append(flags, "--spark=full")...)
}

func create(t *testing.T, object client.Object) {
	t.Helper()
	testenv.Must(t, cluster.Client.Create(t.Context(), object))
}

func patch(t *testing.T, object client.Object, mergePatch string) {
	t.Helper()
	testenv.Must(t, cluster.Client.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(mergePatch))))
}

func get[T any, P interface {
	*T
	client.Object
}](t *testing.T, namespace, name string) P {
	t.Helper()
	object := P(new(T))
	testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, object))
	return object
}

func awaitGone(t *testing.T, object client.Object) {
	t.Helper()
	testenv.Eventually(t, func() error {
		err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object.DeepCopyObject().(client.Object))
		if err == nil {
			return fmt.Errorf("%s exists", object.GetName())
		}
		return client.IgnoreNotFound(err)
	})
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func pi() v1beta2.SparkApplicationSpec {
	spec := v1beta2.SparkApplicationSpec{
		Type: v1beta2.PythonApplicationType, SparkVersion: "4.1.2", Image: new("registry.example/spark:4.1.2"),
		MainApplicationFile: new("local:///opt/spark/examples/src/main/python/pi.py"),
	}
	spec.Driver.ServiceAccount = new("spark")
	return spec
}

// application is one under test, with its history.
type application struct {
	*v1beta2.SparkApplication
	*history
	t *testing.T
}

type change func(*v1beta2.SparkApplicationSpec)

func submit(t *testing.T, namespace, name string, changes ...change) *application {
	t.Helper()
	app := &v1beta2.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: pi()}
	return submitAs(t, app, changes...)
}

func submitAs(t *testing.T, app *v1beta2.SparkApplication, changes ...change) *application {
	t.Helper()
	namespace, name := app.Namespace, app.Name
	for _, apply := range changes {
		apply(&app.Spec)
	}
	a := &application{SparkApplication: app, history: record(t, namespace, name), t: t}
	create(t, app)
	return a
}

func retried(failures, submissionFailures int32) change {
	return func(spec *v1beta2.SparkApplicationSpec) {
		spec.RestartPolicy = v1beta2.RestartPolicy{
			Type: v1beta2.OnFailure, OnFailureRetries: &failures, OnSubmissionFailureRetries: &submissionFailures,
			OnFailureRetryInterval: new(int64(1)), OnSubmissionFailureRetryInterval: new(int64(1)),
		}
	}
}

// onNode makes a deleted driver linger until the test lets it stop.
func onNode(spec *v1beta2.SparkApplicationSpec) { spec.Driver.NodeName = new("node") }

func (a *application) patch(mergePatch string) {
	a.t.Helper()
	patch(a.t, a.SparkApplication, mergePatch)
}

// until reads the application again and again until its status passes the check.
func (a *application) until(what string, check func(v1beta2.SparkApplicationStatus) bool) {
	a.t.Helper()
	testenv.Eventually(a.t, func() error {
		a.SparkApplication = get[v1beta2.SparkApplication](a.t, a.Namespace, a.Name)
		if !check(a.Status) {
			return fmt.Errorf("want %s, got %+v", what, a.Status)
		}
		return nil
	})
}

// await waits for the state, with a message that holds the words.
func (a *application) await(state v1beta2.ApplicationStateType, words ...string) {
	a.t.Helper()
	a.until(fmt.Sprint(state, words), func(s v1beta2.SparkApplicationStatus) bool {
		return s.AppState.State == state && !slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(s.AppState.ErrorMessage, w) })
	})
}

// awaitDriver waits for a submission other than those of the earlier drivers, and returns its driver.
func (a *application) awaitDriver(earlier ...*corev1.Pod) *corev1.Pod {
	a.t.Helper()
	a.until("a new driver", func(s v1beta2.SparkApplicationStatus) bool {
		return s.AppState.State == v1beta2.SubmittedState && s.SubmissionID != "" &&
			!slices.ContainsFunc(earlier, func(pod *corev1.Pod) bool { return pod.Labels[v1beta2.LabelSubmissionID] == s.SubmissionID })
	})
	return get[corev1.Pod](a.t, a.Namespace, a.Status.DriverInfo.PodName)
}

func (a *application) expectStates(want string) {
	a.t.Helper()
	var states []string
	for _, version := range a.upTo(a.t, a.ResourceVersion) {
		if state := version.Status.AppState.State; state != "" {
			states = append(states, string(state))
		}
	}
	expect(a.t, "states", strings.Join(slices.Compact(states), " "), want)
}

// owned counts the application's objects by the submission that they were made for.
func (a *application) owned() map[string]int {
	a.t.Helper()
	counts := map[string]int{}
	for kind, version := range map[string]string{
		"Pod": "v1", "ConfigMap": "v1", "Service": "v1", "Ingress": "networking.k8s.io/v1", "PodDisruptionBudget": "policy/v1",
	} {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: version, Kind: kind + "List"}}
		testenv.Must(a.t, cluster.Client.List(a.t.Context(), list, client.InNamespace(a.Namespace)))
		for _, object := range list.Items {
			if metav1.IsControlledBy(&object, a.SparkApplication) {
				counts[object.Labels[v1beta2.LabelSubmissionID]]++
			}
		}
	}
	return counts
}

func (a *application) expectNoOrphan() {
	a.t.Helper()
	if owned := a.owned(); len(owned) != 1 || owned[a.Status.SubmissionID] == 0 {
		a.t.Errorf("objects by submission: got %v, want only those of %s", owned, a.Status.SubmissionID)
	}
}

// expectCondition checks the reason of a true condition. No reason means that there is no such condition.
func (a *application) expectCondition(name, reason string) {
	a.t.Helper()
	var got string
	if c := meta.FindStatusCondition(a.Status.Conditions, name); c != nil && c.Status == metav1.ConditionTrue && c.ObservedGeneration == a.Generation {
		got = c.Reason
	}
	expect(a.t, "condition "+name, got, reason)
}
