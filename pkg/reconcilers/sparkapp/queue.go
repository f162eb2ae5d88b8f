package sparkapp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/spark/quota"
	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	// queueIndex lists the applications that may be in a queue under inLine, and those that are under the name of the one ahead.
	queueIndex = "queue"
	inLine     = "*"
	// queueResync is a safety net for those behind the first, which the one ahead wakes.
	queueResync = 5 * time.Minute
)

// queuedError is a waitError for room in a ResourceQuota.
type queuedError struct {
	error
	recheck time.Duration
}

func (e queuedError) Unwrap() error { return e.error }

// queueKeys counts a new application as in line, so that one which was created later cannot pass it on another worker.
func queueKeys(object client.Object) []string {
	app := object.(*v1beta2.SparkApplication)
	switch {
	case !reconciled(app):
	case app.Status.Queue != nil:
		return []string{inLine, app.Status.Queue.Behind}
	case app.Status.AppState.State == v1beta2.NewState:
		return []string{inLine}
	}
	return nil
}

func placeOf(app *v1beta2.SparkApplication) v1beta2.QueuePlace {
	return ptr.Deref(app.Status.Queue, v1beta2.QueuePlace{ResourceVersion: app.ResourceVersion})
}

func before(a, b v1beta2.QueuePlace) bool {
	order, _ := resourceversion.CompareResourceVersion(a.ResourceVersion, b.ResourceVersion)
	return order < 0
}

// justAhead names the last application that came earlier to one of the same quotas, or is "".
func justAhead(place v1beta2.QueuePlace, line []v1beta2.SparkApplication) (name string) {
	var nearest v1beta2.QueuePlace
	for i := range line {
		other := placeOf(&line[i])
		shared := other.ResourceQuotas == nil || slices.ContainsFunc(other.ResourceQuotas, func(q string) bool { return slices.Contains(place.ResourceQuotas, q) })
		if shared && before(other, place) && (name == "" || before(nearest, other)) {
			name, nearest = line[i].Name, other
		}
	}
	return name
}

func (r *reconciler) queued(ctx context.Context, namespace, key string) ([]v1beta2.SparkApplication, error) {
	var apps v1beta2.SparkApplicationList
	err := r.Client.List(ctx, &apps, client.InNamespace(namespace), client.MatchingFields{queueIndex: key}, client.UnsafeDisableDeepCopy)
	return apps.Items, err
}

// wake maps an object to the applications that are behind the name that ahead gives it.
func (r *reconciler) wake(ahead func(client.Object) string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) (requests []reconcile.Request) {
		// If the cache fails, they look again by themselves.
		apps, _ := r.queued(ctx, object.GetNamespace(), ahead(object))
		for i := range apps {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&apps[i])})
		}
		return requests
	})
}

// whenThereIsRoom calls create if no application is ahead, and the quotas have room for the driver and its first executors.
func (r *reconciler) whenThereIsRoom(ctx context.Context, p *plan, run *sparkaddons.Run, create func() error) error {
	gang, quotas, err := r.inspector.Size(ctx, run.Submission)
	if err != nil {
		return err
	}
	if err := gang.TooLarge(quotas); err != nil {
		return terminalError{err}
	}
	place := placeOf(p.app)
	if place.ResourceQuotas = gang.Limiting(quotas); len(place.ResourceQuotas) == 0 {
		p.status.Queue = nil
		return create()
	}
	line, err := r.queued(ctx, p.app.Namespace, inLine)
	if err != nil {
		return fmt.Errorf("listing the queue: %w", err)
	}
	place.Behind = justAhead(place, line)
	if p.status.Queue = &place; place.Behind != "" {
		return queuedError{waitFor("room in the ResourceQuota %s, behind the application %s", strings.Join(place.ResourceQuotas, " and "), place.Behind), queueResync}
	}
	defer r.Admitting.Wait(p.app.Namespace)()
	short, err := r.inspector.Lacking(ctx, run.Driver, gang)
	if err != nil {
		return err
	}
	if short == nil {
		return create()
	}
	// What an interrupted submission has created would keep it from fitting for ever.
	if quota.BesidePods(short.Resource) {
		if _, err := r.cleanUp(ctx, p.app, ""); err != nil {
			return err
		}
	}
	return queuedError{waitFor("room for the driver and its first executors, which need %s", short), sparkpod.RoomInterval}
}
