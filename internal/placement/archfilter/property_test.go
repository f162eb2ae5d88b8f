package archfilter

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"pgregory.net/rapid"
)

var (
	someArchitectures = []string{"amd64", "arm64", "s390x"}
	someZones         = []string{"east", "west"}
	someNodeNames     = []string{"one", "two"}
)

func subsetOf(values []string, least int) *rapid.Generator[[]string] {
	return rapid.Map(rapid.SliceOfNDistinct(rapid.SampledFrom(values), least, len(values), rapid.ID), func(subset []string) []string {
		slices.Sort(subset)
		return subset
	})
}

var expressions = rapid.Custom(func(t *rapid.T) corev1.NodeSelectorRequirement {
	e := corev1.NodeSelectorRequirement{
		Key:      rapid.SampledFrom([]string{corev1.LabelArchStable, LabelArchBeta, "zone"}).Draw(t, "key"),
		Operator: rapid.SampledFrom([]corev1.NodeSelectorOperator{"In", "In", "NotIn", "Exists", "DoesNotExist"}).Draw(t, "operator"),
	}
	if e.Operator == "In" || e.Operator == "NotIn" {
		values := someArchitectures
		if e.Key == "zone" {
			values = someZones
		}
		e.Values = subsetOf(values, 1).Draw(t, "values")
	}
	return e
})

var terms = rapid.Custom(func(t *rapid.T) corev1.NodeSelectorTerm {
	term := corev1.NodeSelectorTerm{MatchExpressions: rapid.SliceOfN(expressions, 0, 2).Draw(t, "expressions")}
	if rapid.IntRange(0, 3).Draw(t, "fields") == 3 {
		term.MatchFields = []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: "In", Values: someNodeNames[:1]}}
	}
	return term
})

var pods = rapid.Custom(func(t *rapid.T) *corev1.Pod {
	preferred := rapid.Custom(func(t *rapid.T) corev1.PreferredSchedulingTerm {
		return corev1.PreferredSchedulingTerm{Weight: rapid.Int32Range(1, 2).Draw(t, "weight"), Preference: terms.Draw(t, "term")}
	})
	required := rapid.Map(rapid.SliceOfN(terms, 0, 3), func(terms []corev1.NodeSelectorTerm) corev1.NodeSelector {
		return corev1.NodeSelector{NodeSelectorTerms: terms}
	})
	pod := &corev1.Pod{}
	switch rapid.IntRange(0, 5).Draw(t, "affinity") {
	case 4:
	case 5:
		pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{}}
	default:
		pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution:  rapid.Ptr(required, true).Draw(t, "required"),
			PreferredDuringSchedulingIgnoredDuringExecution: rapid.SliceOfN(preferred, 0, 2).Draw(t, "preferred"),
		}}
	}
	pod.Spec.NodeSelector = rapid.SampledFrom([]map[string]string{
		nil, nil, {"zone": "east"}, {corev1.LabelArchStable: "arm64"}, {LabelArchBeta: "amd64"},
	}).Draw(t, "selector")
	pod.Spec.Tolerations = rapid.SampledFrom([][]corev1.Toleration{
		nil, {{Key: "other"}}, {{Key: corev1.LabelArchStable, Value: arm64, Effect: corev1.TaintEffectNoSchedule}},
	}).Draw(t, "tolerations")
	pod.Spec.SchedulingGates = rapid.SampledFrom([][]corev1.PodSchedulingGate{nil, {{Name: "example.com/quota"}}}).Draw(t, "gates")
	pod.Labels = rapid.SampledFrom([]map[string]string{nil, {"app": "web"}}).Draw(t, "labels")
	pod.Annotations = rapid.SampledFrom([]map[string]string{nil, {"note": "kept"}}).Draw(t, "annotations")
	return pod
})

func drawImages(t *rapid.T, name string) []ImageArch {
	images := make([]ImageArch, rapid.IntRange(1, 2).Draw(t, "images"))
	for i := range images {
		images[i].Image = fmt.Sprint(name, i)
		if rapid.IntRange(0, 7).Draw(t, "unknown") == 7 {
			images[i].Unknown = "not found"
		} else {
			images[i].Architectures = subsetOf(someArchitectures, 1).Draw(t, "architectures")
		}
	}
	return images
}

var architectureSets = rapid.OneOf(
	rapid.SampledFrom([]ArchitectureSet{{}, {All: true}}),
	rapid.Map(subsetOf(someArchitectures, 1), func(listed []string) ArchitectureSet { return ArchitectureSet{Listed: listed} }),
)

func drawPolicy(t *rapid.T) *Policy {
	return &Policy{
		Architectures: architectureSets.Draw(t, "set"),
		Weight:        rapid.MapOf(rapid.SampledFrom(someArchitectures), rapid.Int32Range(1, 2)).Draw(t, "weights"),
		Fallback:      rapid.SampledFrom([]Architecture{"", "", amd64}).Draw(t, "fallback"),
		TolerateArm:   rapid.Bool().Draw(t, "tolerate"),
		Autopilot:     rapid.Bool().Draw(t, "autopilot"),
	}
}

func everyNode() (nodes []*corev1.Node) {
	for _, arch := range append(someArchitectures, "ppc64le") {
		for _, name := range someNodeNames {
			for _, zone := range append(someZones, "") {
				labels := map[string]string{corev1.LabelArchStable: arch, LabelArchBeta: arch}
				if zone != "" {
					labels["zone"] = zone
				}
				nodes = append(nodes, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}})
			}
		}
	}
	return nodes
}

func fits(t rapid.TB, pod *corev1.Pod, node *corev1.Node) bool {
	matches, err := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
	if err != nil {
		t.Fatal(err)
	}
	return matches
}

// apply patches the pod's JSON, as the API server does. The patch sees only what Trim keeps.
func apply(t rapid.TB, pod *corev1.Pod, record Record) *corev1.Pod {
	t.Helper()
	encoded := PatchFor(Trim(pod), record).JSON()
	patch, err := jsonpatch.DecodePatch(encoded)
	if err != nil {
		t.Fatalf("%s: %v", encoded, err)
	}
	object, err := json.Marshal(pod)
	if err == nil {
		object, err = patch.Apply(object)
	}
	patched := &corev1.Pod{}
	if err == nil {
		err = json.Unmarshal(object, patched)
	}
	if err != nil {
		t.Fatalf("applying %s: %v", encoded, err)
	}
	return patched
}

func place(t rapid.TB, policy *Policy, pod *corev1.Pod, images []ImageArch) *corev1.Pod {
	t.Helper()
	return apply(t, pod, admit(policy, Trim(pod), images))
}

func admit(policy *Policy, pod *corev1.Pod, images []ImageArch) Record {
	if awaited := Awaited(pod, images); len(awaited) > 0 {
		return Record{Outcome: Gated, Awaited: awaited}
	}
	return policy.Decide(pod, images).Record
}

// samePods ignores an empty affinity, which means nothing to the scheduler.
func samePods(t rapid.TB, want, got *corev1.Pod) {
	t.Helper()
	want, got = want.DeepCopy(), got.DeepCopy()
	for _, pod := range []*corev1.Pod{want, got} {
		if pod.Spec.Affinity == nil {
			pod.Spec.Affinity = &corev1.Affinity{}
		}
		if pod.Spec.Affinity.NodeAffinity == nil {
			pod.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{}
		}
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("the pods differ (-want +got):\n%s", diff)
	}
}

// hasDeadTerm reports whether a term fits no node for a reason that is not its architecture. Placement does not reason about
// other labels, so it assumes that such a term can fit.
func hasDeadTerm(t rapid.TB, pod *corev1.Pod, nodes []*corev1.Node) bool {
	return slices.ContainsFunc(requiredTerms(&pod.Spec), func(term corev1.NodeSelectorTerm) bool {
		zonal := slices.DeleteFunc(slices.Clone(term.MatchExpressions), func(e corev1.NodeSelectorRequirement) bool { return e.Key != "zone" })
		probe := requiring(corev1.NodeSelectorTerm{MatchExpressions: zonal})
		if zone, ok := pod.Spec.NodeSelector["zone"]; ok {
			probe.Spec.NodeSelector = map[string]string{"zone": zone}
		}
		return len(zonal) > 0 && !slices.ContainsFunc(nodes, func(node *corev1.Node) bool { return fits(t, probe, node) })
	})
}

func TestListedNodeFitsExactlyWhenItFittedAndRunsEveryImageAndNoMoreIsWritten(t *testing.T) {
	nodes, seen := everyNode(), map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			pod, images, policy := pods.Draw(t, "pod"), drawImages(t, "app"), drawPolicy(t)
			// These two narrow on purpose where the images do not call for it.
			policy.Fallback, policy.Autopilot = "", false
			admitted := place(t, policy, pod, images)
			outcome, written := RecordOf(admitted).Outcome, !cmp.Equal(requiredTerms(&pod.Spec), requiredTerms(&admitted.Spec), cmpopts.EquateEmpty())
			seen[fmt.Sprint(outcome, " ", written)]++
			if outcome != Placed && !cmp.Equal(pod.Spec, admitted.Spec, cmpopts.EquateEmpty()) {
				t.Fatalf("a pod with outcome %s was changed: %s", outcome, cmp.Diff(pod.Spec, admitted.Spec))
			}
			excludesSome := false
			for _, node := range nodes {
				arch, fitted, fitsNow := node.Labels[corev1.LabelArchStable], fits(t, pod, node), fits(t, admitted, node)
				suits := fitted && !slices.ContainsFunc(images, func(image ImageArch) bool {
					return image.Unknown == "" && !slices.Contains(image.Architectures, arch)
				})
				switch {
				case fitsNow && !fitted:
					t.Fatalf("node %v fits only after admission, with %v", node.Labels, admitted.Spec.Affinity)
				case !policy.Architectures.Has(arch):
				case outcome == Conflict && suits:
					t.Fatalf("a conflict, though node %v suits the pod", node.Labels)
				case outcome != Conflict && fitsNow != suits:
					t.Fatalf("node %s %v: fits is %t, want %t, with %v", node.Name, node.Labels, fitsNow, suits, admitted.Spec.Affinity)
				case fitted && !fitsNow:
					excludesSome = true
				}
			}
			if written && !excludesSome && !policy.Architectures.All && !hasDeadTerm(t, pod, nodes) {
				t.Fatalf("the affinity %v excludes no listed node", admitted.Spec.Affinity)
			}
		}
	})
	for _, want := range []string{"placed true", "placed false", "conflict false", "unknown false"} {
		if seen[want] == 0 {
			t.Errorf("the pods drawn miss the case %q: %v", want, seen)
		}
	}
}

func TestOnlyWhatThePodAndTheSetAllowIsListed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			pod, policy := pods.Draw(t, "pod"), drawPolicy(t)
			for _, arch := range policy.Decide(pod, drawImages(t, "app")).Architectures {
				if set := policy.Architectures; !set.All && (!set.Has(arch) || !Filter(&pod.Spec, Record{}, arch)) {
					t.Fatalf("%s is listed", arch)
				}
			}
		}
	})
}

func TestCopyWithoutItsAnnotationGainsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			policy, images := drawPolicy(t), drawImages(t, "app")
			copied := &corev1.Pod{Spec: place(t, policy, pods.Draw(t, "pod"), images).Spec}
			if diff := cmp.Diff(copied.Spec, place(t, policy, copied, images).Spec); diff != "" {
				t.Fatalf("the copy changed:\n%s", diff)
			}
		}
	})
}

func TestSecondCallChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		policy, images := drawPolicy(t), drawImages(t, "app")
		images[0].Pending = images[0].Unknown != "" && rapid.Bool().Draw(t, "pending")
		placed := place(t, policy, pods.Draw(t, "pod"), images)
		if patch := PatchFor(placed, admit(policy, placed, images)); len(patch) > 0 {
			t.Fatalf("the second call patches %s", patch.JSON())
		}
	})
}

func TestSecondCallWithAnotherContainerDecidesAsAFirstWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		policy, pod, images := drawPolicy(t), pods.Draw(t, "pod"), drawImages(t, "app")
		all := slices.Concat(images, drawImages(t, "sidecar"))
		samePods(t, place(t, policy, pod, all), place(t, policy, place(t, policy, pod, images), all))
	})
}

func TestGatedPodEndsAsAnInlineOneByAppendingAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		policy, pod, images := drawPolicy(t), pods.Draw(t, "pod"), drawImages(t, "app")
		gated := pod
		if rapid.Bool().Draw(t, "placed before the sidecar came") {
			gated = place(t, policy, gated, drawImages(t, "first"))
		}
		gated = place(t, policy, gated, []ImageArch{{Image: "slow", Unknown: "timed out", Pending: true}})
		if !IsGated(gated) || gated.Labels[GatedLabel] != GatedValue {
			t.Fatalf("the pod is not gated and labelled: %v", gated)
		}
		for _, op := range PatchFor(gated, policy.Decide(gated, images).Record) {
			if op.Op != "add" && op.Path != itemPath(gatesPath, gateIndex(gated)) && op.Path != memberPath(labelsPath, GatedLabel) {
				t.Fatalf("the API server would refuse to %s %s", op.Op, op.Path)
			}
		}
		samePods(t, place(t, policy, pod, images), place(t, policy, gated, images))
	})
}

func TestRecordIsWrittenAsItsTagsSay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		record := rapid.Make[Record]().Draw(t, "record")
		var got Record
		if err := json.Unmarshal([]byte(record.String()), &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(record, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("(-written +read):\n%s", diff)
		}
	})
}
