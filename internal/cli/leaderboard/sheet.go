package leaderboard

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Sheet is a Board as the plots read it. A trial's values are lists in the order of Metrics and Parameters, which keeps it small.
type Sheet struct {
	Name      string                `json:"name"`
	Namespace string                `json:"namespace"`
	State     v1beta1.ConditionType `json:"state"`
	Message   string                `json:"message"`
	Algorithm string                `json:"algorithm"`
	Budget    int                   `json:"budget"`
	Maximize  bool                  `json:"maximize"`
	Goal      *float64              `json:"goal"`
	// Metrics has the objective first.
	Metrics    []SheetMetric    `json:"metrics"`
	Parameters []SheetParameter `json:"parameters"`
	// Trials has all of them, best first.
	Trials []SheetTrial `json:"trials"`
	// Selected has the numbers of the trials that Select has kept, in its order. It is nil if that changed nothing.
	Selected   []int              `json:"selected"`
	Importance *search.Importance `json:"importance"`
}

// SheetMetric is a metric, and which of its reports stands for a trial.
type SheetMetric struct {
	Name     string                     `json:"name"`
	Strategy v1beta1.MetricStrategyType `json:"strategy"`
}

// SheetParameter has either a Range, of two numbers, or a List.
type SheetParameter struct {
	Name  string    `json:"name"`
	Range []float64 `json:"range,omitempty"`
	List  []string  `json:"list,omitempty"`
	Log   bool      `json:"log,omitempty"`
	Whole bool      `json:"whole,omitempty"`
}

// SheetTrial is a Trial in a Sheet.
type SheetTrial struct {
	Name       string                `json:"name"`
	Number     int                   `json:"number"`
	Rank       int                   `json:"rank"`
	State      v1beta1.ConditionType `json:"state"`
	Notes      []string              `json:"notes,omitempty"`
	Ended      bool                  `json:"ended"`
	Start      *metav1.Time          `json:"start,omitempty"`
	End        *metav1.Time          `json:"end,omitempty"`
	Metrics    []*float64            `json:"metrics"`
	Parameters []string              `json:"parameters"`
	// Curves has the points of each metric, as the Trial stores them.
	Curves []string `json:"curves"`
}

// Sheet returns the board for plotting.
func (b *Board) Sheet() *Sheet {
	s := &Sheet{
		Name: b.Experiment, Namespace: b.Namespace, State: b.State, Message: b.Message, Algorithm: b.Algorithm, Budget: b.Budget,
		Maximize: b.Objective.Type == v1beta1.ObjectiveTypeMaximize, Goal: b.Objective.Goal,
		Parameters: []SheetParameter{}, Trials: make([]SheetTrial, len(b.all)), Importance: b.Importance,
	}
	for _, name := range b.metrics() {
		s.Metrics = append(s.Metrics, SheetMetric{name, trialmetrics.Strategy(&b.Objective, name)})
	}
	for _, p := range b.parameters {
		s.Parameters = append(s.Parameters, sheetParameter(p))
	}
	for i, t := range b.all {
		s.Trials[i] = b.sheetTrial(t)
	}
	if !slices.EqualFunc(b.Trials, b.all, func(x, y Trial) bool { return x.Number == y.Number }) {
		s.Selected = make([]int, len(b.Trials))
		for i, t := range b.Trials {
			s.Selected[i] = t.Number
		}
	}
	return s
}

func sheetParameter(p v1beta1.ParameterSpec) SheetParameter {
	fs := p.FeasibleSpace
	low, hasLow := space.ParseNumber(fs.Min)
	high, hasHigh := space.ParseNumber(fs.Max)
	if !hasLow || !hasHigh {
		return SheetParameter{Name: p.Name, List: fs.List}
	}
	return SheetParameter{
		Name: p.Name, Range: []float64{low, high}, Whole: p.ParameterType == v1beta1.ParameterTypeInt,
		Log: fs.Distribution == v1beta1.DistributionLogUniform || fs.Distribution == v1beta1.DistributionLogNormal,
	}
}

func (b *Board) sheetTrial(t Trial) SheetTrial {
	row := SheetTrial{
		Name: t.Name, Number: t.Number, Rank: t.Rank, State: t.State, Notes: t.Notes, Ended: t.ended(), Start: t.StartTime, End: t.CompletionTime,
		Parameters: make([]string, len(b.parameters)),
	}
	for i, p := range b.parameters {
		row.Parameters[i] = t.Parameters[p.Name]
	}
	for i, name := range b.metrics() {
		row.Metrics, row.Curves = append(row.Metrics, nil), append(row.Curves, "")
		if value, reported := t.Metrics[name]; reported {
			row.Metrics[i] = &value
		}
		for _, curve := range cmp.Or(t.object.Status.History, &v1beta1.History{}).Curves {
			if curve.Name == name {
				row.Curves[i] = curve.Points
			}
		}
	}
	return row
}
