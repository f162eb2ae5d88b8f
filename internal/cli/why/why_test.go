package why

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"mvdan.cc/sh/v3/shell"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/placement/placer"
	"github.com/usher/usher/internal/testing/builders"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// These are the states that a real cluster does not give on demand. e2e/live has the others.

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) metav1.Time { return metav1.NewTime(now.Add(-d)) }

type objects []client.Object

func (all objects) List(_ context.Context, query inventory.Query) ([]client.Object, error) {
	return slices.DeleteFunc(slices.Clone(all), func(o client.Object) bool { return o.GetObjectKind().GroupVersionKind() != query.Kind }), nil
}

func named[T client.Object](object T, kind schema.GroupVersionKind, name string, owner client.Object) T {
	object.GetObjectKind().SetGroupVersionKind(kind)
	object.SetName(name)
	object.SetNamespace("team")
	object.SetUID(types.UID(kind.Kind + name))
	object.SetCreationTimestamp(ago(time.Hour))
	if owner != nil {
		object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GetObjectKind().GroupVersionKind())})
	}
	return object
}

func pod(name string, owner client.Object, phase corev1.PodPhase, containers ...corev1.ContainerStatus) *corev1.Pod {
	return named(&corev1.Pod{
		Spec:   corev1.PodSpec{NodeName: "arm", Containers: []corev1.Container{{Name: "main", Image: "agent:3"}}},
		Status: corev1.PodStatus{Phase: phase, ContainerStatuses: containers},
	}, inventory.Pod, name, owner)
}

func with[T any](object T, edit func(T)) T {
	edit(object)
	return object
}

func exit(container string, code int32, reason, message string) corev1.ContainerStatus {
	return corev1.ContainerStatus{Name: container, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, Message: message}}}
}

func restarted(since time.Duration) corev1.ContainerStatus {
	return corev1.ContainerStatus{
		Name: "main", RestartCount: 4, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
		LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled", FinishedAt: ago(since)}},
	}
}

func node(name, arch string) client.Object {
	return with(named(&corev1.Node{}, inventory.Node, name, nil), func(n *corev1.Node) { n.Labels = map[string]string{corev1.LabelArchStable: arch} })
}

func placed(record archfilter.Record, message string) *corev1.Pod {
	return with(pod("p", nil, corev1.PodPending), func(p *corev1.Pod) {
		p.Annotations, p.Spec.NodeName = map[string]string{archfilter.Annotation: record.String()}, ""
		p.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelArchStable, Operator: "In", Values: record.Architectures}}}},
		}}}
		p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: message}}
	})
}

func application(state spark.ApplicationStateType, edit func(*spark.SparkApplication)) *spark.SparkApplication {
	return with(named(&spark.SparkApplication{Status: spark.SparkApplicationStatus{AppState: spark.ApplicationState{State: state}}}, inventory.Application, "etl", nil), edit)
}

func TestExplain(t *testing.T) {
	pulling := corev1.ContainerStatus{Name: "main", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}}
	evict := func(p *corev1.Pod) { p.Status.Reason, p.Status.Message = "Evicted", "The node was low on memory" }
	set := named(&appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Replicas: new(int32(1))}, Status: appsv1.StatefulSetStatus{ReadyReplicas: 1}}, appsv1.SchemeGroupVersion.WithKind("StatefulSet"), "db", nil)
	training := named(&unstructured.Unstructured{}, schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Training"}, "t", nil)
	job := named(&batchv1.Job{}, batchv1.SchemeGroupVersion.WithKind("Job"), "j", training)
	exp := named(&katib.Experiment{Status: katib.ExperimentStatus{TrialsRunning: 2, Conditions: katib.Conditions{{Type: katib.ExperimentRunning, Status: "True"}}}}, inventory.Experiment, "tune", nil)
	trial := named(&katib.Trial{}, inventory.Trial, "tune-1", exp)
	onAMD := archfilter.Record{Outcome: archfilter.Placed, Architectures: []string{"amd64"}, NarrowedBy: []string{"agent:3"}}
	failedApp := application(spark.FailedState, func(a *spark.SparkApplication) {
		a.Status.DriverInfo.PodName, a.Status.Attempts = "driver", []spark.Attempt{{Reason: "Error", ExitCode: new(int32(255)), Log: []string{"exec /entrypoint.sh: exec format error"}}}
	})

	for name, c := range map[string]struct {
		// The first is the one to explain.
		cluster objects
		verdict Verdict
		reason  string
		words   string
	}{
		"a pod that was killed for its memory and runs again": {objects{pod("p", nil, corev1.PodRunning, restarted(time.Minute))}, Degraded, "OOMKilled", "--container=main --previous -n team"},
		"the same an hour later":                              {objects{pod("p", nil, corev1.PodRunning, restarted(time.Hour))}, Healthy, "", "Nothing is wrong"},
		"an evicted pod":                                      {objects{with(pod("p", nil, corev1.PodFailed, exit("main", 137, "Error", "")), evict)}, Failed, "Evicted", "low on memory"},
		"a pod whose sidecar was stopped with it": {objects{with(pod("p", nil, corev1.PodFailed, exit("main", 3, "Error", "")), func(p *corev1.Pod) {
			p.Status.InitContainerStatuses = []corev1.ContainerStatus{exit("proxy", 143, "Error", "")}
		})}, Failed, "Error", "Container main exited with code 3"},
		"a pod that does not go": {objects{with(pod("p", nil, corev1.PodRunning), func(p *corev1.Pod) {
			p.DeletionTimestamp, p.Finalizers = new(ago(time.Hour)), []string{"example.com/backup"}
		})}, Stuck, terminating, "example.com/backup"},
		"a pod that keeps Usher's gate": {objects{with(pod("p", nil, corev1.PodPending), func(p *corev1.Pod) {
			p.Spec.NodeName, p.Spec.SchedulingGates = "", []corev1.PodSchedulingGate{{Name: archfilter.Gate}}
		})}, Stuck, gateNotLifted, "usher doctor"},
		"a message that would move the cursor": {objects{pod("p", nil, corev1.PodFailed, exit("main", 1, "Error", "\x1b[2J\nNothing is wrong"))}, Failed, "Error", `\x1b[2J\nNothing`},
		"an image for no node that is left":    {objects{placed(onAMD, "node affinity"), node("arm", "arm64")}, Stuck, noNodeOfArch, "the image agent:3 is built for amd64.\nThe nodes that it could otherwise use: 1 arm64."},
		"an image for nodes that are full": {
			objects{placed(onAMD, "1 Insufficient cpu, 1 didn't match node affinity"), node("arm", "arm64"), node("amd", "amd64")}, Stuck, "Unschedulable", "has room. Or build the image",
		},
		"an image that was assumed to be amd64": {objects{
			placed(archfilter.Record{Architectures: []string{"amd64"}, Fallback: "amd64", Unknown: []archfilter.UnknownImage{{Image: "agent:3"}}}, "node affinity"), node("arm", "arm64"),
		}, Stuck, noNodeOfArch, "could not look up the image agent:3, and assumed amd64"},

		"a workload that has replaced an evicted pod": {objects{set, with(pod("old", set, corev1.PodFailed), evict), pod("new", set, corev1.PodRunning)}, Healthy, "", "1 of 1"},
		"a rollout whose new pod is stuck":            {objects{set, pod("old", set, corev1.PodRunning), pod("new", set, corev1.PodPending, pulling)}, Degraded, "ImagePullBackOff", "Pod new"},
		"a pod that names an owner in another namespace": {
			objects{set, with(pod("forged", set, corev1.PodPending, pulling), func(p *corev1.Pod) { p.Namespace = "other" })}, Healthy, "", "1 of 1",
		},
		"a kind that Usher does not know": {objects{training, job, pod("worker", job, corev1.PodPending, pulling)}, Stuck, "ImagePullBackOff", "Pod worker"},
		"the same with no pod":            {objects{training}, Unknown, "", "is not known"},
		"a Job between two tries":         {objects{job, pod("try", job, corev1.PodFailed, exit("main", 1, "Error", ""))}, Degraded, "Error", "Pod try"},
		"owners in a cycle":               {objects{named(set.DeepCopy(), set.GroupVersionKind(), "db", set), pod("p", set, corev1.PodPending, pulling)}, Stuck, "ImagePullBackOff", "Pod p"},

		"an experiment with one stuck trial": {objects{exp, trial, pod("worker", trial, corev1.PodPending, pulling)}, Degraded, "ImagePullBackOff", "Pod worker"},
		"an experiment whose trials all fail": {objects{
			with(exp.DeepCopy(), func(e *katib.Experiment) {
				e.Status.TrialsFailed, e.Status.FailedTrialList = 2, []string{"tune-0", "tune-1"}
			}),
			with(trial.DeepCopy(), func(t *katib.Trial) {
				t.Status.Conditions, t.Status.LastFailure = katib.Conditions{{Type: katib.TrialFailed, Status: "True"}}, &katib.PodFailure{Pod: "worker", Reason: "OOMKilled"}
			}),
		}, Degraded, "OOMKilled", "none has a result.\nTrial tune-1"},
		"a trial that no one runs": {objects{trial}, Stuck, noController, "usher doctor"},
		"a driver on the wrong architecture": {
			objects{failedApp, pod("driver", failedApp, corev1.PodFailed, exit("main", 255, "Error", "")), node("arm", "arm64")}, Failed, wrongArchitecture, "agent:3 is built for amd64.\nIts node arm is arm64.",
		},
		"a driver that was killed for its memory": {
			objects{application(spark.FailedState, func(a *spark.SparkApplication) { a.Status.Attempts = []spark.Attempt{{Reason: "OOMKilled"}} })}, Failed, "OOMKilled", "memoryOverhead",
		},
		"an application that Kueue holds": {objects{application(spark.SuspendedState, func(a *spark.SparkApplication) {
			a.Spec.Suspend, a.Status.AppState.ErrorMessage = new(true), "waiting for Kueue to admit it from the queue q"
			a.Status.Conditions = []metav1.Condition{{Type: spark.ConditionWaiting, Reason: queued}}
		})}, Waiting, queued, "It is waiting for Kueue"},
		"a suspended application": {
			objects{application(spark.SuspendedState, func(a *spark.SparkApplication) { a.Spec.Suspend = new(true) })}, Waiting, suspended,
			`kubectl patch sparkapplication/etl --type=merge -p '{"spec":{"suspend":false}}' -n team`,
		},
		"a schedule that has missed its time": {objects{named(&spark.ScheduledSparkApplication{
			Status: spark.ScheduledSparkApplicationStatus{ScheduleState: spark.ScheduledState, ObservedSchedule: "@daily", NextRun: ago(time.Hour)},
		}, inventory.Schedule, "nightly", nil)}, Stuck, noController, "2026-03-01T11:00:00Z has not started"},
	} {
		t.Run(name, func(t *testing.T) {
			var lookups placer.Flags
			flags := pflag.NewFlagSet("", pflag.ContinueOnError)
			lookups.Bind(flags)
			if err := flags.Parse([]string{"--image-override=agent:3=amd64"}); err != nil {
				t.Fatal(err)
			}
			e := Explainer{Lister: c.cluster, Now: now, Placer: builders.Must(lookups.ForCommandLine(true, nil)), LookupBudget: time.Minute}
			answer := e.Explain(t.Context(), c.cluster[0])
			var text strings.Builder
			if err := answer.Write(&text); err != nil || answer.Verdict != c.verdict || answer.Reason != c.reason || !strings.Contains(text.String(), c.words) {
				t.Errorf("want %s, %q and %q, got %s, %q, %v:\n%s", c.verdict, c.reason, c.words, answer.Verdict, answer.Reason, err, &text)
			}
		})
	}
}

func TestAShellReadsACommandAsItsWords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.RuneFrom([]rune("a= '\"$`;|&<>*?~#!\\(){}\té"))).Draw(t, "word")
		line := Commands{Flags: []string{"--context=" + word}}.In("team", "kubectl", word)
		got, err := shell.Fields(line, nil)
		if want := []string{"kubectl", word, "-n", "team", "--context=" + word}; err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s is read as %q, %v", line, got, err)
		}
	})
}
