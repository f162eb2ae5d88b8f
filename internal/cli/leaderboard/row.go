package leaderboard

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Trial is one row of a Board.
type Trial struct {
	// Rank counts from 1. It is 0 unless the trial succeeded or was stopped early, with a value.
	Rank int    `json:"rank,omitempty"`
	Name string `json:"name"`
	// Number counts from 1, in the order in which the trials were suggested.
	Number int                   `json:"number"`
	State  v1beta1.ConditionType `json:"state"`
	// Notes qualify the state, each in a word such as Diverged or OOMKilled.
	Notes   []string `json:"notes,omitempty"`
	Message string   `json:"message,omitempty"`
	// Metrics holds each reported metric's value, as its strategy picks it from Observation.
	Metrics        map[string]float64  `json:"metrics"`
	Observation    map[string]Observed `json:"observation"`
	Parameters     map[string]string   `json:"parameters"`
	StartTime      *metav1.Time        `json:"startTime,omitempty"`
	CompletionTime *metav1.Time        `json:"completionTime,omitempty"`
	LastFailure    *v1beta1.PodFailure `json:"lastFailure,omitempty"`
	LastLines      string              `json:"lastLines,omitempty"`

	object *v1beta1.Trial
}

// Observed sums up a metric's reports. A value that is not finite is nil.
type Observed struct {
	Strategy v1beta1.MetricStrategyType `json:"strategy"`
	Min      *float64                   `json:"min"`
	Max      *float64                   `json:"max"`
	Latest   *float64                   `json:"latest"`
}

func (b *Board) row(trial *v1beta1.Trial, number int) Trial {
	status := &trial.Status
	t := Trial{
		Name: trial.Name, Number: number, State: trialmetrics.State(trial), Notes: notesOf(trial),
		Metrics: map[string]float64{}, Observation: map[string]Observed{}, Parameters: map[string]string{},
		StartTime: status.StartTime, CompletionTime: status.CompletionTime,
		LastFailure: status.LastFailure, LastLines: status.LastLines, object: trial,
	}
	if t.State == v1beta1.TrialCreated {
		t.State = pending
	} else if status.Conditions.IsTrue(v1beta1.TrialQueued) {
		t.State = v1beta1.TrialQueued
	}
	if len(status.Conditions) > 0 {
		t.Message = status.Conditions[len(status.Conditions)-1].Message
	}
	for _, metric := range cmp.Or(status.Observation, &v1beta1.Observation{}).Metrics {
		asObjective := b.Objective
		asObjective.ObjectiveMetricName = metric.Name
		if value, ok := trialmetrics.Value(&asObjective, status.Observation); ok {
			t.Metrics[metric.Name] = value
		}
		t.Observation[metric.Name] = Observed{trialmetrics.Strategy(&b.Objective, metric.Name), finite(metric.Min), finite(metric.Max), finite(metric.Latest)}
	}
	for _, a := range trial.Spec.ParameterAssignments {
		t.Parameters[a.Name] = a.Value
	}
	return t
}

func finite(text string) *float64 {
	if value, ok := decode.Float(text); ok {
		return &value
	}
	return nil
}

func notesOf(trial *v1beta1.Trial) (notes []string) {
	conditions := trial.Status.Conditions
	for _, c := range conditions {
		switch {
		case c.Status != corev1.ConditionTrue:
		case slices.Contains(notedConditions, c.Type):
			notes = append(notes, string(c.Type))
		case c.Reason == v1beta1.StoppedReason, c.Reason == v1beta1.DeadlineExceededReason:
			notes = append(notes, c.Reason)
		}
	}
	if failure := trial.Status.LastFailure; failure != nil && conditions.IsTrue(v1beta1.TrialFailed, v1beta1.TrialCrashed) {
		notes = append(notes, failure.Reason)
	}
	return notes
}

var notedConditions = []v1beta1.ConditionType{v1beta1.TrialDiverged, v1beta1.TrialCrashed, v1beta1.TrialAmbiguousMetric, v1beta1.Stalled}

// states returns the state and its notes.
func (t Trial) states() []string { return append([]string{string(t.State)}, t.Notes...) }

// status joins the states as kubectl does a node's.
func (t Trial) status() string { return strings.Join(t.states(), ",") }

func (t Trial) ended() bool {
	return t.State != pending && t.State != v1beta1.TrialQueued && t.State != v1beta1.TrialRunning
}

// duration is how long the trial ran, or has run so far. It reports false if that is not known.
func (t Trial) duration(now time.Time) (time.Duration, bool) {
	switch {
	case t.StartTime.IsZero():
		return 0, false
	case !t.CompletionTime.IsZero():
		return t.CompletionTime.Sub(t.StartTime.Time), true
	}
	return max(0, now.Sub(t.StartTime.Time)), !t.ended()
}
