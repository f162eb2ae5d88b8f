package schedule

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	workers = 4
	// ownersIndex holds every owner of a run, because the Spark operator does not mark a schedule as the controller.
	ownersIndex = "ownerUIDs"
)

// Options configure the reconciler.
type Options struct {
	// OwnNamespace is Usher's. Schedules there start nothing.
	OwnNamespace string
	// Defaults are the cluster's, or nil. A template is checked with them and its namespace's, and a run is stored without either.
	Defaults *v1beta2.SparkApplicationSpec
	// Metrics may be nil.
	Metrics *Metrics
}

// Setup is SetupWithOptions, with no cluster defaults and no metrics.
func Setup(mgr manager.Manager, ownNamespace string) error {
	return SetupWithOptions(mgr, Options{OwnNamespace: ownNamespace})
}

// SetupWithOptions adds the reconciler to a manager.
func SetupWithOptions(mgr manager.Manager, options Options) error {
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &v1beta2.SparkApplication{}, ownersIndex, ownerUIDs); err != nil {
		return err
	}
	if options.Metrics != nil {
		if err := options.Metrics.cache.Follow(mgr); err != nil {
			return err
		}
	}
	return builder.ControllerManagedBy(mgr).
		Named("schedule").
		For(&v1beta2.ScheduledSparkApplication{}, builder.WithPredicates(stored.Changed())).
		Owns(&v1beta2.SparkApplication{}, builder.MatchEveryOwner, builder.WithPredicates(predicate.Funcs{UpdateFunc: matters})).
		WithOptions(controllers.Options(workers, 100*time.Millisecond, 30*time.Second)).
		Complete(&reconciler{Options: options, Clients: controllers.ClientsOf(mgr, "usher")})
}

func ownerUIDs(run client.Object) (uids []string) {
	for _, owner := range run.GetOwnerReferences() {
		uids = append(uids, string(owner.UID))
	}
	return uids
}

// matters leaves out the progress of an unfinished run, since each reconcile asks the API server for the namespace's defaults.
func matters(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*v1beta2.SparkApplication), e.ObjectNew.(*v1beta2.SparkApplication)
	return sparksubmit.Finished(before.Status) || sparksubmit.Finished(after.Status)
}
