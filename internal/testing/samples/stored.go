package samples

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Store creates objects with their status, where no Usher runs. Each then has its UID.
func Store[T client.Object](t testnode.TB, cluster *testenv.Cluster, objects ...T) {
	var writes errgroup.Group
	writes.SetLimit(8)
	for _, object := range objects {
		writes.Go(func() error {
			created := object.DeepCopyObject().(client.Object)
			if err := cluster.Client.Create(t.Context(), created); err != nil {
				return err
			}
			object.SetResourceVersion(created.GetResourceVersion())
			return cluster.Client.Status().Update(t.Context(), object)
		})
	}
	builder{t, cluster}.must(writes.Wait())
}

// Curve gives the reports of a trial from its parameters.
type Curve func(index int, value func(parameter string) string) []float64

// Learning is the Curve of Tuning's model, with so many reports.
func Learning(length int) Curve {
	return func(index int, value func(string) string) []float64 {
		return Losses(value, length, rand.New(rand.NewPCG(uint64(index), 1)))
	}
}

// Trials returns ended trials of a stored experiment, at random points. One with no finite report has failed.
func Trials(exp *katib.Experiment, count int, curve Curve) []*katib.Trial {
	points, _ := space.Parse(exp.Spec.Parameters, field.NewPath("spec"), true)
	random, start := rand.New(rand.NewPCG(1, 1)), metav1.NewTime(time.Now().Add(-time.Hour))
	trials := make([]*katib.Trial, count)
	for i := range trials {
		trial, values := builders.Trial(exp, i), map[string]string{}
		trial.Labels = map[string]string{katib.LabelExperimentName: exp.Name}
		trial.Spec.ParameterAssignments = points.Assignments(points.Sample(random))
		for _, a := range trial.Spec.ParameterAssignments {
			values[a.Name] = a.Value
		}
		trial.Status.StartTime, trial.Status.CompletionTime = &start, new(metav1.NewTime(start.Add(time.Duration(60+random.IntN(600))*time.Second)))
		trial.Status.Conditions.Set(katib.TrialCreated, corev1.ConditionTrue, katib.TrialCreatedReason, "Trial is created", start.Time)
		report(trial, curve(i, func(name string) string { return values[name] }))
		trials[i] = trial
	}
	return trials
}

func report(trial *katib.Trial, reports []float64) {
	status, objective := &trial.Status, trial.Spec.Objective
	status.History, status.Observation = &katib.History{Start: *status.StartTime}, &katib.Observation{}
	for i, name := range append([]string{objective.ObjectiveMetricName}, objective.AdditionalMetricNames...) {
		var points []string
		var finite []float64
		for step, value := range reports {
			if i > 0 {
				value = 1 / (1 + value*value)
			}
			if value, _ = strconv.ParseFloat(fmt.Sprintf("%.5g", value), 64); trialmetrics.IsFinite(value) {
				finite = append(finite, value)
			}
			points = append(points, fmt.Sprintf("%d,%d,%s", step+1, 1013*step, trialmetrics.FormatNumber(value)))
		}
		if status.History.Curves = append(status.History.Curves, katib.Curve{Name: name, Points: strings.Join(points, " ")}); len(finite) > 0 {
			status.Observation.Metrics = append(status.Observation.Metrics, katib.Metric{
				Name: name, Min: fmt.Sprint(slices.Min(finite)), Max: fmt.Sprint(slices.Max(finite)), Latest: fmt.Sprint(finite[len(finite)-1]),
			})
		}
	}
	if len(reports) > 0 && math.IsNaN(reports[len(reports)-1]) {
		status.Conditions.Set(katib.TrialDiverged, corev1.ConditionTrue, "NotFinite", "The trial has diverged", status.CompletionTime.Time)
	}
	if len(status.Observation.Metrics) == 0 {
		status.Conditions.Finish(katib.TrialFailed, katib.TrialFailedReason, "The job failed", status.CompletionTime.Time)
	} else {
		status.Conditions.Finish(katib.TrialSucceeded, katib.TrialSucceededReason, "Trial has succeeded", status.CompletionTime.Time)
	}
}

// Applications returns ended runs of 50 different jobs. One in ten has failed.
func Applications(namespace string, count int) []*spark.SparkApplication {
	apps := make([]*spark.SparkApplication, count)
	for i := range apps {
		app := builders.SparkApplication(namespace, fmt.Sprintf("job-%d-run-%d", i%50, i/50))
		app.Spec.Arguments, app.Spec.Executor.Instances = []string{fmt.Sprint("--day=", i/50)}, new(int32(1+i%50))
		spark.SetSparkApplicationDefaults(app)
		start := metav1.NewTime(time.Now().Add(-time.Duration(60+i) * time.Minute))
		attempt := spark.Attempt{StartTime: start, EndTime: metav1.NewTime(start.Add(time.Duration(1+i%40) * time.Minute)), ExitCode: new(int32(0)), Reason: "Completed"}
		state, end := spark.ApplicationState{State: spark.CompletedState}, spark.ConditionComplete
		if i%10 == 9 {
			state, end = spark.ApplicationState{State: spark.FailedState, ErrorMessage: "driver container failed with ExitCode: 1, Reason: Error: KeyError: 'day'"}, spark.ConditionFailed
			attempt.ExitCode, attempt.Reason, attempt.Cause = new(int32(1)), "Error", "KeyError: 'day'"
		}
		app.Status = spark.SparkApplicationStatus{
			SparkApplicationID: fmt.Sprintf("spark-%032d", i), SubmissionID: fmt.Sprintf("%036d", i), AppState: state, ExecutionAttempts: 1, SubmissionAttempts: 1,
			StartTime: &start, LastSubmissionAttemptTime: start, TerminationTime: attempt.EndTime, Attempts: []spark.Attempt{attempt},
			DriverInfo: spark.DriverInfo{PodName: app.Name + "-driver"}, ExecutorState: map[string]spark.ExecutorState{},
		}
		for _, name := range []string{end, spark.ConditionFinished} {
			app.Status.Conditions = append(app.Status.Conditions, metav1.Condition{
				Type: name, Status: metav1.ConditionTrue, Reason: attempt.Reason, Message: state.ErrorMessage, LastTransitionTime: attempt.EndTime,
			})
		}
		for executor := range 1 + i%5 {
			app.Status.ExecutorState[fmt.Sprint(app.Name, "-exec-", executor+1)] = spark.ExecutorCompletedState
		}
		apps[i] = app
	}
	return apps
}
