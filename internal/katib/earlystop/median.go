package earlystop

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// MedianStopName is the algorithmName of the one early stopping algorithm.
const MedianStopName = "medianstop"

// maxSettings is as many as a search algorithm may have.
const maxSettings = 100

// MedianStop holds the settings of early stopping.
type MedianStop struct {
	// MinTrialsRequired is how many trials must have succeeded before any is stopped.
	MinTrialsRequired int
	// StartStep is the report of the objective at which a trial is compared with them.
	StartStep int
}

// ParseMedianStop reads spec.earlyStopping, which is at path. With a nil spec, it returns the zero MedianStop.
func ParseMedianStop(spec *v1beta1.EarlyStoppingSpec, path *field.Path) (MedianStop, field.ErrorList) {
	if spec == nil {
		return MedianStop{}, nil
	}
	if spec.AlgorithmName != MedianStopName {
		return MedianStop{}, field.ErrorList{field.NotSupported(path.Child("algorithmName"), spec.AlgorithmName, []string{MedianStopName})}
	}
	if n := len(spec.AlgorithmSettings); n > maxSettings {
		return MedianStop{}, field.ErrorList{field.TooMany(path.Child("algorithmSettings"), n, maxSettings)}
	}
	stop := MedianStop{MinTrialsRequired: 3, StartStep: 4}
	targets := map[string]*int{"min_trials_required": &stop.MinTrialsRequired, "start_step": &stop.StartStep}
	var errs field.ErrorList
	for i, setting := range spec.AlgorithmSettings {
		at := path.Child("algorithmSettings").Index(i)
		target := targets[setting.Name]
		value, err := strconv.ParseInt(strings.TrimSpace(setting.Value), 10, 32)
		switch {
		case target == nil:
			errs = append(errs, field.NotSupported(at.Child("name"), setting.Name, []string{"min_trials_required", "start_step"}))
		case err != nil || value < 1:
			errs = append(errs, field.Invalid(at.Child("value"), setting.Value, setting.Name+" must be a whole number, 1 or more"))
		default:
			*target = int(value)
		}
	}
	return stop, errs
}
