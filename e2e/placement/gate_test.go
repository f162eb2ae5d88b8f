package placement_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
	"github.com/usher/usher/pkg/reconcilers/placement"
)

var otherGate = corev1.PodSchedulingGate{Name: "example.com/quota"}

// strandedPod returns a gated pod, as if the replica that gated it had stopped.
func strandedPod(t *testing.T, namespace, image string, otherGates ...corev1.PodSchedulingGate) *corev1.Pod {
	pod := podIn(namespace, image)
	pod.Labels = map[string]string{archfilter.GatedLabel: archfilter.GatedValue}
	pod.Annotations = map[string]string{archfilter.Annotation: fmt.Sprintf(`{"outcome":"gated","awaited":[%q]}`, image)}
	pod.Spec.SchedulingGates = slices.Concat(otherGates, []corev1.PodSchedulingGate{{Name: archfilter.Gate}})
	testenv.Must(t, cluster.Client.Create(t.Context(), pod))
	return pod
}

func TestGatedPodsArePlacedOnceTheRegistryAnswers(t *testing.T) {
	t.Parallel()
	s := newFixture(t, "--lookup-budget=20ms", "--weight=arm64=50", "--tolerate-arm")
	s.registry.SetFault(testregistry.Hang)

	choosy := s.pod(s.both, s.arm64)
	choosy.Spec.Affinity = requiring(in("zone", "west"), corev1.NodeSelectorTerm{}, in("zone", "east"))
	choosy.Spec.SchedulingGates = []corev1.PodSchedulingGate{otherGate}
	s.createGated(choosy)
	plain, conflicting := s.createGated(s.pod(s.both)), s.createGated(s.pod(s.amd64, s.arm64))

	// With this record Usher takes the user's expression for its own, and the API server refuses its change.
	forged := s.pod(s.amd64)
	forged.Spec.Affinity = requiring(in(corev1.LabelArchStable, "amd64", "arm64"))
	s.createGated(forged).Annotations[archfilter.Annotation] = `{"architectures":["amd64","arm64"]}`
	testenv.Must(t, cluster.Client.Update(t.Context(), forged))

	awaitMetric(t, s.Replica(), 4, "usher_placement_gated_pods")
	awaitMetric(t, s.Replica(), 0.001, "usher_placement_oldest_gate_age_seconds")
	s.registry.SetFault(testregistry.Healthy)

	expectPlace(t, awaitUngated(t, plain), archfilter.Placed, anywhere)
	placed := awaitUngated(t, choosy)
	expectPlace(t, placed, archfilter.Placed, "arm64")
	if placed.Generation != choosy.Generation+1 || !slices.Equal(placed.Spec.SchedulingGates, []corev1.PodSchedulingGate{otherGate}) {
		t.Errorf("the spec changed %d times and has gates %v; want one patch that keeps the other gate", placed.Generation-choosy.Generation, placed.Spec.SchedulingGates)
	}
	expectPlace(t, awaitUngated(t, conflicting), archfilter.Conflict, anywhere)
	awaitEvent(t, conflicting, "PlacementIncomplete", s.arm64)
	awaitEvent(t, conflicting, "PlacementConflict", s.arm64)
	expectPlace(t, awaitUngated(t, forged), archfilter.Released, "amd64,arm64")
	awaitEvent(t, forged, "PlacementRefused", "only additions")
}

func TestPodThatTheFirstReleaseGatedIsPlaced(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	pod := strandedPod(t, namespace, "web")
	cluster.UsherIn(t, []string{namespace}, "--placement=on", "--image-override=web=arm64,s390x")
	expectPlace(t, awaitUngated(t, pod), archfilter.Placed, "arm64")
}

func TestPodThatOpenShiftAdmittedForItsCreatorIsNotGated(t *testing.T) {
	t.Parallel()
	s := newFixture(t, "--lookup-budget=20ms", "--image-override=known=arm64")
	s.registry.SetFault(testregistry.Hang)
	pod := s.pod("known", s.both)
	pod.Annotations = map[string]string{"security.openshift.io/validated-scc-subject-type": "user", "openshift.io/scc": "anyuid"}
	expectPlace(t, s.create(pod), archfilter.Placed, "arm64")
	s.expectWarning("(timed out)")
}

func TestGatedPodOutlastsALookupThatTimesOut(t *testing.T) {
	t.Parallel()
	s := newFixture(t, "--lookup-budget=0s", "--registry-timeout=1s")
	s.registry.SetFault(testregistry.Hang)
	pod := s.createGated(s.pod(s.arm64))
	awaitMetric(t, s.Replica(), 1, "usher_image_lookups_total", "result=timed out")
	s.registry.SetFault(testregistry.Healthy)
	expectPlace(t, awaitUngated(t, pod), archfilter.Placed, "arm64")
}

func TestEveryReplicaInEveryModeEnforcesTheDeadline(t *testing.T) {
	t.Parallel()
	for mode, want := range map[string]struct {
		outcome archfilter.Outcome
		fits    string
	}{"on": {archfilter.Placed, "arm64"}, "audit": {archfilter.Released, anywhere}, "off": {archfilter.Released, anywhere}} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			const deadline = 3 * time.Second
			s := newFixture(t, "--placement="+mode, fmt.Sprint("--gate-deadline=", deadline), "--image-override=known=arm64")
			testenv.Must(t, s.Replica().Stop())
			s.registry.SetFault(testregistry.Hang)
			testenv.Must(t, cluster.Client.Create(t.Context(), &coordinationv1.Lease{
				ObjectMeta: metav1.ObjectMeta{Namespace: s.OwnNamespace, Name: "usher"},
				Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("another"), LeaseDurationSeconds: new(int32(3600)), RenewTime: new(metav1.NowMicro())},
			}))
			// Each replica would remove the gate, and only one may record an Event.
			followers := []*testenv.Replica{s.Add(t, "--leader-elect"), s.Add(t, "--leader-elect")}
			gated := s.pod("known", s.both)
			if mode == "on" {
				s.createGated(gated)
			} else {
				gated = strandedPod(t, s.Namespace, s.both)
			}

			expectPlace(t, awaitUngated(t, gated), want.outcome, want.fits)
			if age := time.Since(gated.CreationTimestamp.Time); age < deadline {
				t.Errorf("the gate was removed after %s", age)
			}
			awaitEvent(t, gated, "PlacementGateExpired", "deadline of 3s")
			if followers[0].Leads(t.Context()) || followers[1].Leads(t.Context()) {
				t.Error("a replica led, so the test shows nothing")
			}
		})
	}
}

func TestLabelThatOutlivesItsGateIsRemoved(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	pod := strandedPod(t, namespace, "web")
	pod.Spec.SchedulingGates = nil
	testenv.Must(t, cluster.Client.Update(t.Context(), pod))
	cluster.UsherIn(t, []string{namespace})
	if gates := awaitUngated(t, pod).Spec.SchedulingGates; len(gates) > 0 {
		t.Errorf("the pod has gates %v", gates)
	}
}

func TestLiftGatesKeepsToItsNamespaces(t *testing.T) {
	t.Parallel()
	ours, theirs := cluster.Namespace(t), cluster.Namespace(t)
	shared, unlabelled, foreign := strandedPod(t, ours, "web", otherGate), strandedPod(t, ours, "web"), strandedPod(t, theirs, "web")
	unlabelled.Labels = nil
	testenv.Must(t, cluster.Client.Update(t.Context(), unlabelled))

	for _, want := range []int{2, 0} {
		if removed, err := placement.LiftGates(t.Context(), cluster.Client, []string{ours}); err != nil || removed != want {
			t.Errorf("removed %d gates, %v; want %d", removed, err, want)
		}
	}
	expectPlace(t, awaitUngated(t, unlabelled), archfilter.Released, anywhere)
	if gates := awaitUngated(t, shared).Spec.SchedulingGates; len(gates) != 1 {
		t.Errorf("the pod has gates %v, want the other one", gates)
	}
	if removed, err := placement.LiftGates(t.Context(), cluster.Client, []string{foreign.Namespace}); err != nil || removed != 1 {
		t.Errorf("the other namespace had %d gates left, %v; want 1", removed, err)
	}
}

// The command removes every gate in the cluster, so this test runs before the parallel ones.
func TestTheDocumentedCommandRemovesGates(t *testing.T) {
	manual, err := os.ReadFile("../../docs/placement.md")
	testenv.Must(t, err)
	script := regexp.MustCompile("(?s)### Removing gates manually.*?```sh\n(.*?)```").FindSubmatch(manual)
	if script == nil {
		t.Fatal("the manual has no such command")
	}
	alone, shared := strandedPod(t, cluster.Namespace(t), "web"), strandedPod(t, cluster.Namespace(t), "web", otherGate)

	command := exec.CommandContext(t.Context(), "sh", "-ec", string(script[1]))
	command.Env = []string{"KUBECONFIG=" + cluster.Kubeconfig, "HOME=" + t.TempDir(), "PATH=" + filepath.Dir(cluster.Kubectl)}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if gates := slices.Concat(awaitUngated(t, alone).Spec.SchedulingGates, awaitUngated(t, shared).Spec.SchedulingGates); !slices.Equal(gates, []corev1.PodSchedulingGate{otherGate}) {
		t.Errorf("the pods have gates %v, want only the other one", gates)
	}
}
