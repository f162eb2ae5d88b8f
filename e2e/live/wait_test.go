//go:build live

package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// timeout is long, because the cluster may share two cores with other work.
const timeout = 4 * time.Minute

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits until check returns nil, or fails the test with its last error.
func eventually(t testing.TB, what string, check func(context.Context) error) {
	t.Helper()
	eventuallyWithin(t, timeout, what, check)
}

func eventuallyWithin(t testing.TB, limit time.Duration, what string, check func(context.Context) error) {
	t.Helper()
	var last error
	err := wait.PollUntilContextTimeout(t.Context(), 200*time.Millisecond, limit, true, func(context.Context) (bool, error) {
		last = check(t.Context())
		return last == nil, nil
	})
	if err != nil {
		t.Fatalf("waited %s until %s: %v", limit, what, last)
	}
}

// awaitObject reads an object again and again until it passes a test.
func awaitObject(t testing.TB, object client.Object, what string, test func() bool) {
	t.Helper()
	key := client.ObjectKeyFromObject(object)
	eventuallyWithin(t, sparkTimeout, key.Name+" "+what, func(ctx context.Context) error {
		// Decoding would keep the fields that have since been removed.
		reflect.ValueOf(object).Elem().SetZero()
		if err := kube.Get(ctx, key, object); err != nil || test() {
			return err
		}
		status, err := json.Marshal(reflect.ValueOf(object).Elem().FieldByName("Status").Interface())
		return errors.Join(err, fmt.Errorf("the status is %s", status))
	})
}

// newNamespace creates a namespace that is ready for pods and goes when the
// test ends. If the test fails, it prints the namespace's Events and logs.
func newNamespace(t testing.TB, prefix string) string {
	t.Helper()
	return createNamespace(t, metav1.ObjectMeta{GenerateName: prefix + "-"})
}

func createNamespace(t testing.TB, meta metav1.ObjectMeta) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: meta}
	noError(t, kube.Create(t.Context(), namespace))
	t.Cleanup(func() { noError(t, kube.Delete(context.Background(), namespace)) })
	dumpOnFailure(t, namespace.Name)
	eventually(t, "the namespace has its ServiceAccount", func(ctx context.Context) error {
		return kube.Get(ctx, client.ObjectKey{Namespace: namespace.Name, Name: "default"}, &corev1.ServiceAccount{})
	})
	return namespace.Name
}

func dumpOnFailure(t testing.TB, namespace string) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("namespace %s:\n%s", namespace, describeNamespace(namespace))
		}
	})
}

// describeNamespace gives the latest warning Events, and the ends of the first few pods' logs.
func describeNamespace(namespace string) string {
	const maxEvents, maxPods, maxLines = 20, 6, 40
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	var events corev1.EventList
	if err := kube.List(ctx, &events, client.InNamespace(namespace), client.MatchingFields{"type": corev1.EventTypeWarning}); err != nil {
		return err.Error()
	}
	var text strings.Builder
	for _, event := range events.Items[max(0, len(events.Items)-maxEvents):] {
		fmt.Fprintf(&text, "%s %s: %s: %s\n", event.InvolvedObject.Kind, event.InvolvedObject.Name, event.Reason, event.Message)
	}
	var pods corev1.PodList
	if err := kube.List(ctx, &pods, client.InNamespace(namespace), client.Limit(maxPods)); err != nil {
		return text.String() + err.Error()
	}
	for _, pod := range pods.Items {
		for _, container := range pod.Spec.Containers {
			options := &corev1.PodLogOptions{Container: container.Name, TailLines: ptr.To[int64](maxLines)}
			logs, err := clientset.CoreV1().Pods(namespace).GetLogs(pod.Name, options).DoRaw(ctx)
			if err != nil {
				logs = []byte(err.Error() + "\n")
			}
			fmt.Fprintf(&text, "--- %s/%s (%s)\n%s", pod.Name, container.Name, pod.Status.Phase, logs)
		}
	}
	return text.String()
}
