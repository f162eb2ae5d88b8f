package v1beta1

// ParameterSpec is one dimension of the search space.
type ParameterSpec struct {
	// Name is how the trial template refers to the parameter.
	Name string `json:"name,omitempty"`
	// ParameterType is double, int, discrete or categorical.
	ParameterType ParameterType `json:"parameterType,omitempty"`
	// FeasibleSpace holds the values that it may take.
	FeasibleSpace FeasibleSpace `json:"feasibleSpace,omitzero"`
}

// ParameterType says how a FeasibleSpace is read.
type ParameterType string

// The types of parameter. Double and int take a range; discrete (numbers) and categorical (any text) take a list.
const (
	ParameterTypeDouble      ParameterType = "double"
	ParameterTypeInt         ParameterType = "int"
	ParameterTypeDiscrete    ParameterType = "discrete"
	ParameterTypeCategorical ParameterType = "categorical"
)

// FeasibleSpace holds the values that a parameter may take. Numbers are written as strings.
type FeasibleSpace struct {
	// Max is the upper end of a range, and is part of it.
	Max string `json:"max,omitempty"`
	// Min is the lower end of a range, and is part of it.
	Min string `json:"min,omitempty"`
	// List holds the values of a discrete or categorical parameter.
	List []string `json:"list,omitempty"`
	// Step confines a range to Min plus its multiples.
	Step string `json:"step,omitempty"`
	// Distribution says how a range is sampled: uniform, logUniform, normal or logNormal.
	Distribution Distribution `json:"distribution,omitempty"`
}

// Distribution says where in a range the search looks first.
type Distribution string

// The distributions of a range.
const (
	DistributionUniform    Distribution = "uniform"
	DistributionLogUniform Distribution = "logUniform"
	DistributionNormal     Distribution = "normal"
	DistributionLogNormal  Distribution = "logNormal"
)

// ParameterAssignment is the value that one trial gets for one parameter.
type ParameterAssignment struct {
	// Name is the name of the parameter.
	Name string `json:"name,omitempty"`
	// Value is the value to try.
	Value string `json:"value,omitempty"`
}

// AlgorithmSpec chooses and tunes the search algorithm.
type AlgorithmSpec struct {
	// AlgorithmName names the search algorithm, such as random, grid or tpe.
	AlgorithmName string `json:"algorithmName,omitempty"`
	// AlgorithmSettings tune it.
	AlgorithmSettings []AlgorithmSetting `json:"algorithmSettings,omitempty"`
}

// AlgorithmSetting is one setting of a search algorithm.
type AlgorithmSetting struct {
	// Name is the name of the setting, such as random_state.
	Name string `json:"name,omitempty"`
	// Value is its value, as text.
	Value string `json:"value,omitempty"`
}

// EarlyStoppingSpec chooses and tunes the rule that ends unpromising trials.
type EarlyStoppingSpec struct {
	// AlgorithmName names the early-stopping algorithm, such as medianstop.
	AlgorithmName string `json:"algorithmName,omitempty"`
	// AlgorithmSettings tune it.
	AlgorithmSettings []EarlyStoppingSetting `json:"algorithmSettings,omitempty"`
}

// EarlyStoppingSetting is one setting of an early stopping algorithm.
type EarlyStoppingSetting struct {
	// Name is the name of the setting, such as start_step.
	Name string `json:"name,omitempty"`
	// Value is its value, as text.
	Value string `json:"value,omitempty"`
}

// EarlyStoppingRule stops a trial whose metric Name compares to Value as Comparison says.
type EarlyStoppingRule struct {
	// Name is the name of the metric.
	Name string `json:"name,omitempty"`
	// Value is the threshold.
	Value string `json:"value,omitempty"`
	// Comparison is equal, less or greater. The trial is stopped when the metric compares so to Value.
	Comparison ComparisonType `json:"comparison,omitempty"`
	// StartStep is how many reports must be in before the rule is applied.
	StartStep int `json:"startStep,omitempty"`
}

// ComparisonType is how a metric must relate to a rule's value for the trial to stop.
type ComparisonType string

// The comparisons of an EarlyStoppingRule.
const (
	ComparisonTypeEqual   ComparisonType = "equal"
	ComparisonTypeLess    ComparisonType = "less"
	ComparisonTypeGreater ComparisonType = "greater"
)

// NasConfig describes a neural architecture search, for darts or enas.
type NasConfig struct {
	// GraphConfig is the shape of the network.
	GraphConfig GraphConfig `json:"graphConfig,omitzero"`
	// Operations are the candidates for each layer.
	Operations []Operation `json:"operations,omitempty"`
}

// GraphConfig is the outline of the network that is searched for.
type GraphConfig struct {
	// NumLayers is the depth of the network.
	NumLayers *int32 `json:"numLayers,omitempty"`
	// InputSizes are the dimensions of its input.
	InputSizes []int32 `json:"inputSizes,omitempty"`
	// OutputSizes are the dimensions of its output.
	OutputSizes []int32 `json:"outputSizes,omitempty"`
}

// Operation is a candidate for a layer of the network.
type Operation struct {
	// OperationType names the operation, such as convolution.
	OperationType string `json:"operationType,omitempty"`
	// Parameters are the choices within the operation.
	Parameters []ParameterSpec `json:"parameters,omitempty"`
}
