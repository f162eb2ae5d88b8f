package sparkapp

import (
	"cmp"
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	watch "sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/turns"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const workers = 8

// Cache returns the options of a cache that holds only Spark's pods. Of those, and of finished applications, it holds only what is read.
func Cache() cache.Options {
	return cache.Options{
		DefaultTransform: cache.TransformStripManagedFields(),
		ByObject: map[client.Object]cache.ByObject{
			&corev1.Pod{}: {
				Label:     labels.SelectorFromSet(labels.Set{v1beta2.LabelLaunchedByOperator: "true"}),
				Transform: controllers.Trim(sparkpod.Trim),
			},
			&v1beta2.SparkApplication{}: {Transform: controllers.Trim(trim)},
		},
	}
}

// Setup adds the reconciler to a manager that has the options of Cache.
func Setup(mgr manager.Manager, options Options) error {
	inspector, err := sparkpod.NewInspector(mgr, options.ReadLogs)
	term, notCounted := options.Metrics.teams.begin(mgr)
	err = errors.Join(err, notCounted,
		controllers.IndexByLabel(mgr, &corev1.Pod{}, v1beta2.LabelAppName),
		mgr.GetFieldIndexer().IndexField(context.Background(), &v1beta2.SparkApplication{}, queueIndex, queueKeys))
	if err != nil {
		return err
	}
	options.Admitting = cmp.Or(options.Admitting, turns.NewKeyed[string](1))
	r := &reconciler{
		Options: options, Clients: controllers.ClientsOf(mgr, "usher"),
		inspector: inspector, retried: utilcache.NewExpiring(),
	}
	return builder.ControllerManagedBy(mgr).
		Named("sparkapp").
		For(&v1beta2.SparkApplication{}).
		Watches(&v1beta2.SparkApplication{}, r.wake(client.Object.GetName)).
		Watches(&v1beta2.SparkApplication{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e watch.CreateEvent, _ controllers.Queue) { term.count(nil, e.Object) },
			UpdateFunc: func(_ context.Context, e watch.UpdateEvent, _ controllers.Queue) {
				term.count(e.ObjectOld, e.ObjectNew)
			},
			DeleteFunc: func(_ context.Context, e watch.DeleteEvent, _ controllers.Queue) { term.count(e.Object, nil) },
		}).
		Watches(&corev1.ResourceQuota{}, r.wake(func(client.Object) string { return "" })).
		Watches(&corev1.Pod{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e watch.CreateEvent, q controllers.Queue) {
				term.charge(e.Object, 1)
				sparkpod.Enqueue(e.Object, v1beta2.LabelAppName, q)
			},
			UpdateFunc: func(_ context.Context, e watch.UpdateEvent, q controllers.Queue) {
				term.charge(e.ObjectNew, 1)
				term.charge(e.ObjectOld, -1)
				sparkpod.Enqueue(e.ObjectNew, v1beta2.LabelAppName, q)
			},
			DeleteFunc: func(_ context.Context, e watch.DeleteEvent, q controllers.Queue) {
				term.charge(e.Object, -1)
				sparkpod.Enqueue(e.Object, v1beta2.LabelAppName, q)
			},
		}).
		WithOptions(controllers.Options(workers, 100*time.Millisecond, 30*time.Second)).
		Complete(r)
}
