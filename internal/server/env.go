package server

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/stored"
)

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
