// Package placement_test creates pods through a real API server that calls the webhook program,
// which asks real registries.
package placement_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{WithoutCRDs: true}) }

// longBudget keeps a busy machine from gating the pods of a test that is about inline answers.
const longBudget = "--lookup-budget=25s"

// A fixture is an installation with a namespace and a registry of its own.
type fixture struct {
	*testenv.Usher
	t        *testing.T
	registry *testregistry.Registry
	client   client.Client
	warnings *testenv.Warnings
	// both runs on amd64 and arm64.
	both, amd64, arm64 string
}

func newFixture(t *testing.T, flags ...string) *fixture {
	return newFixtureIn(t, testregistry.Options{}, []string{cluster.Namespace(t)}, flags...)
}

func newFixtureIn(t *testing.T, options testregistry.Options, namespaces []string, flags ...string) *fixture {
	registry := testregistry.Start(options)
	t.Cleanup(registry.Close)
	s := &fixture{t: t, registry: registry}
	s.both = registry.PushIndex("web:1", "linux/amd64", "linux/arm64", "unknown/unknown")
	s.amd64 = registry.PushImage("legacy:1", "linux/amd64")
	s.arm64 = registry.PushIndex("graviton:1", "linux/arm64")
	s.client, s.warnings = cluster.WarnedClient(cluster.Config)
	s.Usher = cluster.UsherIn(t, namespaces, append([]string{"--placement=on", "--insecure-registry=" + registry.Host()}, flags...)...)
	return s
}

func podIn(namespace string, images ...string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "pod-"}}
	for i, image := range images {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: fmt.Sprint("c", i), Image: image})
	}
	return pod
}

func (s *fixture) pod(images ...string) *corev1.Pod { return podIn(s.Namespace, images...) }

func (s *fixture) create(pod *corev1.Pod) *corev1.Pod {
	s.t.Helper()
	testenv.Must(s.t, s.client.Create(s.t.Context(), pod))
	return pod
}

func (s *fixture) createGated(pod *corev1.Pod) *corev1.Pod {
	s.t.Helper()
	if s.create(pod); !archfilter.IsGated(pod) || pod.Labels[archfilter.GatedLabel] != archfilter.GatedValue {
		s.t.Fatalf("the pod is not gated and labelled: %v", pod.Annotations)
	}
	return pod
}

func (s *fixture) expectWarning(want string) {
	s.t.Helper()
	got := s.warnings.Take()
	if !strings.Contains(got, want) || (got == "") != (want == "") || strings.Contains(got, testregistry.FaultBody) {
		s.t.Errorf("the warnings are %q, want %q", got, want)
	}
}

// fitting tells which architectures the scheduler would allow a pod, in the zone "east".
func fitting(pod *corev1.Pod) string {
	var architectures []string
	for _, arch := range []string{"amd64", "arm64", "s390x"} {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{corev1.LabelArchStable: arch, "zone": "east"}}}
		if fits, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); fits {
			architectures = append(architectures, arch)
		}
	}
	return strings.Join(architectures, ",")
}

const anywhere = "amd64,arm64,s390x"

func expectPlace(t *testing.T, pod *corev1.Pod, outcome archfilter.Outcome, architectures string) {
	t.Helper()
	if archfilter.RecordOf(pod).Outcome != outcome || fitting(pod) != architectures || archfilter.IsGated(pod) {
		t.Errorf("the pod fits %s with gates %v and annotations %v; want it %q on %s", fitting(pod), pod.Spec.SchedulingGates, pod.Annotations, outcome, architectures)
	}
}

func awaitUngated(t *testing.T, gated *corev1.Pod) (pod *corev1.Pod) {
	t.Helper()
	testenv.Eventually(t, func() error {
		pod = &corev1.Pod{}
		testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(gated), pod))
		if _, labelled := pod.Labels[archfilter.GatedLabel]; labelled || archfilter.IsGated(pod) {
			return errors.New("the pod is gated or labelled")
		}
		return nil
	})
	return pod
}

// awaitEvent waits until the object has just one Warning of the reason.
func awaitEvent(t *testing.T, object client.Object, reason, note string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		var events eventsv1.EventList
		testenv.Must(t, cluster.Client.List(t.Context(), &events, client.InNamespace(object.GetNamespace()),
			client.MatchingFields{"regarding.uid": string(object.GetUID()), "reason": reason, "type": corev1.EventTypeWarning}))
		if len(events.Items) != 1 || !strings.Contains(events.Items[0].Note, note) {
			return fmt.Errorf("the Events are %v, want one of reason %s with %q", events.Items, reason, note)
		}
		return nil
	})
}

// awaitDryRun waits until a new pod of the image is admitted as wanted.
func (s *fixture) awaitDryRun(image, want string, describe func(*corev1.Pod) string) {
	s.t.Helper()
	testenv.Eventually(s.t, func() error {
		pod := s.pod(image)
		s.warnings.Take()
		testenv.Must(s.t, s.client.Create(s.t.Context(), pod, client.DryRunAll))
		if got := describe(pod); got != want {
			return fmt.Errorf("got %q, want %q, with annotations %v", got, want, pod.Annotations)
		}
		return nil
	})
}

func awaitMetric(t *testing.T, replica *testenv.Replica, least float64, name string, labels ...string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		metrics, err := replica.Metrics(t.Context())
		if got := metrics.Sum(name, labels...); err == nil && got < least {
			return fmt.Errorf("%s%v is %v, want at least %v", name, labels, got, least)
		}
		return err
	})
}

func requiring(terms ...corev1.NodeSelectorTerm) *corev1.Affinity {
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms}}}
}

func in(key string, values ...string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}}}
}
