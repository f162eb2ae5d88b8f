// Package collector holds all that depends on the kind of a trial's metrics collector: which specs are valid,
// which sidecar the pod needs, and how metrics are found in the lines of a log. It does no I/O.
//
// To add a kind, implement Runner in a file of its own and list it in collectors.
package collector

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// A Collector is one kind of metrics collector. One that is not also a Runner is only validated.
type Collector interface {
	// Validate checks spec, which is at path. Its Collector and Source are not nil. The filters are checked by the caller.
	Validate(spec *v1beta1.MetricsCollectorSpec, path *field.Path) fielderrors.List
}

// A Runner is a collector that Usher runs. The source that its methods get is not nil, but may be invalid.
type Runner interface {
	Collector
	// Sidecar returns the sidecar whose log has the metrics, or nil if they are in the primary container's log or are pushed.
	Sidecar(source *v1beta1.SourceSpec) *Sidecar
	// Format says how the metrics are written in that log.
	Format(source *v1beta1.SourceSpec) Format
}

// MountPath is where a Sidecar finds the directory that it shares with the primary container.
const MountPath = "/var/run/usher-metrics"

// Sidecar describes a container that runs Usher's own image in each primary pod.
type Sidecar struct {
	// SharedDir is the directory of the primary container that the sidecar can read at MountPath.
	SharedDir string
	// Args are the sidecar's arguments. The kubelet expands $(NAME) in them.
	Args []string
	// IfShared are more arguments, for a directory on a volume of the user's, which may hold what earlier trials wrote.
	IfShared []string
	// NeedsMetrics is set if the sidecar is to get a flag --metric for each of the objective's metrics.
	NeedsMetrics bool
}

type entry struct {
	kind      v1beta1.CollectorKind
	collector Collector
	// ignoresFilter is set if source.filter is never read, and so need not be valid.
	ignoresFilter bool
}

var collectors = []entry{
	{kind: v1beta1.StdOutCollector, collector: stdOut{}},
	{kind: v1beta1.FileCollector, collector: file{}},
	{kind: v1beta1.TfEventCollector, collector: tfEvent{}},
	{kind: v1beta1.PrometheusMetricCollector, collector: prometheus{}},
	{kind: v1beta1.CustomCollector, collector: custom{}},
	{kind: v1beta1.PushCollector, collector: push{}, ignoresFilter: true},
}

// lookUp returns the entry for a spec's kind, whose collector is nil if the kind is unknown, and a source that is not nil.
func lookUp(spec *v1beta1.MetricsCollectorSpec) (entry, *v1beta1.SourceSpec) {
	spec = cmp.Or(spec, &v1beta1.MetricsCollectorSpec{})
	kind := cmp.Or(spec.Collector, &v1beta1.CollectorSpec{Kind: v1beta1.StdOutCollector}).Kind
	source := cmp.Or(spec.Source, &v1beta1.SourceSpec{})
	if i := slices.IndexFunc(collectors, func(e entry) bool { return e.kind == kind }); i >= 0 {
		return collectors[i], source
	}
	return entry{kind: kind}, source
}

// kinds lists the kinds that Usher runs if full is set, and otherwise all of them.
func kinds(full bool) (names []string) {
	for _, e := range collectors {
		if _, runs := e.collector.(Runner); runs || !full {
			names = append(names, string(e.kind))
		}
	}
	return names
}

// Validate checks spec, which is at path. If full is set, Usher will run the collector. Otherwise Katib will.
func Validate(spec *v1beta1.MetricsCollectorSpec, path *field.Path, full bool) (found fielderrors.List) {
	if spec == nil || spec.Collector == nil {
		found.Deny(field.Required(path.Child("collector"), "choose a kind, such as StdOut"))
		return found
	}
	e, source := lookUp(spec)
	switch _, runs := e.collector.(Runner); {
	case e.collector == nil:
		found.Deny(field.NotSupported(path.Child("collector", "kind"), e.kind, kinds(full)))
	case full && !runs:
		found.Deny(field.Invalid(path.Child("collector", "kind"), e.kind,
			"this collector has never run in Katib, which has no program for it, and Usher does not run it either: use one of "+strings.Join(kinds(full), ", ")))
	default:
		found = e.collector.Validate(&v1beta1.MetricsCollectorSpec{Collector: spec.Collector, Source: source}, path)
	}
	if !e.ignoresFilter {
		_, errs := compileFilters(filtersOf(source), path.Child("source", "filter", "metricsFormat"))
		found.Deny(errs...)
	}
	return found
}

// SidecarOf returns the sidecar that a collector needs, or nil if it needs none or Usher does not run it.
func SidecarOf(spec *v1beta1.MetricsCollectorSpec) *Sidecar {
	e, source := lookUp(spec)
	if runner, runs := e.collector.(Runner); runs {
		return runner.Sidecar(source)
	}
	return nil
}

// FormatOf returns the format of the log that a collector reads. It fails for a collector that Usher does not run.
func FormatOf(spec *v1beta1.MetricsCollectorSpec) (Format, error) {
	e, source := lookUp(spec)
	if runner, runs := e.collector.(Runner); runs {
		return runner.Format(source), nil
	}
	return Format{}, fmt.Errorf("the metrics collector %s is not one that Usher runs: use one of %s", e.kind, strings.Join(kinds(true), ", "))
}
