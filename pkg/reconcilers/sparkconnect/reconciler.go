// Package sparkconnect keeps the server of each SparkConnect running, as its spec describes it.
//
// The pod has a fixed name, so there are never two. It carries a hash of the spec that it was made from.
package sparkconnect

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/internal/kube/turns"
	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Options are the choices of the cluster's administrator. They mean what they do for applications.
type Options struct {
	OwnNamespace string
	StartTimeout time.Duration
	Addons       sparkaddons.Options
	Defaults     *v1beta2.SparkApplicationSpec
	ReadLogs     bool
	// Admitting and Metrics must be set.
	Admitting *turns.Keyed[string]
	Metrics   *Metrics
}

type reconciler struct {
	Options
	controllers.Clients
	inspector *sparkpod.Inspector
}

// Services returns the options of a cache that holds only the Services of servers.
func Services() cache.ByObject {
	return cache.ByObject{Label: controllers.Selector("%s", v1alpha1.LabelConnectName)}
}

// Setup adds the reconciler to a manager that caches Spark's pods as for applications, and Services.
func Setup(mgr manager.Manager, options Options) error {
	const workers = 4
	inspector, err := sparkpod.NewInspector(mgr, options.ReadLogs)
	if err := errors.Join(err, options.Metrics.cache.Follow(mgr), controllers.IndexByLabel(mgr, &corev1.Pod{}, v1alpha1.LabelConnectName)); err != nil {
		return err
	}
	enqueue := func(pod client.Object, q controllers.Queue) { sparkpod.Enqueue(pod, v1alpha1.LabelConnectName, q) }
	return builder.ControllerManagedBy(mgr).
		Named("sparkconnect").
		For(&v1alpha1.SparkConnect{}, builder.WithPredicates(stored.Changed())).
		Owns(&corev1.Service{}).
		Watches(&corev1.Pod{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e event.CreateEvent, q controllers.Queue) { enqueue(e.Object, q) },
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, q controllers.Queue) { enqueue(e.ObjectNew, q) },
			DeleteFunc: func(_ context.Context, e event.DeleteEvent, q controllers.Queue) { enqueue(e.Object, q) },
		}).
		WithOptions(controllers.Options(workers, 100*time.Millisecond, 30*time.Second)).
		Complete(&reconciler{Options: options, Clients: controllers.ClientsOf(mgr, "usher"), inspector: inspector})
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	// A write of the status wakes no reconcile, so one that read an older status from the cache could leave it wrong.
	connect := &v1alpha1.SparkConnect{}
	if err := r.Live.Get(ctx, request.NamespacedName, connect); err != nil || !connect.DeletionTimestamp.IsZero() || stored.Problem(connect) != "" {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	return controllers.Result(r.step(ctx, connect))
}

// step gathers, decides, acts and records. All that it writes before the status can be written again.
func (r *reconciler) step(ctx context.Context, connect *v1alpha1.SparkConnect) (wait time.Duration, err error) {
	in, err := r.gather(ctx, connect)
	if err != nil {
		return 0, err
	}
	p := decide(in)
	if err := r.act(ctx, p); errors.Is(err, expectations.ErrStale) || apierrors.IsConflict(err) {
		return 0, err
	} else if err != nil {
		p.hold(err)
	}
	return p.wait, r.record(ctx, p)
}

// record writes the status, and only then its Events.
func (r *reconciler) record(ctx context.Context, p *plan) error {
	p.summarize()
	if !equality.Semantic.DeepEqual(p.connect.Status, p.status) {
		p.connect.Status = p.status
		p.connect.Status.LastUpdateTime = metav1.NewTime(p.now)
		if err := r.Client.Status().Update(ctx, p.connect); err != nil {
			return expectations.StaleIfChanged(fmt.Errorf("writing the status: %w", err))
		}
	}
	r.RecordEvents(p.connect, p.events...)
	r.Metrics.count(p.events)
	return nil
}
