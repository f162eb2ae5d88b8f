package validate

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/trialmetrics"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func (c *katibCheck) objective(objective *katib.ObjectiveSpec, at *field.Path) {
	if objective == nil {
		c.deny(field.Required(at, "give the type, minimize or maximize, and the objectiveMetricName"))
		return
	}
	if types := []katib.ObjectiveType{katib.ObjectiveTypeMinimize, katib.ObjectiveTypeMaximize}; !slices.Contains(types, objective.Type) {
		c.deny(field.NotSupported(at.Child("type"), objective.Type, types))
	}
	c.metricName(objective.ObjectiveMetricName, at.Child("objectiveMetricName"))

	additional, names := at.Child("additionalMetricNames"), sets.New(objective.ObjectiveMetricName)
	if errs := trialmetrics.CheckLimits(objective, at); c.Full && len(errs) > 0 {
		c.deny(errs...)
		return
	}
	for i, name := range objective.AdditionalMetricNames {
		switch {
		case name == "":
			c.warn(additional.Index(i), "is empty: remove it")
		case name == objective.ObjectiveMetricName:
			c.deny(field.Invalid(additional.Index(i), name, "is already the objectiveMetricName: remove it here"))
		case names.Has(name):
			c.warn(additional.Index(i), "%q is listed more than once: remove the repeats", name)
		default:
			c.metricName(name, additional.Index(i))
		}
		names.Insert(name)
	}
	c.strategies(objective, names, at.Child("metricStrategies"))
}

func (c *katibCheck) metricName(name string, at *field.Path) {
	if strings.TrimSpace(name) == "" {
		c.deny(field.Required(at, "name a metric that the trial prints, such as loss for the line loss=0.25"))
	}
}

func (c *katibCheck) strategies(objective *katib.ObjectiveSpec, metrics sets.Set[string], at *field.Path) {
	values := []katib.MetricStrategyType{katib.ExtractByMin, katib.ExtractByMax, katib.ExtractByLatest}
	worst := map[katib.ObjectiveType]katib.MetricStrategyType{
		katib.ObjectiveTypeMinimize: katib.ExtractByMax,
		katib.ObjectiveTypeMaximize: katib.ExtractByMin,
	}
	seen := sets.New[string]()
	for i, strategy := range objective.MetricStrategies {
		name, value := at.Index(i).Child("name"), at.Index(i).Child("value")
		switch {
		case !slices.Contains(values, strategy.Value):
			c.deny(field.NotSupported(value, strategy.Value, values))
		case !metrics.Has(strategy.Name):
			c.warn(name, "%q is neither the objectiveMetricName nor in additionalMetricNames, so this has no effect", strategy.Name)
		case seen.Has(strategy.Name):
			c.warn(name, "%q has more than one strategy: keep one", strategy.Name)
		case strategy.Name == objective.ObjectiveMetricName && strategy.Value == worst[objective.Type]:
			c.warn(value, "%s ranks each trial by its worst report, as the type is %s", strategy.Value, objective.Type)
		}
		seen.Insert(strategy.Name)
	}
}

// metricsAreFindable warns of names that the default filter would cut short, as it does val/loss.
func (c *katibCheck) metricsAreFindable(spec *katib.ExperimentSpec, at *field.Path) {
	if spec.Objective == nil || !trialmetrics.UsesDefaultFilter(spec.MetricsCollectorSpec) {
		return
	}
	check := func(name string, at *field.Path) {
		if strings.TrimSpace(name) != "" && !trialmetrics.DefaultFilterFinds(name) {
			c.warn(at, "%q will never be found, as the default filter takes only letters, digits, _, - and | in a name: "+
				"rename the metric, or set spec.metricsCollectorSpec.source.filter.metricsFormat", name)
		}
	}
	check(spec.Objective.ObjectiveMetricName, at.Child("objectiveMetricName"))
	for i, name := range spec.Objective.AdditionalMetricNames {
		check(name, at.Child("additionalMetricNames").Index(i))
	}
}

func (c *katibCheck) collector(spec *katib.MetricsCollectorSpec, at *field.Path) {
	if spec == nil || spec.Collector == nil {
		c.deny(field.Required(at.Child("collector"), "choose a kind, such as StdOut"))
		return
	}
	source := spec.Source
	if source == nil {
		source = &katib.SourceSpec{}
	}
	ours := []katib.CollectorKind{katib.StdOutCollector, katib.FileCollector}
	theirs := []katib.CollectorKind{katib.TfEventCollector, katib.PrometheusMetricCollector, katib.CustomCollector, katib.PushCollector}
	kind, kindPath, filePath := spec.Collector.Kind, at.Child("collector", "kind"), at.Child("source", "fileSystemPath")
	switch {
	case c.Full && slices.Contains(theirs, kind):
		c.deny(field.Invalid(kindPath, kind, "only Katib's controller runs this collector: keep Katib, with --experiments=admission, or use StdOut or File"))
	case kind == katib.StdOutCollector && source.FileSystemPath != nil:
		c.warn(filePath, "is not read by the StdOut collector: set %s to File, or remove it", kindPath)
	case kind == katib.StdOutCollector, kind == katib.PushCollector:
	case kind == katib.FileCollector:
		c.metricsFile(source, at.Child("source"))
	case kind == katib.TfEventCollector:
		c.metricsPath(source.FileSystemPath, filePath, katib.DirectoryKind)
		if source.FileSystemPath != nil && source.FileSystemPath.Format != "" {
			c.deny(field.Forbidden(filePath.Child("format"), "TensorFlow's event files have their own format: remove it"))
		}
	case kind == katib.PrometheusMetricCollector:
		c.metricsEndpoint(source.HTTPGet, at.Child("source", "httpGet"))
	case kind == katib.CustomCollector:
		if spec.Collector.CustomCollector == nil {
			c.deny(field.Required(at.Child("collector", "customCollector"), "give the container that collects the metrics"))
		}
		if source.FileSystemPath != nil {
			c.metricsPath(source.FileSystemPath, filePath, katib.FileKind, katib.DirectoryKind)
		}
	case c.Full:
		c.deny(field.NotSupported(kindPath, kind, ours))
	default:
		c.deny(field.NotSupported(kindPath, kind, slices.Concat(ours, theirs)))
	}
	if source.Filter != nil && kind != katib.PushCollector {
		c.deny(trialmetrics.CheckFilters(source.Filter.MetricsFormat, at.Child("source", "filter", "metricsFormat"))...)
	}
}

func (c *katibCheck) metricsFile(source *katib.SourceSpec, at *field.Path) {
	file, filePath := source.FileSystemPath, at.Child("fileSystemPath")
	c.metricsPath(file, filePath, katib.FileKind)
	if file == nil {
		return
	}
	if path.IsAbs(file.Path) && (path.Dir(path.Clean(file.Path)) == "/" || strings.HasSuffix(file.Path, "/")) {
		c.deny(field.Invalid(filePath.Child("path"), file.Path,
			"must name a file in a directory that a volume can be mounted over, such as /var/log/katib/metrics.log"))
	}
	if formats := []katib.FileFormat{katib.TextFormat, katib.JSONFormat}; !slices.Contains(formats, file.Format) {
		c.deny(field.NotSupported(filePath.Child("format"), file.Format, formats))
	}
	if file.Format == katib.JSONFormat && source.Filter != nil {
		c.deny(field.Forbidden(at.Child("filter"), "JSON is read by key: remove the filter, or use the format TEXT"))
	}
}

func (c *katibCheck) metricsPath(file *katib.FileSystemPath, at *field.Path, kinds ...katib.FileSystemKind) {
	if file == nil {
		c.deny(field.Required(at, "say where the trial writes its metrics"))
		return
	}
	if !path.IsAbs(file.Path) {
		c.deny(field.Invalid(at.Child("path"), file.Path, "must be an absolute path"))
	}
	if !slices.Contains(kinds, file.Kind) {
		c.deny(field.NotSupported(at.Child("kind"), file.Kind, kinds))
	}
}

func (c *katibCheck) metricsEndpoint(endpoint *corev1.HTTPGetAction, at *field.Path) {
	if endpoint == nil {
		c.deny(field.Required(at, "give the port and path to scrape"))
		return
	}
	if port, err := strconv.Atoi(endpoint.Port.String()); err != nil || len(validation.IsValidPortNum(port)) > 0 {
		c.deny(field.Invalid(at.Child("port"), endpoint.Port.String(), "must be a number from 1 to 65535"))
	}
	if !strings.HasPrefix(endpoint.Path, "/") {
		c.deny(field.Invalid(at.Child("path"), endpoint.Path, fmt.Sprintf("must start with a slash, as in /%s", endpoint.Path)))
	}
}
