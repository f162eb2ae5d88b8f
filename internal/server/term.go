package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/stored"
)

const (
	firstRestartDelay = 250 * time.Millisecond
	lastRestartDelay  = 10 * time.Second
	stopTimeout       = 10 * time.Second
)

// lead runs every component's reconcilers until the term ends.
func (l *leadership) lead(term context.Context, connection *rest.Config) {
	slog.Info("Leading")
	l.leader.Set(1)
	var components sync.WaitGroup
	for _, component := range l.components {
		components.Go(func() { l.keepRunning(term, connection, component) })
	}
	<-term.Done()
	components.Wait()
	l.leader.Set(0)
	slog.Info("No longer leading")
}

func (l *leadership) keepRunning(term context.Context, connection *rest.Config, component Component) {
	for delay := firstRestartDelay; term.Err() == nil; delay = min(2*delay, lastRestartDelay) {
		if err := l.runManager(term, connection, component); err != nil && term.Err() == nil {
			slog.Error("Reconcilers are not running; trying again", "job", component.Name, "after", delay.String(), "err", err)
		}
		pause(term, delay)
	}
}

func (l *leadership) runManager(term context.Context, connection *rest.Config, component Component) error {
	for _, kind := range component.Leader.Needs {
		if err := l.checkServed(term, kind); err != nil {
			return err
		}
	}
	mgr, err := manager.New(connection, manager.Options{
		Scheme:                  l.env.Scheme,
		Logger:                  log.Log.WithValues("job", component.Name),
		Cache:                   forNewCache(component.Leader.Cache),
		Metrics:                 metricsserver.Options{BindAddress: addressOff},
		GracefulShutdownTimeout: new(stopTimeout),
		// Each term uses its controllers' names again.
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	if err != nil {
		return err
	}
	if err := l.setUp(mgr, component.Leader.Setup, component.Leader.Needs...); err != nil {
		return err
	}
	for kind, setup := range component.Leader.Optional {
		err := mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			if !awaitKind(ctx, mgr.GetAPIReader(), kind, component.Leader.Cache) {
				return nil
			}
			return l.setUp(mgr, setup, kind)
		}))
		if err != nil {
			return err
		}
	}
	running := l.running.WithLabelValues(component.Name)
	err = mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		if mgr.GetCache().WaitForCacheSync(ctx) {
			running.Set(1)
			defer running.Set(0)
			<-ctx.Done()
		}
		return nil
	}))
	if err != nil {
		return err
	}
	return mgr.Start(term)
}

// setUp adds controllers, and reports the objects of their kinds that cannot be decoded.
func (l *leadership) setUp(mgr manager.Manager, setup func(manager.Manager) error, kinds ...schema.GroupVersionKind) error {
	err := setup(mgr)
	for _, kind := range kinds {
		count := l.unreadable.WithLabelValues(kind.Kind)
		err = errors.Join(err, stored.Report(mgr, kind, count), controllers.OnStop(mgr, func() { count.Set(0) }))
	}
	return err
}

// awaitKind reports whether a kind can be listed before ctx ends. A cache that cannot fill would stop its whole manager.
func awaitKind(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, cached cache.Options) bool {
	one := &client.ListOptions{Limit: 1}
	for namespace := range cached.DefaultNamespaces {
		one.Namespace = namespace
	}
	for logged := false; ctx.Err() == nil; logged = true {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		err := reader.List(ctx, list, one)
		if err == nil {
			return true
		}
		if !logged {
			slog.Info("A kind is not reconciled until it can be listed", "kind", kind.Kind, "err", err)
		}
		pause(ctx, lastRestartDelay)
	}
	return false
}

func (l *leadership) checkServed(ctx context.Context, kind schema.GroupVersionKind) error {
	served, err := l.env.Clientset.Discovery().ServerResourcesForGroupVersionWithContext(ctx, kind.GroupVersion().String())
	if err != nil {
		return fmt.Errorf("looking for %s, whose CRD must be installed: %w", kind, err)
	}
	if !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind.Kind }) {
		return fmt.Errorf("the API server does not serve %s: install its CRD", kind)
	}
	return nil
}

// forNewCache sets the informer. It copies the maps in the options, because a cache writes its defaults into them.
func forNewCache(options cache.Options) cache.Options {
	options.NewInformer = controllers.NewInformer
	options.DefaultNamespaces = maps.Clone(options.DefaultNamespaces)
	options.ByObject = maps.Clone(options.ByObject)
	for object, byObject := range options.ByObject {
		byObject.Namespaces = maps.Clone(byObject.Namespaces)
		options.ByObject[object] = byObject
	}
	return options
}
