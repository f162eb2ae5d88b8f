package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/katib/trialmetrics"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func (v *katibValidator) objective(objective *katib.ObjectiveSpec, at *field.Path) {
	if objective == nil {
		v.Deny(field.Required(at, "give the type, minimize or maximize, and the objectiveMetricName"))
		return
	}
	if types := []katib.ObjectiveType{katib.ObjectiveTypeMinimize, katib.ObjectiveTypeMaximize}; !slices.Contains(types, objective.Type) {
		v.Deny(field.NotSupported(at.Child("type"), objective.Type, types))
	}
	v.metricName(objective.ObjectiveMetricName, at.Child("objectiveMetricName"))

	additional, names := at.Child("additionalMetricNames"), sets.New(objective.ObjectiveMetricName)
	if errs := trialmetrics.CheckLimits(objective, at); v.Full && len(errs) > 0 {
		v.Deny(errs...)
		return
	}
	for i, name := range objective.AdditionalMetricNames {
		switch {
		case name == "":
			v.Warn(additional.Index(i), "is empty: remove it")
		case name == objective.ObjectiveMetricName:
			v.Deny(field.Invalid(additional.Index(i), name, "is already the objectiveMetricName: remove it here"))
		case names.Has(name):
			v.Warn(additional.Index(i), "%q is listed more than once: remove the repeats", name)
		default:
			v.metricName(name, additional.Index(i))
		}
		names.Insert(name)
	}
	v.strategies(objective, names, at.Child("metricStrategies"))
}

func (v *katibValidator) metricName(name string, at *field.Path) {
	if strings.TrimSpace(name) == "" {
		v.Deny(field.Required(at, "name a metric that the trial prints, such as loss for the line loss=0.25"))
	}
}

func (v *katibValidator) strategies(objective *katib.ObjectiveSpec, metrics sets.Set[string], at *field.Path) {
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
			v.Deny(field.NotSupported(value, strategy.Value, values))
		case !metrics.Has(strategy.Name):
			v.Warn(name, "%q is neither the objectiveMetricName nor in additionalMetricNames, so this has no effect", strategy.Name)
		case seen.Has(strategy.Name):
			v.Warn(name, "%q has more than one strategy: keep one", strategy.Name)
		case strategy.Name == objective.ObjectiveMetricName && strategy.Value == worst[objective.Type]:
			v.Warn(value, "%s ranks each trial by its worst report, as the type is %s", strategy.Value, objective.Type)
		}
		seen.Insert(strategy.Name)
	}
}

// metricsAreFindable warns about names that the default filter cannot match in full, such as recall@5.
func (v *katibValidator) metricsAreFindable(spec *katib.ExperimentSpec, at *field.Path) {
	format, err := collector.FormatOf(spec.MetricsCollectorSpec)
	if spec.Objective == nil || err != nil {
		return
	}
	check := func(name string, at *field.Path) {
		if strings.TrimSpace(name) != "" && format.CannotFind(name) {
			v.Warn(at, "%q will never be found, as the default filter takes only letters, digits and _ - | / . in a name: "+
				"rename the metric, or set spec.metricsCollectorSpec.source.filter.metricsFormat", name)
		}
	}
	check(spec.Objective.ObjectiveMetricName, at.Child("objectiveMetricName"))
	for i, name := range spec.Objective.AdditionalMetricNames {
		check(name, at.Child("additionalMetricNames").Index(i))
	}
}

func (v *katibValidator) collector(spec *katib.MetricsCollectorSpec, at *field.Path) {
	v.Add(collector.Validate(spec, at, v.Full))
	if at = at.Child("collector"); v.Full && !v.DBManager && collector.IsPushed(spec) {
		v.Deny(field.Invalid(at.Child("kind"), spec.Collector.Kind, collector.DBManagerOff))
	}
	if custom, _ := collector.CustomOf(spec); v.Full && custom != nil {
		v.container(custom, at.Child("customCollector"))
	}
}
