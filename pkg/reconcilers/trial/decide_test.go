package trial

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// A change is one thing that happens to a trial. Those below are named for it.
type change func(*input)

// recorded stores the status that a decision gives.
func recorded(in *input) {
	if p := decide(*in); p.write {
		in.trial = p.trial
		in.trial.Status.LastReconcileTime = new(metav1.NewTime(in.now))
	}
}

func started(in *input) {
	recorded(in)
	in.job = &metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(in.now)}
}

func after(wait time.Duration) change { return func(in *input) { in.now = in.now.Add(wait) } }
func failing(err error) change        { return func(in *input) { in.failure = err } }
func jobSucceeded(in *input)          { in.result, in.endedAt = &jobResult{}, in.now }
func jobFailed(in *input) {
	in.result, in.endedAt = &jobResult{failed: true, detail: "OOMKilled"}, in.now
}
func finishing(in *input) { in.job, in.pods, in.finishing = nil, nil, true }
func logsRead(in *input)  { finishing(in); in.progress.Complete = true }
func retained(in *input)  { in.trial.Spec.RetainRun = true }

func logHasGap(in *input) {
	in.progress.Saved.Gaps = []string{"rotated"}
	if in.progress.Observation == nil {
		in.progress.Observation = &v1beta1.Observation{}
	}
}

func admitted(in *input) { in.queue = "" }
func inQueue(in *input) {
	job := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"runPolicy": map[string]any{"suspend": true}}}}
	job.SetLabels(map[string]string{"kueue.x-k8s.io/queue-name": "gpus"})
	in.queue = queueOf(job)
}

func podRuns(in *input) {
	in.pods = []*corev1.Pod{{Status: corev1.PodStatus{Phase: corev1.PodRunning}}}
}

func reported(loss string) change {
	return func(in *input) {
		in.progress.Saved.Logs = []v1beta1.LogCheckpoint{{Pod: "pod"}}
		in.progress.Saved.Metrics = []v1beta1.MetricSummary{{Name: "loss", Latest: loss}}
		in.progress.Observation = &v1beta1.Observation{Metrics: []v1beta1.Metric{{Name: "loss", Latest: loss}}}
	}
}

func brokeItsRule(in *input) {
	in.trial.Spec.EarlyStoppingRules = []v1beta1.EarlyStoppingRule{{Name: "loss", Value: "1", Comparison: v1beta1.ComparisonTypeGreater, StartStep: 1}}
	reported("2")(in)
	in.progress.Saved.Metrics[0].Reports, in.progress.Saved.Metrics[0].OpeningBest = 1, "2"
}

func toldToStop(in *input)   { in.trial.Annotations = map[string]string{v1beta1.AnnotationStop: "true"} }
func givenAMinute(in *input) { in.trial.Spec.ActiveDeadlineSeconds = new(int64(60)) }

// cutIfDue does what gather does with a job that has not ended, and then reads the logs.
func cutIfDue(in *input) {
	if result, at := in.cutShort(); result != nil && !in.now.Before(at) {
		in.result = result
		logsRead(in)
	}
}

func exited(code int32, reason string) change {
	return func(in *input) {
		exit := &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, FinishedAt: metav1.NewTime(in.now)}
		in.pods = []*corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "pod"}, Status: corev1.PodStatus{
			ContainerStatuses: []corev1.ContainerStatus{{Name: "train", State: corev1.ContainerState{Terminated: exit}}},
		}}}
		in.progress.Crashed, in.lastLines = code != 0, new("loading\nepoch 3")
	}
}

func proxyRuns(in *input) {
	status := &in.pods[0].Status
	status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{Name: "proxy", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}})
}

func collectorStillRuns(in *input) {
	in.trial.Spec.MetricsCollector = v1beta1.MetricsCollectorSpec{
		Collector: &v1beta1.CollectorSpec{Kind: v1beta1.FileCollector},
		Source:    &v1beta1.SourceSpec{FileSystemPath: &v1beta1.FileSystemPath{Path: "/metrics/log"}},
	}
	in.pods = []*corev1.Pod{{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
		{Name: "train", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}},
		{Name: "metrics-logger-and-collector", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
	}}}}
}

// outcome is the part of a plan that the tests compare. State is the last condition's type, and Events are those recorded.
type outcome struct {
	State        v1beta1.ConditionType
	Action       action
	Write, Retry bool
	Events       string
}

func outcomeOf(p *plan) outcome {
	conditions := p.trial.Status.Conditions
	o := outcome{State: conditions[len(conditions)-1].Type, Action: p.action, Write: p.write, Retry: p.err != nil}
	for _, e := range p.events {
		if p.write {
			o.Events = strings.TrimSpace(o.Events + " " + e.Reason)
		}
	}
	return o
}

func newInput() input {
	return input{trial: builders.Trial(builders.Experiment("team", "tune", 1, 1), 0), now: noon}
}

func TestDecide(t *testing.T) {
	const running, stalled = v1beta1.TrialRunning, v1beta1.Stalled
	var (
		refused  = failing(stall.New(stall.JobRefused, "over quota"))
		timedOut = failing(errors.New("timeout"))
		invalid  = failing(apierrors.NewInvalid(trialspec.JobKind, "job", nil))
		unread   = func(in *input) { in.progress.Failure = errors.New("read the log") }
	)
	for name, c := range map[string]struct {
		history []change
		want    outcome
		message string
	}{
		"a new trial gets its job":           {want: outcome{State: running, Action: createJob, Write: true, Events: "JobRunning"}},
		"a deleted job is created again":     {history: []change{recorded}, want: outcome{State: running, Action: createJob}},
		"a refused job stalls":               {[]change{refused}, outcome{State: stalled, Write: true, Events: "JobRefused"}, "over quota"},
		"a failed request is retried":        {[]change{timedOut}, outcome{State: stalled, Write: true, Retry: true, Events: "RequestFailed"}, "timeout"},
		"a new cause waits for a checkpoint": {history: []change{refused, recorded, timedOut}, want: outcome{State: stalled, Retry: true}},
		"an invalid job fails the trial":     {[]change{invalid}, outcome{State: v1beta1.TrialFailed, Write: true, Events: "JobFailed"}, "is invalid"},
		"a job may have no pod at first":     {history: []change{started}, want: outcome{State: running, Action: followPods}},
		"but not for long": {
			history: []change{started, after(stallTimeout)}, want: outcome{State: stalled, Action: followPods, Write: true, Events: "NoPrimaryPod"},
		},
		"a queued job may wait for hours": {
			[]change{started, inQueue, after(5 * time.Hour)}, outcome{State: v1beta1.TrialQueued, Action: followPods, Write: true, Events: "JobQueued"}, "the queue gpus",
		},
		"and then gets its full time": {
			history: []change{started, inQueue, recorded, after(5 * time.Hour), admitted, recorded, after(stallTimeout - time.Second)},
			want:    outcome{State: running, Action: followPods},
		},
		"and no more": {
			history: []change{started, inQueue, recorded, admitted, recorded, after(stallTimeout)},
			want:    outcome{State: stalled, Action: followPods, Write: true, Events: "NoPrimaryPod"},
		},
		"a stall ends with its cause": {
			history: []change{started, after(stallTimeout), recorded, podRuns}, want: outcome{State: running, Action: followPods, Write: true},
		},
		"pods that cannot be listed are not followed": {
			history: []change{started, timedOut}, want: outcome{State: stalled, Write: true, Retry: true, Events: "RequestFailed"},
		},
		"a log that cannot be read stalls": {
			[]change{started, unread}, outcome{State: stalled, Action: followPods, Write: true, Events: "LogsUnreadable"}, "Cannot read the log",
		},
		"a gap is written at once":         {history: []change{started, logHasGap}, want: outcome{State: running, Action: followPods, Write: true, Events: "MetricsGap"}},
		"the File collector is waited for": {history: []change{started, collectorStillRuns, jobSucceeded}, want: outcome{State: running, Action: followPods}},
		"but not for ever": {
			history: []change{started, collectorStillRuns, jobSucceeded, after(flushGrace)}, want: outcome{State: running, Action: finishPods},
		},
		"a failed job fails the trial, whatever it reported": {
			[]change{started, reported("0"), jobFailed, logsRead}, outcome{State: v1beta1.TrialFailed, Write: true, Events: "JobFailed"}, "OOMKilled",
		},
		"a job with no pod to read has no metrics": {
			[]change{started, jobSucceeded, logsRead}, outcome{State: v1beta1.TrialMetricsUnavailable, Write: true, Events: "MetricsUnavailable"}, "no primary pod",
		},
		"nor has one that reported no number": {
			[]change{started, reported("NaN"), jobSucceeded, logsRead},
			outcome{State: v1beta1.TrialMetricsUnavailable, Write: true, Events: "Diverged MetricsUnavailable"}, "no finite value under the strategy min. The trial has diverged",
		},
		"a result names a gap": {
			[]change{started, reported("1"), logHasGap, jobSucceeded, logsRead},
			outcome{State: v1beta1.TrialSucceeded, Write: true, Events: "MetricsGap JobSucceeded"}, "have a gap: rotated",
		},
		"a broken rule stops the trial": {
			[]change{started, brokeItsRule}, outcome{State: v1beta1.TrialEarlyStopped, Action: followPods, Write: true, Events: "TrialEarlyStopped"}, "greater than 1",
		},
		"but not after its job has ended": {
			history: []change{started, brokeItsRule, jobSucceeded, logsRead}, want: outcome{State: v1beta1.TrialSucceeded, Write: true, Events: "JobSucceeded"},
		},
		"a retained job is stopped and kept": {
			history: []change{retained, started, brokeItsRule, recorded}, want: outcome{State: v1beta1.TrialEarlyStopped, Action: stopJob},
		},
		"the first crash is shown": {
			[]change{started, exited(137, "OOMKilled")},
			outcome{State: v1beta1.TrialCrashed, Action: followPods, Write: true, Events: "Crashed"}, `exited with code 137 (OOMKilled). Its last line was "epoch 3"`,
		},
		"and outlives its pod": {
			[]change{started, exited(3, "Error"), recorded, jobFailed, logsRead}, outcome{State: v1beta1.TrialFailed, Write: true, Events: "JobFailed"}, "exited with code 3",
		},
		"a crashed attempt is not stopped early": {
			history: []change{started, brokeItsRule, exited(1, "Error")}, want: outcome{State: v1beta1.TrialCrashed, Action: followPods, Write: true, Events: "Crashed"},
		},
		"nor is it a result": {
			[]change{started, reported("0"), exited(1, "Error"), recorded, toldToStop, cutIfDue}, outcome{State: v1beta1.TrialKilled, Write: true, Events: "Stopped"}, "no result",
		},
		"a stopped trial keeps its result": {
			history: []change{started, reported("1"), toldToStop, cutIfDue}, want: outcome{State: v1beta1.TrialEarlyStopped, Write: true, Events: "Stopped"},
		},
		"a trial with no job can be stopped": {history: []change{refused, recorded, toldToStop}, want: outcome{State: v1beta1.TrialKilled, Write: true, Events: "Stopped"}},
		"a deadline fails a trial": {
			[]change{givenAMinute, started, reported("1"), after(time.Minute), cutIfDue},
			outcome{State: v1beta1.TrialFailed, Write: true, Events: "JobFailed"}, "activeDeadlineSeconds of 60",
		},
		"time in a queue does not count": {
			history: []change{givenAMinute, started, inQueue, recorded, after(time.Hour), admitted, recorded, podRuns, after(59 * time.Second), cutIfDue},
			want:    outcome{State: running, Action: followPods},
		},
		"a sidecar gets a moment to exit": {
			history: []change{started, exited(0, ""), proxyRuns, after(sidecarGrace - time.Second), cutIfDue}, want: outcome{State: running, Action: followPods},
		},
		"and is not waited for longer": {
			history: []change{started, reported("1"), exited(0, ""), proxyRuns, after(sidecarGrace), cutIfDue},
			want:    outcome{State: v1beta1.TrialSucceeded, Write: true, Events: "JobSucceeded"},
		},
		"several names for one metric are pointed out": {
			[]change{started, reported("1"), func(in *input) { in.progress.Saved.Metrics[0].MatchedAs = "train/loss val/loss" }, jobSucceeded, logsRead},
			outcome{State: v1beta1.TrialSucceeded, Write: true, Events: "AmbiguousMetric JobSucceeded"}, "train/loss and val/loss, which all count as loss",
		},
		"a job that may not be touched is kept": {
			history: []change{invalid, recorded, failing(stall.InOwnNamespace("team"))}, want: outcome{State: v1beta1.TrialFailed},
		},
		"a failed deletion is retried": {history: []change{invalid, recorded, timedOut}, want: outcome{State: v1beta1.TrialFailed, Retry: true}},
	} {
		t.Run(name, func(t *testing.T) {
			in := newInput()
			for _, happen := range c.history {
				happen(&in)
			}
			before := in.trial.DeepCopy()
			p := decide(in)
			if diff := cmp.Diff(c.want, outcomeOf(p)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if got := p.trial.Status.Conditions.Get(c.want.State); got == nil || !strings.Contains(got.Message, c.message) {
				t.Errorf("got %+v, want a message with %q", got, c.message)
			}
			if diff := cmp.Diff(before, in.trial); diff != "" {
				t.Errorf("the input was changed:\n%s", diff)
			}
		})
	}
}

func TestATrialFromStartToEnd(t *testing.T) {
	const running, succeeded = v1beta1.TrialRunning, v1beta1.TrialSucceeded
	in, nothing := newInput(), after(0)
	for i, step := range []struct {
		happens change
		want    outcome
	}{
		{nothing, outcome{State: running, Action: createJob, Write: true, Events: "JobRunning"}},
		{started, outcome{State: running, Action: followPods}},
		{podRuns, outcome{State: running, Action: followPods}},
		// The first metric is written at once, and later ones at a checkpoint.
		{reported("3"), outcome{State: running, Action: followPods, Write: true}},
		{reported("NaN"), outcome{State: v1beta1.TrialDiverged, Action: followPods}},
		{reported("2"), outcome{State: running, Action: followPods}},
		{after(recheck - time.Second), outcome{State: running, Action: followPods}},
		{after(time.Second), outcome{State: running, Action: followPods, Write: true}},
		// The result waits for the end of the log, and the job's deletion for the result.
		{jobSucceeded, outcome{State: running, Action: finishPods}},
		{finishing, outcome{State: running}},
		{reported("1"), outcome{State: running}},
		{logsRead, outcome{State: succeeded, Write: true, Events: "JobSucceeded"}},
		{nothing, outcome{State: succeeded, Action: deleteJob}},
	} {
		step.happens(&in)
		if diff := cmp.Diff(step.want, outcomeOf(decide(in))); diff != "" {
			t.Fatalf("step %d (-want +got):\n%s", i, diff)
		}
		recorded(&in)
	}
	if got := in.trial.Status.Observation.Metrics[0].Latest; got != "1" {
		t.Errorf("the loss is %s, want the last one reported", got)
	}
}
