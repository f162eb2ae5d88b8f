// Package routes lists the paths on which Usher serves admission. The server and `usher doctor` read this table,
// and a test compares it with the webhooks in the chart.
package routes

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/usher/usher/internal/modes"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Route is one path that the API server calls.
type Route struct {
	// Component is the name of the flag, and of the chart value, that sets the mode.
	Component string
	Path      string
	// Kind is the kind that the route reviews. If it reviews several, this is the first in the chart's rules.
	Kind schema.GroupVersionKind
	// Modes are the component's modes in which the API server calls the route.
	Modes []string
}

var (
	placing   = []string{string(modes.PlacementOn), string(modes.PlacementAudit)}
	admitting = []string{string(modes.Full), string(modes.Admission), string(modes.Audit)}
	running   = []string{string(modes.Full)}

	pod = schema.GroupVersionKind{Version: "v1", Kind: "Pod"}
)

// The routes for Kubernetes' built-in kinds. Each has a handler of its own.
var (
	Pods         = Route{"placement", "/mutate/pods", pod, placing}
	PodTemplates = Route{"placement", "/validate/pod-templates", schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}, placing}
	SparkPods    = Route{"spark", "/mutate/spark-pods", pod, running}
	TrialPods    = Route{"experiments", "/mutate/trial-pods", pod, running}
)

// All is every route of every component. A route for one of Usher's kinds is served by the admit.Kind of that kind.
var All = []Route{
	Pods,
	PodTemplates,
	{"spark", "/mutate/sparkapplications", spark.GroupVersion.WithKind(spark.SparkApplicationKind), admitting},
	{"spark", "/validate/sparkapplications", spark.GroupVersion.WithKind(spark.SparkApplicationKind), admitting},
	{"spark", "/mutate/scheduledsparkapplications", spark.GroupVersion.WithKind(spark.ScheduledSparkApplicationKind), admitting},
	{"spark", "/validate/scheduledsparkapplications", spark.GroupVersion.WithKind(spark.ScheduledSparkApplicationKind), admitting},
	{"spark", "/mutate/sparkconnects", v1alpha1.GroupVersion.WithKind(v1alpha1.SparkConnectKind), admitting},
	{"spark", "/validate/sparkconnects", v1alpha1.GroupVersion.WithKind(v1alpha1.SparkConnectKind), admitting},
	SparkPods,
	{"experiments", "/mutate/experiments", katib.GroupVersion.WithKind("Experiment"), admitting},
	{"experiments", "/validate/experiments", katib.GroupVersion.WithKind("Experiment"), admitting},
	{"experiments", "/validate/trials", katib.GroupVersion.WithKind("Trial"), running},
	{"experiments", "/validate/suggestions", katib.GroupVersion.WithKind("Suggestion"), running},
	TrialPods,
}

// Probes are the paths that show that each webhook configuration reaches Usher. They are served in every mode.
var Probes = []string{"/probe/mutating", "/probe/validating"}

// IsCalledIn reports whether the API server calls the route when its component has this mode.
func (r Route) IsCalledIn(mode string) bool { return slices.Contains(r.Modes, mode) }

// Mutates reports whether the route is in the mutating webhook configuration.
func (r Route) Mutates() bool { return strings.HasPrefix(r.Path, "/mutate/") }

// Resource returns the resource of the route's kind.
func (r Route) Resource() schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(r.Kind)
	return resource
}
