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
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func decode(t *testing.T, text string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}

func TestJudgeJobByTheDefaultConditions(t *testing.T) {
	for _, test := range []struct {
		kind, status string
		want         *verdict
	}{
		{"Job", `{}`, nil},
		{"Job", `{conditions: [{type: Complete, status: "False"}]}`, nil},
		{"Job", `{conditions: [{type: Complete, status: "True"}]}`, &verdict{}},
		{"Job", `{conditions: [{type: Complete, status: "True"}, {type: Failed, status: "True", reason: Late, message: too slow}]}`, &verdict{true, "Late: too slow"}},
		{"PyTorchJob", `{conditions: [{type: Running, status: "False"}, {type: Succeeded, status: "True"}]}`, &verdict{}},
		{"SparkApplication", `{}`, nil},
		{"SparkApplication", `{applicationState: {state: RUNNING}}`, nil},
		{"SparkApplication", `{applicationState: {state: SUBMISSION_FAILED}}`, nil},
		{"SparkApplication", `{applicationState: {state: COMPLETED}}`, &verdict{}},
		{"SparkApplication", `{applicationState: {state: KILLED}}`, &verdict{failed: true}},
		{"SparkApplication", `{applicationState: {state: FAILED, errorMessage: OOMKilled}}`, &verdict{true, "OOMKilled"}},
	} {
		var exp v1beta1.Experiment
		decode(t, `spec: {trialTemplate: {trialSpec: {kind: `+test.kind+`}}}`, &exp)
		v1beta1.SetExperimentDefaults(&exp)
		template, job := exp.Spec.TrialTemplate, &unstructured.Unstructured{}
		decode(t, `{kind: `+test.kind+`, status: `+test.status+`}`, job)
		got := judgeJob(&v1beta1.Trial{Spec: v1beta1.TrialSpec{SuccessCondition: template.SuccessCondition, FailureCondition: template.FailureCondition}}, job)
		if diff := cmp.Diff(test.want, got, cmp.AllowUnexported(verdict{})); diff != "" {
			t.Errorf("%s with %s (-want +got):\n%s", test.kind, test.status, diff)
		}
	}
}

func TestWhyStop(t *testing.T) {
	for _, test := range []struct {
		comparison   v1beta1.ComparisonType
		firstReports trialmetrics.FirstReports
		stops        bool
	}{
		{v1beta1.ComparisonTypeLess, trialmetrics.FirstReports{Reports: 3, Best: 0.4}, true},
		{v1beta1.ComparisonTypeLess, trialmetrics.FirstReports{Reports: 2, Best: 0.4}, false},
		{v1beta1.ComparisonTypeLess, trialmetrics.FirstReports{Reports: 3, Best: 0.5}, false},
		{v1beta1.ComparisonTypeGreater, trialmetrics.FirstReports{Reports: 9, Best: 0.6}, true},
		{v1beta1.ComparisonTypeGreater, trialmetrics.FirstReports{Reports: 9, Best: 0.4, Mean: 7}, false},
	} {
		trial := &v1beta1.Trial{Spec: v1beta1.TrialSpec{
			Objective:          &v1beta1.ObjectiveSpec{ObjectiveMetricName: "score"},
			EarlyStoppingRules: []v1beta1.EarlyStoppingRule{{Name: "score", Value: "0.5", Comparison: test.comparison, StartStep: 3}},
		}}
		if why := whyStop(trial, test.firstReports); (why != "") != test.stops {
			t.Errorf("%+v: got %q", test, why)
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
		"no pod":                   {age: patience, want: stall.NoPrimaryPod},
		"no pod that is primary":   {pods: []string{running}, age: patience, want: stall.NoPrimaryPod},
		"running":                  {pods: []string{primary + running}, age: time.Hour},
		"not scheduled yet":        {pods: []string{primary + unschedulable}, age: time.Second},
		"not scheduled":            {pods: []string{primary + unschedulable}, age: schedulingPatience, want: stall.PodPending},
		"starting":                 {pods: []string{primary + creating}, age: schedulingPatience},
		"starting for long":        {pods: []string{primary + creating}, age: patience, want: stall.PodPending},
		"a worker has a bad image": {pods: []string{primary + running, badImage}, want: stall.PodPending},
		"a retry runs":             {pods: []string{primary + `status: {phase: Failed}`, primary + running}, age: time.Hour},
		"ended with no verdict":    {pods: []string{primary + `status: {phase: Succeeded}`}, age: patience, want: stall.NoVerdict},
		"ended, but only a moment ago": {
			pods: []string{primary + `status: {phase: Succeeded, containerStatuses: [{state: {terminated: {finishedAt: "2026-01-01T00:59:59Z"}}}]}`}, age: time.Hour,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var pods []*corev1.Pod
			for _, text := range test.pods {
				pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: created}}
				decode(t, "{"+text+"}", pod)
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
	decode(t, `spec: {primaryContainerName: train, metricsCollector: {collector: {kind: File}, source: {fileSystemPath: {path: /m/log}}}}`, &trial)
	for states, want := range map[[2]string]bool{{"terminated", "running"}: true, {"terminated", "terminated"}: false, {"running", "running"}: false} {
		pod := &corev1.Pod{}
		decode(t, `status: {containerStatuses: [{name: train, state: {`+states[0]+`: {}}}],
  initContainerStatuses: [{name: metrics-logger-and-collector, state: {`+states[1]+`: {}}}]}`, pod)
		if got := collectorIsFlushing(&trial, []*corev1.Pod{pod}); got != want {
			t.Errorf("with the two containers %v: got %v", states, got)
		}
	}
}
