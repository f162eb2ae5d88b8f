// Package server runs the process: its listeners, probes, leader election and shutdown. The caller gives it the routes and the
// reconcilers as a list of components.
package server

import (
	"context"
	"net/http"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"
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
}
