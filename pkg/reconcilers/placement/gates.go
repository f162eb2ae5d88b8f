package placement

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/placement/placer"
)

const (
	workers      = 8
	longestRetry = 5 * time.Second
	// A replica keeps running however long the API server is down, so its controller never stops waiting for the first list.
	forever = 100 * 365 * 24 * time.Hour
)

// Options configure Gates.
type Options struct {
	Config *rest.Config
	// Client has no cache.
	Client client.Client
	// Namespaces are the namespaces to watch. Empty means all.
	Namespaces []string
	// Placer comes from mutate.NewPlacer. If it is nil, pods are not placed, and their gates are removed at the deadline.
	Placer *placer.Placer
	// Deadline is the longest that a pod stays gated.
	Deadline time.Duration
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Gates manages gated pods. A process needs only one.
type Gates struct {
	options Options
	// gated is the cache of EnforceDeadline, which runs on every replica.
	gated   cache.Cache
	metrics *metrics
	now     func() time.Time
}

// New registers the metrics of gates. It does not contact the API server.
func New(options Options) (*Gates, error) {
	g := &Gates{options: options, now: time.Now}
	var err error
	if g.gated, err = cache.New(options.Config, g.CacheOptions()); err != nil {
		return nil, fmt.Errorf("making the cache of gated pods: %w", err)
	}
	g.metrics = newMetrics(options.Metrics, g.gated)
	return g, nil
}

// CacheOptions cache only gated pods, and only the fields that placement reads.
func (g *Gates) CacheOptions() cache.Options {
	return cache.Options{
		DefaultLabelSelector: labels.SelectorFromSet(labels.Set{archfilter.GatedLabel: archfilter.GatedValue}),
		DefaultTransform:     controllers.Trim(trim),
		DefaultNamespaces:    controllers.InNamespaces(g.options.Namespaces),
	}
}

func trim(pod *corev1.Pod) *corev1.Pod {
	trimmed := archfilter.Trim(pod)
	trimmed.Name, trimmed.UID, trimmed.ResourceVersion, trimmed.CreationTimestamp = pod.Name, pod.UID, pod.ResourceVersion, pod.CreationTimestamp
	return trimmed
}

// Setup adds the leader's reconcilers, which need a Placer, to a manager.
// Its cache should have CacheOptions. Any cache that holds the gated pods also works, but uses more memory.
func (g *Gates) Setup(mgr manager.Manager) error {
	c, err := g.newGateController("placement", mgr.GetCache(), true)
	if err != nil {
		return err
	}
	return errors.Join(mgr.Add(c), g.setupConflicts(mgr))
}

// EnforceDeadline removes every gate that reaches its deadline, until ctx ends. Every replica runs it.
func (g *Gates) EnforceDeadline(ctx context.Context) error {
	c, err := g.newGateController("placement-deadline", g.gated, false)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return g.gated.Start(ctx) })
	group.Go(func() error { return c.Start(ctx) })
	return group.Wait()
}

func (g *Gates) newGateController(name string, pods cache.Cache, isLeader bool) (controller.Controller, error) {
	return newController(name, &reconciler{Gates: g, pods: pods, isLeader: isLeader}, longestRetry,
		source.Kind(pods, &corev1.Pod{}, &handler.TypedEnqueueRequestForObject[*corev1.Pod]{}))
}

func newController(name string, r reconcile.Reconciler, longestRetry time.Duration, pods source.Source) (controller.Controller, error) {
	options := controllers.Options(workers, shortestPoll, longestRetry)
	options.Reconciler, options.CacheSyncTimeout, options.SkipNameValidation, options.Logger = r, forever, new(true), log.Log
	c, err := controller.NewUnmanaged(name, options)
	if err != nil {
		return nil, err
	}
	return c, c.Watch(pods)
}
