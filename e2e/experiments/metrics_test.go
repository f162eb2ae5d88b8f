package experiments

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// byHand starts a trial whose log the test writes. Closing done makes it succeed.
func byHand(t *testing.T) (usher *testenv.Usher, trial *v1beta1.Trial, log *testnode.Container, done chan struct{}) {
	t.Helper()
	containers, done := make(chan *testnode.Container, 1), make(chan struct{})
	usher, _ = start(t, func(ctx context.Context, c *testnode.Container) error {
		containers <- c
		return gated(done, func(context.Context, *testnode.Container) error { return nil })(ctx, c)
	})
	exp := builders.Experiment(usher.Namespace, "manual", 1, 1)
	create(t, exp)
	return usher, firstTrial(t, exp), <-containers, done
}

func TestARestartLosesNoLineAndCountsNoneTwice(t *testing.T) {
	t.Parallel()
	usher, trial, log, done := byHand(t)
	log.Printf("loss=5")
	await(t, trial, "a checkpoint", func() bool { return trial.Status.Observation != nil })
	log.Printf("loss=9")
	usher.Replica().Kill()
	log.Printf("loss=1")
	log.Printf("loss=3")
	close(done)
	usher.Add(t)

	await(t, trial, "an end", trial.IsCompleted)
	want := []v1beta1.MetricSummary{{Name: "loss", Reports: 4, Min: "1", Max: "9", Latest: "3"}}
	if diff := cmp.Diff(want, trial.Status.Collection.Metrics); diff != "" || len(trial.Status.Collection.Gaps) > 0 {
		t.Errorf("gaps %q; metrics (-want +got):\n%s", trial.Status.Collection.Gaps, diff)
	}
	if got := curveOf(trial); got != "1:5 2:9 3:1 4:3" {
		t.Errorf("the curve is %s", got)
	}
}

func TestALogRotatedDuringARestartIsNamedAsAGap(t *testing.T) {
	t.Parallel()
	usher, trial, log, done := byHand(t)
	log.Printf("loss=5")
	await(t, trial, "a checkpoint", func() bool { return trial.Status.Observation != nil })
	usher.Replica().Kill()
	log.Printf("loss=1")
	log.Rotate()
	log.Printf("loss=3")
	close(done)
	usher.Add(t)

	await(t, trial, "success", func() bool { return trial.Status.Conditions.IsTrue(v1beta1.TrialSucceeded) })
	testenv.Contains(t, trial.Status.Conditions.Get(v1beta1.TrialSucceeded).Message, "gap", "rotated")
	if got := trial.Status.Observation.Metrics[0]; got.Min != "3" || got.Max != "5" {
		t.Errorf("observed %+v, want what was read on either side of the gap", got)
	}
	cluster.AwaitEvents(t, trial, "MetricsGap")
}

func TestAPodThatOnlyHasTheLabelIsNotRead(t *testing.T) {
	t.Parallel()
	_, trial, log, done := byHand(t)
	stranger := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: trial.Namespace, Name: "stranger", Labels: map[string]string{v1beta1.LabelTrialName: trial.Name}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "train", Image: "registry.example/other:1"}}},
	}
	create(t, stranger)
	patchStatus(t, stranger, `{"phase":"Running","containerStatuses":[{"name":"train","state":{"running":{}}}]}`)
	log.Printf("loss=5")
	close(done)
	await(t, trial, "an end", trial.IsCompleted)
	if logs := trial.Status.Collection.Logs; len(logs) != 1 || logs[0].Pod == stranger.Name {
		t.Errorf("read %+v, want only the Job's pod", logs)
	}
}

func TestMedianStopEndsATrialThatStartsBadly(t *testing.T) {
	t.Parallel()
	// The first two set the threshold, the mean of 3 and 5. The third never ends by itself.
	reports := [][]int{{4, 2, 1}, {6, 4, 0}, {9, 5}, {9, 4, 8}}
	var runs atomic.Int32
	usher, node := start(t, func(ctx context.Context, c *testnode.Container) error {
		run := runs.Add(1)
		for _, loss := range reports[run-1] {
			c.Printf("{metricName: loss, metricValue: %d}", loss)
		}
		if run == 3 {
			<-ctx.Done()
		}
		return nil
	})
	exp := builders.Experiment(usher.Namespace, "early", 4, 1)
	exp.Spec.TrialTemplate.Retain = true
	exp.Spec.MetricsCollectorSpec = &v1beta1.MetricsCollectorSpec{Source: &v1beta1.SourceSpec{
		Filter: &v1beta1.FilterSpec{MetricsFormat: []string{`metricName: (\w+), metricValue: (\d+)`}},
	}}
	exp.Spec.EarlyStopping = &v1beta1.EarlyStoppingSpec{AlgorithmName: "medianstop", AlgorithmSettings: []v1beta1.EarlyStoppingSetting{
		{Name: "min_trials_required", Value: "2"}, {Name: "start_step", Value: "2"},
	}}
	create(t, exp)
	awaitEnd(t, exp, budgetSpent)
	checkRanOnce(t, node, exp, 4)

	stopped := trialsOf(t, exp)[2]
	rules := []v1beta1.EarlyStoppingRule{{Name: "loss", Value: "4", Comparison: v1beta1.ComparisonTypeGreater, StartStep: 2}}
	if diff := cmp.Diff(rules, stopped.Spec.EarlyStoppingRules); diff != "" {
		t.Errorf("rules (-want +got):\n%s", diff)
	}
	checkConditions(t, stopped.Status.Conditions, "Created=True", "Running=False", "EarlyStopped=True")
	if s := exp.Status; s.TrialsEarlyStopped != 1 || s.TrialsSucceeded != 3 || stopped.Status.Observation.Metrics[0].Min != "5" {
		t.Errorf("status: %+v; the stopped trial observed %+v", s, stopped.Status.Observation)
	}
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: stopped.Namespace, Name: stopped.Name}}
	await(t, job, "the retained job suspended", func() bool { return *job.Spec.Suspend })
}

func TestLogsBeyondTheCapOnStreamsAreStillRead(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	usher, _ := start(t, func(ctx context.Context, c *testnode.Container) error {
		c.Printf("loss=7")
		return gated(release, testnode.Bowl)(ctx, c)
	}, "--max-log-streams=1")
	exp := builders.Experiment(usher.Namespace, "polled", 3, 3)
	create(t, exp)
	await(t, exp, "three running", func() bool { return exp.Status.TrialsRunning == 3 })
	for _, trial := range trialsOf(t, exp) {
		await(t, trial, "its first metric", func() bool { return trial.Status.Observation != nil })
	}
	metrics, err := usher.Replica().Metrics(t.Context())
	testenv.Must(t, err)
	if streams := metrics.Sum("usher_trial_log_streams"); streams != 1 {
		t.Errorf("%v streams, want 1", streams)
	}
	close(release)
	awaitEnd(t, exp, budgetSpent)
	for _, trial := range trialsOf(t, exp) {
		if got := trial.Status.Collection.Metrics[0].Reports; got != 2 {
			t.Errorf("%s: %d reports, want 2", trial.Name, got)
		}
	}
}

// curveOf returns the objective's points as "step:value ...".
func curveOf(trial *v1beta1.Trial) string {
	var points []string
	if history := trial.Status.History; history != nil {
		for _, p := range trialmetrics.Points(history, history.Curves[0]) {
			points = append(points, fmt.Sprint(p.Step, ":", p.Value))
		}
	}
	return strings.Join(points, " ")
}

func TestACurveGrowsWhileItsTrialRuns(t *testing.T) {
	t.Parallel()
	_, trial, log, _ := byHand(t)
	log.Printf("loss=5")
	await(t, trial, "the first point", func() bool { return curveOf(trial) == "1:5" })
	log.Printf("loss=4")
	log.Printf("loss=nan")
	await(t, trial, "the others", func() bool { return curveOf(trial) == "1:5 2:4 3:NaN" })
	if got := lastCondition(trial.Status.Conditions); got != "Diverged/NotFinite" {
		t.Errorf("kubectl shows %s", got)
	}
}

func TestASHAStopsTheTrialsThatRankLow(t *testing.T) {
	t.Parallel()
	// Those that are to be stopped never end by themselves.
	reports := []string{"5 4 3", "6", "4 9", "nan", "1 1 1"}
	var runs atomic.Int32
	usher, node := start(t, func(ctx context.Context, c *testnode.Container) error {
		losses := strings.Fields(reports[runs.Add(1)-1])
		for _, loss := range losses {
			c.Printf("loss=%s", loss)
		}
		if len(losses) < 3 {
			<-ctx.Done()
		}
		return nil
	})
	exp := builders.Experiment(usher.Namespace, "asha", 5, 1)
	exp.Spec.EarlyStopping = &v1beta1.EarlyStoppingSpec{AlgorithmName: "asha", AlgorithmSettings: []v1beta1.EarlyStoppingSetting{
		{Name: "min_resource", Value: "1"}, {Name: "reduction_factor", Value: "2"},
	}}
	create(t, exp)

	awaitEnd(t, exp, budgetSpent)
	checkRanOnce(t, node, exp, 5)
	trials := trialsOf(t, exp)
	for i, want := range []string{"has succeeded", "At report 1, loss was 6. That ranks 2 of 2", "At report 2, loss was 9", "has diverged", "has succeeded"} {
		conditions := trials[i].Status.Conditions
		testenv.Contains(t, conditions[len(conditions)-1].Message, want)
	}
	if exp.Status.TrialsEarlyStopped != 3 || exp.Status.CurrentOptimalTrial.BestTrialName != trials[4].Name {
		t.Errorf("status: %+v", exp.Status)
	}
	awaitJobs(t, exp.Namespace, 0)
}
