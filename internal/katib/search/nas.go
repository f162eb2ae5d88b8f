package search

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// dartsDefaults are Katib's. A setting that is given replaces its default, and stays a string.
var dartsDefaults = map[string]json.Number{
	"num_epochs": "50", "init_channels": "16", "print_step": "50", "num_nodes": "4", "stem_multiplier": "3", "batch_size": "128", "num_workers": "4",
	"w_lr": "0.025", "w_lr_min": "0.001", "w_momentum": "0.9", "w_weight_decay": "0.0003", "w_grad_clip": "5.0",
	"alpha_lr": "0.0003", "alpha_weight_decay": "0.001",
}

// plainWord matches a text that JSON can hold between single quotes, which is how the trial gets it.
var plainWord = regexp.MustCompile(`^[\w .+/:=,-]*$`)

const plainWordRule = "must have only letters, digits, spaces and _ . + / : = , -"

// configureDARTS searches nothing: it hands the whole search to one trial.
func configureDARTS(c *config) Suggester {
	for _, name := range []string{"num_epochs", "init_channels", "print_step", "num_nodes", "stem_multiplier"} {
		c.setting(name).integer(0, 1, unbounded)
	}
	for _, name := range []string{"w_lr", "w_lr_min", "w_momentum", "w_weight_decay", "w_grad_clip", "alpha_lr", "alpha_weight_decay"} {
		c.setting(name).number(0, atLeast(0))
	}
	c.setting("batch_size").orNone().integer(0, 1, unbounded)
	c.setting("num_workers").integer(0, 0, unbounded)
	if c.denyWarmStart(); !c.full || c.spec.NasConfig == nil {
		return nil
	}
	settings := map[string]any{}
	for name, value := range dartsDefaults {
		settings[name] = value
	}
	for i, s := range c.spec.Algorithm.AlgorithmSettings {
		// The trial gets a setting that Katib does not know too.
		c.known = append(c.known, s.Name)
		if settings[s.Name] = s.Value; s.Value == "None" {
			settings[s.Name] = nil
		}
		if !plainWord.MatchString(s.Name + s.Value) {
			c.Deny(field.Invalid(c.settingsPath().Index(i), s.Name+"="+s.Value, plainWordRule))
		}
	}
	layers := c.spec.NasConfig.GraphConfig.NumLayers
	if layers == nil || *layers < 1 {
		c.Deny(field.Required(c.path.Child("nasConfig", "graphConfig", "numLayers"), "give the depth of the network, which is 1 or more"))
		return nil
	}
	if budget := c.spec.MaxTrialCount; budget != nil && *budget > 1 {
		c.Warn(c.path.Child("maxTrialCount"), "darts searches within one trial, so only one is run: set this to 1")
	}
	return darts{
		{Name: "algorithm-settings", Value: singleQuoted(settings)},
		{Name: "search-space", Value: singleQuoted(c.dartsOperations())},
		{Name: "num-layers", Value: strconv.Itoa(int(*layers))},
	}
}

// dartsOperations names each operation once for each size of its filter.
func (c *config) dartsOperations() (names []string) {
	path := c.path.Child("nasConfig", "operations")
	if len(c.spec.NasConfig.Operations) == 0 {
		c.Deny(field.Required(path, "list the candidates for a layer"))
	}
	for i, operation := range c.spec.NasConfig.Operations {
		kind, sizes := operation.OperationType, []string(nil)
		if len(operation.Parameters) > 0 {
			sizes = operation.Parameters[0].FeasibleSpace.List
		}
		switch {
		case kind == "" || !plainWord.MatchString(kind):
			c.Deny(field.Invalid(path.Index(i).Child("operationType"), kind, "must name an operation, such as max_pooling, and "+plainWordRule))
		case kind == "skip_connection":
			names = append(names, kind)
		case len(sizes) == 0 || !plainWord.MatchString(strings.Join(sizes, "")):
			c.Deny(field.Required(path.Index(i).Child("parameters"), `give filter_size first, with a list of sizes such as "3"`))
		case len(kind)*len(sizes) > maxOperationBytes:
			c.Deny(field.TooMany(path.Index(i).Child("parameters"), len(sizes), maxOperationBytes/len(kind)))
		default:
			for _, size := range sizes {
				names = append(names, fmt.Sprintf("%s_%sx%s", kind, size, size))
			}
		}
	}
	return names
}

// maxOperationBytes bounds how much one operation adds to the trial's argument.
const maxOperationBytes = 4 << 10

func singleQuoted[T any](value T) string {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // It holds only strings and valid numbers.
	return strings.ReplaceAll(string(encoded), `"`, "'")
}

// darts is the one point of its search.
type darts []v1beta1.ParameterAssignment

func (d darts) Suggest(_ context.Context, req Request) (Result, error) {
	result := Result{Shortfall: Exhausted}
	if len(req.Trials) == 0 {
		result.Points, result.Labels = append(result.Points, d), []map[string]string{{v1beta1.LabelTextObjective: "true"}}
	}
	return result, nil
}

// OnlyPoint returns the point of an algorithm that has just one, and otherwise nil.
func OnlyPoint(s Suggester) []v1beta1.ParameterAssignment {
	point, _ := s.(darts)
	return point
}

// checkENAS turns a failure in Katib's service into a denial.
func checkENAS(c *config) Suggester {
	for _, name := range []string{"hidden_size", "train_steps", "log_every_steps"} {
		c.setting("controller_"+name).integer(0, 1, unbounded)
	}
	for _, name := range []string{"temperature", "tanh_const", "entropy_weight", "skip_weight"} {
		c.setting("controller_"+name).orNone().number(0, atLeast(0))
	}
	for _, name := range []string{"baseline_decay", "learning_rate", "skip_target"} {
		c.setting("controller_"+name).number(0, probability)
	}
	return nil
}
