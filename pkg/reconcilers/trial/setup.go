// Package trial runs a Katib Trial's job, reads its metrics from its pods' logs, and judges it.
//
// The job has the Trial's name, so it cannot be created twice. It is deleted only once the Trial's result is
// stored, and that result is written only once the logs have been read to their end.
package trial

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// ControllerName names the controller in logs, events and metrics.
const ControllerName = "trial-controller"

const (
	workers    = 8
	firstRetry = 100 * time.Millisecond
	// recheck is the pace of checkpoints, and of looking at what sends no event.
	recheck  = 10 * time.Second
	podIndex = "trialName"
)

// errStale says that the cached Trial is behind the API server. The event that brings it up to date requeues it.
var errStale = errors.New("the cache is behind")

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Options configure the reconciler.
type Options struct {
	// OwnNamespace is Usher's own, where no trial may run.
	OwnNamespace string
	// Kinds are those that a trial's job may be.
	Kinds []schema.GroupKind
	// CollectorImage is Usher's own image, which the File collector runs.
	CollectorImage string
	// MaxLogStreams is how many logs are followed at once. The rest are polled.
	MaxLogStreams int
	// LogStreams counts the logs being followed. It must be set.
	LogStreams prometheus.Gauge
}

type reconciler struct {
	options Options
	client  client.Client
	live    client.Reader
	events  events.EventRecorder
	clock   clock.PassiveClock
	jobs    *jobWatches
	runs    *runs
	started time.Time
}

// Add makes the manager run Trials. Its cache need hold only the pods and jobs that have the label LabelTrialName.
func Add(mgr manager.Manager, options Options) error {
	core, err := corev1client.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return fmt.Errorf("make a client for logs: %w", err)
	}
	openLog := func(ctx context.Context, namespace, pod string, options *corev1.PodLogOptions) (io.ReadCloser, error) {
		return core.Pods(namespace).GetLogs(pod, options).Stream(ctx)
	}
	r := &reconciler{
		options: options,
		started: time.Now(),
		client:  mgr.GetClient(),
		live:    mgr.GetAPIReader(),
		events:  mgr.GetEventRecorder(ControllerName),
		clock:   clock.RealClock{},
		runs:    newRuns(triallogs.NewReader(openLog, options.MaxLogStreams, options.LogStreams)),
	}
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.Pod{}, podIndex, func(pod client.Object) []string {
		return []string{pod.GetLabels()[v1beta1.LabelTrialName]}
	}); err != nil {
		return fmt.Errorf("index pods by trial: %w", err)
	}
	loop, err := builder.ControllerManagedBy(mgr).
		Named(ControllerName).
		For(&v1beta1.Trial{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(labelledTrial)).
		WatchesRawSource(source.Func(r.runs.start)).
		WithOptions(controllers.Options(workers, firstRetry, recheck)).
		Build(reconcile.Func(r.reconcile))
	if err != nil {
		return err
	}
	r.jobs = newJobWatches(mgr.GetCache(), r.live, loop, r.runs.noteJob)
	return nil
}

func (r *reconciler) reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	trial := &v1beta1.Trial{}
	err := r.client.Get(ctx, req.NamespacedName, trial)
	if err != nil || trial.DeletionTimestamp != nil || stored.Problem(trial) != "" {
		r.runs.end(req.NamespacedName)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if trial.IsCompleted() {
		r.runs.end(req.NamespacedName)
		return reconcile.Result{}, r.removeJob(ctx, trial)
	}
	if err := r.reconcileTrial(ctx, trial); err != nil && !errors.Is(err, errStale) && !apierrors.IsConflict(err) {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: recheck}, nil
}

func labelledTrial(_ context.Context, pod client.Object) []reconcile.Request {
	name, ok := pod.GetLabels()[v1beta1.LabelTrialName]
	if !ok {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: name}}}
}
