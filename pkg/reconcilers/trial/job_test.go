package trial

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func fromYAML(t *testing.T, text string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}

func TestAJobsResultByTheDefaultConditions(t *testing.T) {
	for _, test := range []struct {
		kind, status string
		want         *jobResult
	}{
		{"Job", `{}`, nil},
		{"Job", `{conditions: [{type: Complete, status: "False"}]}`, nil},
		{"Job", `{conditions: [{type: Complete, status: "True"}]}`, &jobResult{}},
		{"Job", `{conditions: [{type: Complete, status: "True"}, {type: Failed, status: "True", reason: Late, message: too slow}]}`, &jobResult{failed: true, detail: "Late: too slow"}},
		{"PyTorchJob", `{conditions: [{type: Running, status: "False"}, {type: Succeeded, status: "True"}]}`, &jobResult{}},
		{"SparkApplication", `{}`, nil},
		{"SparkApplication", `{applicationState: {state: RUNNING}}`, nil},
		{"SparkApplication", `{applicationState: {state: SUBMISSION_FAILED}}`, nil},
		{"SparkApplication", `{applicationState: {state: COMPLETED}}`, &jobResult{}},
		{"SparkApplication", `{applicationState: {state: KILLED}}`, &jobResult{failed: true}},
		{"SparkApplication", `{applicationState: {state: FAILED, errorMessage: OOMKilled}}`, &jobResult{failed: true, detail: "OOMKilled"}},
	} {
		var exp v1beta1.Experiment
		fromYAML(t, `spec: {trialTemplate: {trialSpec: {kind: `+test.kind+`}}}`, &exp)
		v1beta1.SetExperimentDefaults(&exp)
		template, job := exp.Spec.TrialTemplate, &unstructured.Unstructured{}
		fromYAML(t, `{kind: `+test.kind+`, status: `+test.status+`}`, job)
		got := resultOf(&v1beta1.Trial{Spec: v1beta1.TrialSpec{SuccessCondition: template.SuccessCondition, FailureCondition: template.FailureCondition}}, job)
		if diff := cmp.Diff(test.want, got, cmp.AllowUnexported(jobResult{})); diff != "" {
			t.Errorf("%s with %s (-want +got):\n%s", test.kind, test.status, diff)
		}
	}
}

func TestDiagnose(t *testing.T) {
	const (
		primary       = `metadata: {labels: {role: master}}, `
		unschedulable = `status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}`
		creating      = `status: {phase: Pending, containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]}`
		badImage      = `status: {phase: Pending, initContainerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]}`
		running       = `status: {phase: Running}`
	)
	created := metav1.NewTime(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	for name, test := range map[string]struct {
		pods []string
		age  time.Duration
		want string
	}{
		"no pod yet":               {age: time.Second},
		"no pod":                   {age: stallTimeout, want: stall.NoPrimaryPod},
		"no pod that is primary":   {pods: []string{running}, age: stallTimeout, want: stall.NoPrimaryPod},
		"running":                  {pods: []string{primary + running}, age: time.Hour},
		"not scheduled yet":        {pods: []string{primary + unschedulable}, age: time.Second},
		"not scheduled":            {pods: []string{primary + unschedulable}, age: schedulingTimeout, want: stall.PodPending},
		"starting":                 {pods: []string{primary + creating}, age: schedulingTimeout},
		"starting for long":        {pods: []string{primary + creating}, age: stallTimeout, want: stall.PodPending},
		"a worker has a bad image": {pods: []string{primary + running, badImage}, want: stall.PodPending},
		"a retry runs":             {pods: []string{primary + `status: {phase: Failed}`, primary + running}, age: time.Hour},
		"ended with no result":     {pods: []string{primary + `status: {phase: Succeeded}`}, age: stallTimeout, want: stall.NoVerdict},
		"held up by a sidecar": {
			pods: []string{primary + `status: {phase: Running, containerStatuses: [{state: {terminated: {}}}, {name: proxy, state: {running: {}}}]}`}, want: stall.SidecarRunning,
		},
		"ended, but only a moment ago": {
			pods: []string{primary + `status: {phase: Succeeded, containerStatuses: [{state: {terminated: {finishedAt: "2026-01-01T00:59:59Z"}}}]}`}, age: time.Hour,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var pods []*corev1.Pod
			for _, text := range test.pods {
				pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: created}}
				fromYAML(t, "{"+text+"}", pod)
				pods = append(pods, pod)
			}
			trial := &v1beta1.Trial{Spec: v1beta1.TrialSpec{PrimaryPodLabels: map[string]string{"role": "master"}}}
			err := diagnose(trial, &metav1.ObjectMeta{CreationTimestamp: created}, pods, created.Add(test.age))
			var got string
			if stalled, ok := errors.AsType[*stall.Error](err); ok {
				got = stalled.Reason
			}
			if got != test.want {
				t.Errorf("got %q (%v), want %q", got, err, test.want)
			}
		})
	}
}

func TestAFileCollectorIsWaitedForOnceItsPrimaryContainerHasExited(t *testing.T) {
	var trial v1beta1.Trial
	fromYAML(t, `spec: {primaryContainerName: train, metricsCollector: {collector: {kind: File}, source: {fileSystemPath: {path: /m/log}}}}`, &trial)
	for states, want := range map[[2]string]bool{{"terminated", "running"}: true, {"terminated", "terminated"}: false, {"running", "running"}: false} {
		pod := &corev1.Pod{}
		fromYAML(t, `status: {containerStatuses: [{name: train, state: {`+states[0]+`: {}}}],
  initContainerStatuses: [{name: metrics-logger-and-collector, state: {`+states[1]+`: {}}}]}`, pod)
		if got := collectorIsFlushing(&trial, []*corev1.Pod{pod}); got != want {
			t.Errorf("with the two containers %v: got %v", states, got)
		}
	}
}
