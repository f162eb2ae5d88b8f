package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/cli/why"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

type sparkPage struct {
	Rows  []sparkRow `json:"rows"`
	Notes []string   `json:"notes"`
}

// sparkRow has times and not durations, so that it changes only when its object does.
type sparkRow struct {
	why.Ref
	Namespace string      `json:"namespace"`
	State     string      `json:"state"`
	Verdict   why.Verdict `json:"verdict"`
	Summary   string      `json:"summary,omitempty"`
	Created   metav1.Time `json:"created"`
	Start     metav1.Time `json:"start,omitzero"`
	End       metav1.Time `json:"end,omitzero"`
	// Executors counts all that the run has had, and Running those that run.
	Executors int `json:"executors"`
	Running   int `json:"running"`
	// Cores are requested for the Seconds of the attempts that have ended, and Since the start of the one that has not.
	Cores   float64     `json:"cores"`
	Seconds float64     `json:"seconds"`
	Since   metav1.Time `json:"since,omitzero"`
}

func (s *Server) spark(ctx context.Context, r *http.Request) (*sparkPage, error) {
	scope := scopeOf(r)
	queries := []inventory.Query{{Kind: inventory.Schedule, Namespace: scope}, {Kind: inventory.Connect, Namespace: scope}, {Kind: inventory.Application, Namespace: scope}}
	lists, refusals, err := s.listEach(ctx, queries...)
	if err != nil {
		return nil, err
	}
	p, e := &sparkPage{Rows: []sparkRow{}, Notes: []string{}}, s.explainer(scope)
	for i, objects := range lists {
		if apierrors.IsForbidden(refusals[i]) {
			p.Notes = append(p.Notes, queries[i].Gap(refusals[i]))
		}
		for _, object := range objects {
			p.Rows = append(p.Rows, s.sparkRow(e, object))
		}
	}
	if len(s.current().sizer.Warnings()) > 0 {
		p.Notes = append(p.Notes, "Some Spark defaults or settings could not be read, so core-hours leave them out.")
	}
	return p, nil
}

func (s *Server) sparkRow(e *why.Explainer, object client.Object) sparkRow {
	answer := e.Summarize(object)
	row := sparkRow{Ref: answer.Ref, Namespace: answer.Namespace, Verdict: answer.Verdict, Created: object.GetCreationTimestamp()}
	if answer.Verdict != why.Completed && (answer.Verdict != why.Healthy || answer.Kind == inventory.Schedule.Kind) {
		row.Summary = answer.Summary
	}
	switch object := object.(type) {
	case *spark.SparkApplication:
		status := &object.Status
		row.State, row.Cores, row.Executors = string(status.AppState.State), s.current().sizer.Cores(s.life, object), len(status.ExecutorState)
		for _, state := range status.ExecutorState {
			if state == spark.ExecutorRunningState {
				row.Running++
			}
		}
		for _, attempt := range attemptsOf(object) {
			if row.Start = cmp.Or(row.Start, attempt.StartTime); attempt.EndTime.IsZero() {
				row.Since = attempt.StartTime
			} else if !attempt.StartTime.IsZero() {
				row.Seconds += attempt.EndTime.Sub(attempt.StartTime.Time).Seconds()
			}
			row.End = attempt.EndTime
		}
	case *spark.ScheduledSparkApplication:
		if row.State = string(object.Status.ScheduleState); ptr.Deref(object.Spec.Suspend, false) {
			row.State = "Suspended"
		} else if answer.Verdict == why.Failed {
			row.State = "Failing"
		}
	case *v1alpha1.SparkConnect:
		row.State, row.Cores, row.Running = string(object.Status.State), s.current().sizer.Cores(s.life, sparksubmit.ServerApplication(object)), object.Status.Executors["running"]
		for _, count := range object.Status.Executors {
			row.Executors += count
		}
		if ready := meta.FindStatusCondition(object.Status.Conditions, v1alpha1.ConditionServerPodReady); ready != nil && ready.Status == metav1.ConditionTrue {
			row.Start, row.Since = ready.LastTransitionTime, ready.LastTransitionTime
		}
	}
	row.State = cmp.Or(row.State, "New")
	return row
}

// attemptsOf adds the attempt that has not ended. The Spark operator records none, so its last one is made from the status.
func attemptsOf(app *spark.SparkApplication) []spark.Attempt {
	status := &app.Status
	last := spark.Attempt{StartTime: status.LastSubmissionAttemptTime, Reason: string(status.AppState.State), SparkApplicationID: status.SparkApplicationID}
	switch {
	case sparksubmit.HasDriver(*status):
	case len(status.Attempts) == 0 && !status.TerminationTime.IsZero() && !last.StartTime.IsZero():
		last.EndTime, last.Cause = status.TerminationTime, status.AppState.ErrorMessage
	default:
		return status.Attempts
	}
	return slices.Concat(status.Attempts, []spark.Attempt{last})
}

type sparkDetails struct {
	sparkRow
	Attempts     []spark.Attempt `json:"attempts,omitempty"`
	ExecutorPods []executor      `json:"executorPods,omitempty"`
	// UI and History are as the status has them. The page links only to http and https.
	UI      string `json:"ui,omitempty"`
	History string `json:"history,omitempty"`
	// Schedule and Runs are those of a schedule.
	Schedule string     `json:"schedule,omitempty"`
	Runs     []sparkRow `json:"runs,omitempty"`
}

type executor struct {
	Name  string `json:"name"`
	State string `json:"state"`
	// Node and Summary are set while its pod exists.
	Node    string `json:"node,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// addDriver adds the row, the driver's log and the executors. states holds those that a status has recorded.
func (s *Server) addDriver(ctx context.Context, p *objectPage, e *why.Explainer, owner client.Object, driver string, states map[string]spark.ExecutorState) {
	p.Spark, p.Log = &sparkDetails{sparkRow: s.sparkRow(e, owner)}, &logSource{Absent: "There is no driver pod."}
	if driver != "" {
		s.findLog(ctx, p, inventory.Named(inventory.Pod, owner.GetNamespace(), driver), func(pod *corev1.Pod) (string, bool) {
			return sparksubmit.Container(pod), metav1.IsControlledBy(pod, owner)
		})
	}
	executors := map[string]executor{}
	for name, state := range states {
		executors[name] = executor{Name: name, State: string(state)}
	}
	// The log's panel says so if pods cannot be listed.
	pods, _ := inventory.All[*corev1.Pod](ctx, s.objects, why.Pods(owner.GetNamespace()))
	for _, pod := range pods {
		if ref := metav1.GetControllerOfNoCopy(pod); ref != nil && ref.UID == p.Log.UID {
			found := executor{pod.Name, cmp.Or(string(states[pod.Name]), string(pod.Status.Phase)), pod.Spec.NodeName, ""}
			if answer := e.Summarize(pod); answer.Verdict != why.Healthy {
				found.Summary = answer.Summary
			}
			executors[pod.Name] = found
		}
	}
	p.Spark.ExecutorPods = slices.SortedFunc(maps.Values(executors), func(a, b executor) int {
		return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
	})
}

func (s *Server) addApplication(ctx context.Context, p *objectPage, e *why.Explainer, app *spark.SparkApplication) {
	status, name := &app.Status, "sparkapplication/"+app.Name
	s.addDriver(ctx, p, e, app, status.DriverInfo.PodName, status.ExecutorState)
	if p.Spark.Attempts, p.Spark.History = attemptsOf(app), status.HistoryURL; len(status.Attempts) > 0 {
		p.Log.Kept = strings.Join(status.Attempts[len(status.Attempts)-1].Log, "\n")
	}
	if owner := metav1.GetControllerOf(app); owner != nil {
		p.Parent = &why.Ref{Kind: owner.Kind, Name: owner.Name}
	}
	if info := status.DriverInfo; status.AppState.State == spark.RunningState && info.WebUIServiceName != "" {
		p.Spark.UI = info.WebUIIngressAddress
		s.offer(p, "Serve the Spark UI at localhost:4040", "kubectl", "port-forward", "service/"+info.WebUIServiceName, fmt.Sprint("4040:", info.WebUIPort))
	}
	if s.offer(p, "Run again", "usher", "spark", "rerun", app.Name); !sparksubmit.Finished(*status) {
		s.offerSuspension(p, ptr.Deref(app.Spec.Suspend, false))
		s.offer(p, "Stop, and keep the object", "kubectl", "label", name, spark.LabelApplicationState+"="+string(spark.KilledState))
	}
	s.offer(p, "Delete", "kubectl", "delete", name)
}

func (s *Server) addServer(ctx context.Context, p *objectPage, e *why.Explainer, server *v1alpha1.SparkConnect) {
	if service := server.Status.Server.ServiceName; service != "" {
		s.offer(p, "Reach it from this machine", "kubectl", "port-forward", "service/"+service, "15002")
	}
	s.offer(p, "Delete", "kubectl", "delete", "sparkconnect/"+server.Name)
	s.addDriver(ctx, p, e, server, server.Status.Server.PodName, nil)
}

func (s *Server) addSchedule(ctx context.Context, p *objectPage, e *why.Explainer, schedule *spark.ScheduledSparkApplication) {
	p.Spark = &sparkDetails{sparkRow: s.sparkRow(e, schedule), Schedule: strings.TrimSpace(schedule.Spec.Schedule + " " + schedule.Spec.TimeZone)}
	// The answer says so if applications cannot be listed.
	apps, _ := s.objects.List(ctx, inventory.Query{Kind: inventory.Application, Namespace: schedule.Namespace})
	runs := slices.DeleteFunc(apps, func(app client.Object) bool { return !metav1.IsControlledBy(app, schedule) })
	slices.SortFunc(runs, newestFirst)
	for _, run := range runs {
		p.Spark.Runs = append(p.Spark.Runs, s.sparkRow(e, run))
	}
	s.offer(p, "Start a run now", "usher", "spark", "run", schedule.Name)
	s.offerSuspension(p, ptr.Deref(schedule.Spec.Suspend, false))
	s.offer(p, "Delete, with its runs", "kubectl", "delete", "scheduledsparkapplication/"+schedule.Name)
}
