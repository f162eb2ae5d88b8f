// Package server runs the process: its listeners, probes, leader election and shutdown. The caller gives it the routes and the
// reconcilers as a list of components.
package server

import (
	"context"
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/stored"
)

// Component is one feature of Usher, such as placement. Every field but the name is optional.
type Component struct {
	Name string
	// Routes are served over TLS by every replica.
	Routes map[string]http.Handler
	// Everywhere runs on every replica until admission has drained. An error ends the process.
	Everywhere func(context.Context) error
	// Ready keeps the replica out of its Service while it returns an error.
	Ready func() error
	// Leader runs on the replica that holds the lease.
	Leader *Reconcilers
}

// Reconcilers are a component's controllers. A manager cannot be restarted, so they get a new one for
// each term of leadership, and again after a failure. No component's manager can stop another's.
type Reconcilers struct {
	// Needs are the custom kinds that the API server must serve before the manager starts.
	// Objects of these kinds that cannot be decoded are reported.
	Needs []schema.GroupVersionKind
	Cache cache.Options
	// Setup adds the controllers to a new manager.
	Setup func(manager.Manager) error
	// Optional holds the Setup of each kind that the others run without. It is called on the running manager, once the kind can be listed.
	Optional map[schema.GroupVersionKind]func(manager.Manager) error
}

// Env is what all components share.
type Env struct {
	Config *rest.Config
	Scheme *runtime.Scheme
	// Client has no cache.
	Client    client.WithWatch
	Clientset kubernetes.Interface
	// Namespace is Usher's own, which holds the lease and runs no workload.
	Namespace string
	// ServiceAccount is the user name that Usher's own requests carry.
	ServiceAccount string
	Metrics        prometheus.Registerer
	// Reviews makes the handlers of a component's routes.
	Reviews *review.Metrics
}

// NewEnv makes the clients and registers the metrics of admission. It does not contact the API server.
func NewEnv(config *rest.Config, namespace, serviceAccount string, metrics prometheus.Registerer) (Env, error) {
	config = stored.Guard(config)
	env := Env{
		Config:         config,
		Scheme:         kube.Scheme(),
		Namespace:      namespace,
		ServiceAccount: serviceAccount,
		Metrics:        metrics,
		Reviews:        review.NewMetrics(metrics),
	}
	var err error
	if env.Client, err = client.NewWithWatch(config, client.Options{Scheme: env.Scheme}); err != nil {
		return Env{}, fmt.Errorf("making a client: %w", err)
	}
	if env.Clientset, err = kubernetes.NewForConfig(config); err != nil {
		return Env{}, fmt.Errorf("making a client: %w", err)
	}
	return env, nil
}
