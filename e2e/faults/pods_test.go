package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testenv"
)

const (
	podsPerRound = 6
	builtFor     = "built-for"
)

var architectures = []string{"amd64", "arm64"}

// podWork creates pods whose images are new, so that each needs the registry.
type podWork struct {
	*scenario
	created, probes int
}

func (w *podWork) newPod(name, arch string) *corev1.Pod {
	image := w.registry.PushIndex("app:"+name, "linux/"+arch)
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{builtFor: arch}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image}}},
	}
}

func (w *podWork) advance(_ int, random *rand.Rand) error {
	for range podsPerRound {
		pod := w.newPod(fmt.Sprintf("pod-%d", w.created), architectures[random.IntN(len(architectures))])
		if err := w.create(pod); err != nil {
			return err
		}
		w.created++
	}
	return nil
}

// settled allows a pod to be free of constraints, as placement fails open, but not to have wrong or doubled ones.
func (w *podWork) settled() error {
	var pods corev1.PodList
	if err := w.kube.List(w.Context(), &pods, client.HasLabels{builtFor}); err != nil {
		return err
	}
	if len(pods.Items) != w.created {
		return fmt.Errorf("there are %d pods of %d", len(pods.Items), w.created)
	}
	for _, pod := range pods.Items {
		if _, labelled := pod.Labels[archfilter.GatedLabel]; labelled || len(pod.Spec.SchedulingGates) > 0 {
			return fmt.Errorf("%s is gated", pod.Name)
		}
		if archfilter.RecordOf(&pod).Outcome == archfilter.Placed || pod.Spec.Affinity != nil {
			if err := checkPlaced(&pod); err != nil {
				return err
			}
		}
	}
	return nil
}

// placesAgain returns nil once a pod with a new image is placed.
func (w *podWork) placesAgain() error {
	w.probes++
	pod := w.newPod(fmt.Sprintf("probe-%d", w.probes), "arm64")
	if err := w.kube.Create(w.Context(), pod, client.DryRunAll); err != nil {
		return err
	}
	return checkPlaced(pod)
}

func checkPlaced(pod *corev1.Pod) error {
	fitting := slices.DeleteFunc(slices.Clone(architectures), func(arch string) bool {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{corev1.LabelArchStable: arch}}}
		fits, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
		return !fits
	})
	if !slices.Equal(fitting, []string{pod.Labels[builtFor]}) {
		return fmt.Errorf("%s is built for %s and fits %v", pod.Name, pod.Labels[builtFor], fitting)
	}
	terms := pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	if len(terms) != 1 || len(terms[0].MatchExpressions) != 1 {
		return fmt.Errorf("%s was placed twice: %v", pod.Name, terms)
	}
	return nil
}

// placementStory follows a namespace's weights, a new kind of node and a tag that moves.
func placementStory(s stage) []step {
	image := s.registry.PushIndex("app:moving", "linux/amd64", "linux/arm64")
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "mainframe", Labels: map[string]string{corev1.LabelArchStable: "s390x"}}}
	s.Cleanup(func() { testenv.Must(s, client.IgnoreNotFound(s.anywhere.Delete(context.Background(), node))) })
	gets := func(want string) step {
		return func() error {
			pod := &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "dry"},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image, ImagePullPolicy: corev1.PullAlways}}},
			}
			err := s.anywhere.Create(s.Context(), pod, client.DryRunAll)
			if record := archfilter.RecordOf(pod); err == nil && fmt.Sprint(record.Architectures, record.Preferred) != want {
				return fmt.Errorf("got %+v, want %s", record, want)
			}
			return err
		}
	}
	return []step{
		s.set("Namespace/"+s.namespace, "metadata: {annotations: {usher.dev/weight: arm64=70}}"), gets("[] [{arm64 70}]"),
		func() error { return client.IgnoreAlreadyExists(s.anywhere.Create(s.Context(), node.DeepCopy())) }, gets("[amd64 arm64] [{arm64 70}]"),
		func() error { s.registry.PushIndex("app:moving", "linux/amd64"); return nil }, gets("[amd64] []"),
	}
}
