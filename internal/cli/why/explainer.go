package why

import (
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/internal/placement/placer"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// patience is how long a controller or the scheduler may take to notice an object.
const patience = 30 * time.Second

// Explainer explains the objects of one moment: it asks each query once. It is not safe for concurrent use.
type Explainer struct {
	Lister inventory.Lister
	// Scope is the namespace of the objects, or "" if they are of many.
	Scope    string
	Now      time.Time
	Commands Commands
	// Placer looks up images, for LookupBudget in all. A pod's own record says nearly as much, so that can be short.
	Placer       *placer.Placer
	LookupBudget time.Duration
	// Logs may be nil. Only the lines that a status holds are then quoted.
	Logs triallogs.Opener

	listings map[inventory.Query]*listing
	tree     *tree
	// warnings holds each object's own, newest first.
	warnings map[key][]*corev1.Event
	// ownerGaps say which owners could not be followed.
	ownerGaps []string
}

// Explain says how an object is doing. If it is held up, it finds the pod at fault.
func (e *Explainer) Explain(ctx context.Context, object client.Object) *Answer {
	a := e.Summarize(object)
	if a.Verdict == Completed || a.Reason == unreadable || a.Reason == suspended {
		return a
	}
	switch object := object.(type) {
	case *corev1.Pod:
		e.inspectPod(ctx, a, object)
	case *spark.SparkApplication:
		e.inspectApplication(ctx, a, object)
	case *spark.ScheduledSparkApplication:
		e.inspectSchedule(ctx, a, object)
	case *v1alpha1.SparkConnect:
		e.inspectServer(ctx, a, object)
	case *katib.Experiment:
		e.inspectExperiment(ctx, a, object)
	case *katib.Trial:
		e.inspectTrial(ctx, a, object)
	case *batchv1.CronJob:
		e.inspectCronJob(ctx, a, object)
	default:
		e.inspectWorkload(ctx, a, object)
	}
	if a.Verdict == Healthy {
		a.Reason, a.Fix, a.Command = "", "", ""
	}
	slices.Sort(a.Unchecked)
	a.Unchecked = slices.Compact(a.Unchecked)
	return a
}

// Summarize says what the object's own status does, and makes no request.
func (e *Explainer) Summarize(object client.Object) *Answer {
	a := &Answer{Ref: refOf(object), Namespace: object.GetNamespace()}
	if problem := stored.Problem(object); problem != "" {
		a.say(Stuck, unreadable, "Usher cannot read it: %s", problem)
		return a
	}
	switch object := object.(type) {
	case *corev1.Pod:
		e.summarizePod(a, object)
	case *spark.SparkApplication:
		e.summarizeApplication(a, object)
	case *spark.ScheduledSparkApplication:
		e.summarizeSchedule(a, object)
	case *v1alpha1.SparkConnect:
		e.summarizeServer(a, object)
	case *katib.Experiment:
		e.summarizeExperiment(a, object)
	case *katib.Trial:
		e.summarizeTrial(a, object)
	default:
		summarizeWorkload(a, object)
	}
	return a
}

func refOf(object client.Object) Ref {
	return Ref{object.GetObjectKind().GroupVersionKind().Kind, object.GetName()}
}

func (e *Explainer) age(object client.Object) time.Duration {
	return e.Now.Sub(object.GetCreationTimestamp().Time)
}

// unseen is for an object that has no status yet.
func (e *Explainer) unseen(a *Answer, object client.Object) {
	if a.say(Waiting, "", "It is new"); e.age(object) > patience {
		a.say(Stuck, noController, "No controller has taken it up")
		a.Command = e.Commands.In("", "usher", "doctor")
	}
}

// resume is for an object whose spec.suspend is true.
func (e *Explainer) resume(a *Answer) {
	a.say(Waiting, suspended, "It is suspended")
	a.Fix = "Resume it when it should go on."
	a.Command = e.Commands.Suspend(a.Namespace, a.Ref, false)
}
