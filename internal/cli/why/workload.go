package why

import (
	"cmp"
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/spark/sparkpod"
)

// workload has the fields in which Kubernetes' own controllers, and most others, say how they are doing.
type workload struct {
	Spec struct {
		Replicas *int32 `json:"replicas"`
		Suspend  bool   `json:"suspend"`
	} `json:"spec"`
	Status struct {
		Conditions    []metav1.Condition `json:"conditions"`
		ReadyReplicas int32              `json:"readyReplicas"`
	} `json:"status"`
}

func summarizeWorkload(a *Answer, object client.Object) {
	var w workload
	if fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object); err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &w) != nil {
		w = workload{} // The fields mean something else in this kind.
	}
	if set, ok := object.(*appsv1.DaemonSet); ok {
		w.Spec.Replicas, w.Status.ReadyReplicas = &set.Status.DesiredNumberScheduled, set.Status.NumberReady
	}
	holds := func(name string) bool { return meta.IsStatusConditionTrue(w.Status.Conditions, name) }
	wanted, ready := ptr.Deref(w.Spec.Replicas, 0), w.Status.ReadyReplicas
	switch progress := meta.FindStatusCondition(w.Status.Conditions, "Progressing"); {
	case holds("Failed"), holds("FailureTarget"):
		failed := cmp.Or(meta.FindStatusCondition(w.Status.Conditions, "FailureTarget"), meta.FindStatusCondition(w.Status.Conditions, "Failed"))
		a.say(Failed, failed.Reason, "%s", sparkpod.Explain(failed.Reason, failed.Message))
	case holds("Complete"), holds("Succeeded"):
		a.say(Completed, "", "It has completed")
	case w.Spec.Suspend:
		a.say(Waiting, suspended, "It is suspended")
		a.Fix = "Set spec.suspend to false, or wait for its queue to do so."
	case w.Spec.Replicas == nil:
		a.say(Unknown, "", "It has no pod that runs")
	case progress != nil && progress.Status == metav1.ConditionFalse:
		a.say(Stuck, progress.Reason, "Its rollout makes no progress, and %d of %d pods are ready", ready, wanted)
	case ready < wanted:
		a.say(Waiting, "", "%d of %d pods are ready", ready, wanted)
	default:
		a.say(Healthy, "", "%d of %d pods are ready", ready, wanted)
	}
}

func (e *Explainer) inspectWorkload(ctx context.Context, a *Answer, object client.Object) {
	if a.Verdict == Failed {
		if through, pod := e.podBelow(ctx, a, object, Failed, Stuck); pod != nil {
			a.blame(through, pod)
		}
		return
	}
	running := e.runsPods(ctx, object)
	if a.Verdict == Unknown && running {
		a.say(Healthy, "", "It is running")
	}
	// A pod that has failed and been replaced is no longer a problem.
	through, pod := e.podBelow(ctx, a, object, Stuck, Degraded, Waiting)
	if pod == nil && a.Verdict == Unknown {
		through, pod = e.podBelow(ctx, a, object, Failed)
	}
	switch {
	case pod != nil && pod.Verdict != Waiting:
		a.blame(through, pod)
		if a.Verdict = Stuck; running || pod.Verdict != Stuck {
			a.Verdict = Degraded
		}
	case a.Verdict == Healthy:
	case pod == nil && e.blameRefusal(ctx, a, object):
		if a.Verdict = Stuck; running {
			a.Verdict = Degraded
		}
	case pod != nil:
		a.blame(through, pod)
		if a.Verdict == Unknown {
			a.Verdict = Waiting
		}
	case a.Kind == "Job" && len(a.Unchecked) == 0:
		a.Verdict = Waiting
	}
}

// runsPods reports whether a healthy pod is below the object.
func (e *Explainer) runsPods(ctx context.Context, object client.Object) bool {
	return slices.ContainsFunc(e.list(ctx, Pods(e.Scope)).objects, func(pod client.Object) bool {
		return pod.GetNamespace() == object.GetNamespace() && e.Summarize(pod).Verdict == Healthy &&
			slices.ContainsFunc(e.Owners(ctx, pod), func(owner Owner) bool { return owner.UID == object.GetUID() })
	})
}

func (e *Explainer) inspectCronJob(ctx context.Context, a *Answer, cron *batchv1.CronJob) {
	jobs := e.owned(ctx, a, cron, batchv1.SchemeGroupVersion.WithKind("Job"))
	switch {
	case len(jobs) > 0:
		a.say(Healthy, "", "Its last Job is %s", jobs[len(jobs)-1].GetName())
		if last := e.Explain(ctx, jobs[len(jobs)-1]); last.Verdict != Healthy && last.Verdict != Completed {
			a.Verdict = last.Verdict
			a.blame(nil, last)
		}
	case e.blameRefusal(ctx, a, cron):
		a.Verdict = Stuck
	case len(a.Unchecked) == 0:
		a.say(Healthy, "", "It waits for its schedule, %s", cron.Spec.Schedule)
	}
}
