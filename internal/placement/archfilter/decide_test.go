package archfilter

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func parsePolicy(args string) (*Policy, error) {
	policy, flags := &Policy{}, pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Usage = func() {}
	policy.Bind(flags)
	return policy, flags.Parse(strings.Fields(args))
}

func TestDecide(t *testing.T) {
	var (
		both    = ImageArch{Image: "web", Architectures: []string{"amd64", "arm64"}}
		many    = ImageArch{Image: "nginx", Architectures: []string{"386", "amd64", "arm", "arm64", "s390x"}}
		amd     = ImageArch{Image: "legacy", Architectures: []string{"amd64"}}
		arm     = ImageArch{Image: "graviton", Architectures: []string{"arm64"}}
		x86     = ImageArch{Image: "old", Architectures: []string{"386"}}
		arm32   = ImageArch{Image: "pi", Architectures: []string{"arm"}}
		missing = ImageArch{Image: "typo", Unknown: "not found"}
		unknown = []UnknownImage{{Image: "typo", Reason: "not found"}}

		two, onlyAMD, onlyArm = both.Architectures, amd.Architectures, arm.Architectures
	)
	tests := map[string]struct {
		flags, selected string
		images          []ImageArch
		want            Record
		warning         string
	}{
		"the narrowest image is named": {
			images: []ImageArch{both, amd},
			want:   Record{Outcome: Placed, Fits: onlyAMD, Architectures: onlyAMD, NarrowedBy: []string{"legacy"}},
		},
		"an image that runs everywhere needs nothing": {images: []ImageArch{many}, want: Record{Outcome: Placed, Fits: two}},
		"only the cluster's architectures are listed": {
			flags: "--architectures=amd64,arm64,ppc64le", images: []ImageArch{many},
			want: Record{Outcome: Placed, Fits: two, Architectures: two, NarrowedBy: []string{"nginx"}},
		},
		"all lists every build": {
			flags: "--architectures=all", selected: "arm64", images: []ImageArch{many},
			want: Record{Outcome: Placed, Fits: onlyArm, Architectures: many.Architectures, NarrowedBy: []string{"nginx"}},
		},
		"the user's choice is not hidden": {selected: "arm64", images: []ImageArch{both}, want: Record{Outcome: Placed, Fits: onlyArm}},
		"a choice outside the set is left alone": {
			flags: "--weight=s390x=5", selected: "s390x", images: []ImageArch{many},
			want: Record{Outcome: Placed, Fits: []string{"s390x"}, NarrowedBy: []string{"nginx"}},
		},
		"a choice outside the set that an image lacks": {
			selected: "s390x", images: []ImageArch{both},
			want: Record{Outcome: Conflict, NarrowedBy: []string{"web"}}, warning: `"web" has amd64, arm64`,
		},
		"no build in the set": {
			flags: "--architectures=arm64", images: []ImageArch{amd},
			want: Record{Outcome: Conflict, NarrowedBy: []string{"legacy"}}, warning: "none of the cluster's architectures (arm64)",
		},
		"386 runs on amd64": {
			images: []ImageArch{both, x86},
			want:   Record{Outcome: Placed, Fits: onlyAMD, Architectures: onlyAMD, NarrowedBy: []string{"old"}},
		},
		"arm runs on arm64, with a warning": {
			images: []ImageArch{both, arm32},
			want:   Record{Outcome: Placed, Fits: onlyArm, Architectures: onlyArm, NarrowedBy: []string{"pi"}}, warning: `"pi" has only a 32-bit build`,
		},
		"arm stays arm where the cluster has it": {
			flags: "--architectures=arm,arm64", images: []ImageArch{arm32},
			want: Record{Outcome: Placed, Fits: arm32.Architectures, Architectures: arm32.Architectures, NarrowedBy: []string{"pi"}},
		},
		"arm does not count beside a build in the set": {
			images: []ImageArch{{Image: "mixed", Architectures: []string{"amd64", "arm"}}},
			want:   Record{Outcome: Placed, Fits: onlyAMD, Architectures: onlyAMD, NarrowedBy: []string{"mixed"}},
		},
		"weights and the toleration": {
			flags: "--weight=aarch64=100,s390x=5 --tolerate-arm", images: []ImageArch{many},
			want: Record{Outcome: Placed, Fits: two, Preferred: []Preference{{"arm64", 100}}, Tolerated: true},
		},
		"neither, for an architecture that the user rules out": {
			flags: "--weight=arm64=100 --tolerate-arm", selected: "amd64", images: []ImageArch{both},
			want: Record{Outcome: Placed, Fits: onlyAMD},
		},
		"neither, beside an unknown image": {
			flags: "--weight=arm64=100 --tolerate-arm --gke-autopilot", images: []ImageArch{both, missing},
			want:    Record{Outcome: Placed, Fits: two, Unknown: unknown},
			warning: `image "typo" is unknown (not found)`,
		},
		"Autopilot is told of Arm": {
			flags: "--tolerate-arm --gke-autopilot", images: []ImageArch{many},
			want: Record{Outcome: Placed, Fits: two, Architectures: two, Tolerated: true},
		},
		"Autopilot is not told without the toleration": {flags: "--gke-autopilot", images: []ImageArch{many}, want: Record{Outcome: Placed, Fits: two}},
		"nothing known": {
			images: []ImageArch{missing}, want: Record{Outcome: Unknown, Unknown: unknown}, warning: `"typo"`,
		},
		"the fallback": {
			flags: "--fallback-arch=x86_64", images: []ImageArch{both, missing},
			want:    Record{Outcome: Placed, Fits: onlyAMD, Architectures: onlyAMD, Unknown: unknown, Fallback: "amd64"},
			warning: "assuming that it is amd64",
		},
		"the fallback gives way to a known image": {
			flags: "--fallback-arch=amd64", images: []ImageArch{arm, missing},
			want:    Record{Outcome: Placed, Fits: onlyArm, Architectures: onlyArm, NarrowedBy: []string{"graviton"}, Unknown: unknown},
			warning: "ignores it",
		},
		"the fallback gives way to the user": {
			flags: "--fallback-arch=amd64", selected: "arm64", images: []ImageArch{missing},
			want: Record{Outcome: Unknown, Unknown: unknown}, warning: "ignores it",
		},
		"no common architecture": {
			images:  []ImageArch{both, amd, arm},
			want:    Record{Outcome: Conflict, NarrowedBy: []string{"legacy", "graviton"}},
			warning: `"legacy" has amd64; "graviton" has arm64`,
		},
		"no build for the system": {
			images: []ImageArch{{Image: "windows-only"}},
			want:   Record{Outcome: Conflict, NarrowedBy: []string{"windows-only"}}, warning: `on "linux": "windows-only" has none`,
		},
		"none that the user allows": {
			selected: "arm64", images: []ImageArch{amd},
			want: Record{Outcome: Conflict, NarrowedBy: []string{"legacy"}}, warning: `nodeSelector or node affinity allows no architecture that suits every image: "legacy" has amd64`,
		},
		"no images": {want: Record{Outcome: Skipped}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			policy, err := parsePolicy(test.flags)
			if err != nil {
				t.Fatal(err)
			}
			pod := &corev1.Pod{}
			if test.selected != "" {
				pod.Spec.NodeSelector = map[string]string{corev1.LabelArchStable: test.selected}
			}
			got := policy.Decide(pod, test.images)
			if diff := cmp.Diff(test.want, got.Record, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(Record{}, "Problem")); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if (got.Outcome == Conflict) != (got.Problem != "") {
				t.Errorf("the outcome is %s and the problem %q", got.Outcome, got.Problem)
			}
			if warnings := strings.Join(got.Warnings, "\n"); !strings.Contains(warnings, test.warning) || test.warning == "" && warnings != "" {
				t.Errorf("the warnings are %q, want %q", warnings, test.warning)
			}
		})
	}
}

func TestThePodsOwnPreferencesOverrideWeights(t *testing.T) {
	east, west := termIn("zone", "east"), termIn("zone", "west")
	preferring := requiring(east)
	preferring.Spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.PreferredSchedulingTerm{{Weight: 1, Preference: west}}
	policy := &Policy{Weight: WeightArgs{arm64: 100}}
	for pod, want := range map[*corev1.Pod]int{requiring(east): 1, requiring(east, west): 0, preferring: 0} {
		if got := policy.Decide(pod, builtFor(amd64, arm64)).Preferred; len(got) != want {
			t.Errorf("%v gains %v, want %d preferences", pod.Spec.Affinity, got, want)
		}
	}
}

func TestPodIsNotGatedIfOpenShiftWouldKeepTheGate(t *testing.T) {
	for _, test := range []struct {
		subject, scc string
		gated        bool
	}{{"", "", true}, {"serviceaccount", "anyuid", true}, {"user", "restricted-v2", true}, {"user", "anyuid", false}} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{
			"security.openshift.io/validated-scc-subject-type": test.subject, "openshift.io/scc": test.scc,
		}}}
		if awaited := Awaited(Trim(pod), []ImageArch{{Image: "slow", Unknown: "timed out", Pending: true}}); len(awaited) > 0 != test.gated {
			t.Errorf("%+v: the pod awaits %q", test, awaited)
		}
	}
}

func TestUsersOwnListIsNeverTakenForOurs(t *testing.T) {
	own := termIn(corev1.LabelArchStable, amd64, arm64)
	policy := &Policy{}
	withSidecar := place(t, policy, place(t, policy, requiring(own), builtFor(amd64, arm64)), builtFor(amd64))
	want := slices.Concat(own.MatchExpressions, termIn(corev1.LabelArchStable, amd64).MatchExpressions)
	if diff := cmp.Diff(want, requiredTerms(&withSidecar.Spec)[0].MatchExpressions); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPodsOfTheFirstReleaseAreUnderstood(t *testing.T) {
	const (
		placed = `{"metadata":{"annotations":{"usher.dev/placement-decision":
			"{\"outcome\":\"placed\",\"architectures\":[\"amd64\",\"arm64\",\"s390x\"],\"narrowedBy\":[\"web\"],\"preferred\":[{\"architecture\":\"arm64\",\"weight\":9}],\"tolerated\":true}"}},
			"spec":{"tolerations":[{"key":"kubernetes.io/arch","operator":"Equal","value":"arm64","effect":"NoSchedule"}],"affinity":{"nodeAffinity":{
			"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchExpressions":[
				{"key":"zone","operator":"In","values":["east"]},{"key":"kubernetes.io/arch","operator":"In","values":["amd64","arm64","s390x"]}]}]},
			"preferredDuringSchedulingIgnoredDuringExecution":[{"weight":9,"preference":{"matchExpressions":[{"key":"kubernetes.io/arch","operator":"In","values":["arm64"]}]}}]}}}}`
		gated = `{"metadata":{"labels":{"usher.dev/placement-gated":"true"},"annotations":{"usher.dev/placement-decision":"{\"outcome\":\"gated\",\"awaited\":[\"web\"]}"}},
			"spec":{"schedulingGates":[{"name":"usher.dev/placement"}],"affinity":{"nodeAffinity":{
			"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"zone","operator":"In","values":["east"]}]}]}}}}}`
	)
	for _, stored := range []string{placed, gated} {
		var pod corev1.Pod
		if err := json.Unmarshal([]byte(stored), &pod); err != nil {
			t.Fatal(err)
		}
		if !Filter(&pod.Spec, RecordOf(&pod), "ppc64le") {
			t.Errorf("the first release's list is taken for the user's in %s", stored)
		}
		for _, images := range [][]ImageArch{builtFor(amd64), builtFor(amd64, arm64, "s390x")} {
			samePods(t, place(t, &Policy{}, requiring(termIn("zone", "east")), images), place(t, &Policy{}, &pod, images))
		}
	}
}

func TestThousandsOfTermsGainABoundedPatch(t *testing.T) {
	pod := requiring(slices.Repeat([]corev1.NodeSelectorTerm{termIn("zone", "east")}, 3000)...)
	decision := (&Policy{}).Decide(pod, builtFor(amd64))
	if patch := PatchFor(pod, decision.Record); len(patch) > 0 || !strings.Contains(strings.Join(decision.Warnings, ""), "use fewer terms") {
		t.Errorf("the patch has %d operations, and the warnings are %q", len(patch), decision.Warnings)
	}
}

func builtFor(architectures ...string) []ImageArch {
	return []ImageArch{{Image: "web", Architectures: architectures}}
}

func termIn(key string, values ...string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}}}
}

func requiring(terms ...corev1.NodeSelectorTerm) *corev1.Pod {
	return &corev1.Pod{Spec: corev1.PodSpec{Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms},
	}}}}
}

func TestPodsOS(t *testing.T) {
	windows := map[string]string{corev1.LabelOSStable: "windows"}
	for want, spec := range map[string]corev1.PodSpec{
		"linux":   {},
		"windows": {NodeSelector: windows},
		"plan9":   {NodeSelector: windows, OS: &corev1.PodOS{Name: "plan9"}},
	} {
		if got := OS(&spec); got != want {
			t.Errorf("OS = %s, want %s", got, want)
		}
	}
}

func TestExempt(t *testing.T) {
	for name, pod := range map[string]corev1.Pod{
		"bound":     {Spec: corev1.PodSpec{NodeName: "one"}},
		"mirror":    {ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{corev1.MirrorPodAnnotationKey: ""}}},
		"opted out": {ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{OptOutLabel: OptOutValue}}},
		"daemon":    {ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Kind: "DaemonSet"}}}},
	} {
		if !Exempt(Trim(&pod)) {
			t.Errorf("a %s pod is not exempt", name)
		}
	}
	ordinary := metav1.ObjectMeta{Labels: map[string]string{OptOutLabel: "on"}, OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet"}}}
	if Exempt(&corev1.Pod{ObjectMeta: ordinary}) {
		t.Error("an ordinary pod is exempt")
	}
}

func TestBadFlagsSayHowToFixThem(t *testing.T) {
	for args, want := range map[string]string{
		"--architectures=all,amd64":   "not both",
		"--architectures=linux/amd64": "is not an architecture",
		"--weight=arm64=0":            "from 1 to 100",
		"--weight=arm64=101":          "from 1 to 100",
		"--weight=arm64":              "as in arm64=100",
		"--weight=arm/v7=1":           "kubernetes.io/arch",
		"--fallback-arch=unknown":     "such as amd64",
		"--image-override=web":        "GLOB=ignore",
		`--image-override=web=a"b`:    "is not an architecture",
		"--image-override=web=amd64,": "is not an architecture",
	} {
		if _, err := parsePolicy(args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %q in it", args, err, want)
		}
	}
}
