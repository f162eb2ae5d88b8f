package search_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// importanceOf samples a function of the positions of a double, an integer and a category.
func importanceOf(t *testing.T, count int, f func(x []float64) float64) search.Importance {
	t.Helper()
	parameters, found := space.Parse([]v1beta1.ParameterSpec{
		{Name: "rate", ParameterType: v1beta1.ParameterTypeDouble, FeasibleSpace: v1beta1.FeasibleSpace{Min: "1e-6", Max: "1", Distribution: v1beta1.DistributionLogUniform}},
		{Name: "layers", ParameterType: v1beta1.ParameterTypeInt, FeasibleSpace: v1beta1.FeasibleSpace{Min: "1", Max: "100"}},
		{Name: "solver", ParameterType: v1beta1.ParameterTypeCategorical, FeasibleSpace: v1beta1.FeasibleSpace{List: []string{"a", "b", "c"}}},
	}, field.NewPath("spec"), true)
	if len(found.Errors) > 0 {
		t.Fatal(found.Errors)
	}
	rng, trials := rand.New(rand.NewPCG(1, 2)), []search.Trial{{State: search.Failed}}
	for range count {
		point := parameters.Sample(rng)
		trials = append(trials, search.Trial{Assignments: parameters.Assignments(point), State: search.Succeeded, Value: f(parameters.Positions(point))})
	}
	result, err := search.ImportanceOf(t.Context(), parameters, false, trials)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestImportance(t *testing.T) {
	for name, test := range map[string]struct {
		f    func(x []float64) float64
		want map[string]float64
	}{
		// The variances are as 1 to 4.
		"a sum":                 {func(x []float64) float64 { return x[0] + 2*x[1] }, map[string]float64{"rate": 0.2, "layers": 0.8}},
		"the middle of a range": {func(x []float64) float64 { return math.Abs(x[0] - 0.5) }, map[string]float64{"rate": 1}},
		"a category":            {func(x []float64) float64 { return math.Abs(x[2] - 0.5) }, map[string]float64{"solver": 1}},
	} {
		got := importanceOf(t, 100, test.f)
		if len(got.Shares) != 3 || got.Trials != 100 || got.Shares[0].Share < got.Shares[1].Share {
			t.Fatalf("%s: got %+v", name, got)
		}
		for _, share := range got.Shares {
			if !(math.Abs(share.Share-test.want[share.Parameter]) < 0.06) {
				t.Errorf("%s: got %+v, want %v", name, got.Shares, test.want)
			}
		}
	}
}

func TestImportanceThatCannotBeTold(t *testing.T) {
	noise := rand.New(rand.NewPCG(3, 4))
	for want, got := range map[string]search.Importance{
		"14 have a result, and it takes 15": importanceOf(t, 14, func(x []float64) float64 { return x[0] }),
		"noise decides":                     importanceOf(t, 100, func([]float64) float64 { return noise.Float64() }),
		"do not predict":                    importanceOf(t, 100, func([]float64) float64 { return 1 }),
	} {
		if !strings.Contains(got.Unknown, want) || got.Shares != nil {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestOneOutlierDoesNotDecideImportance(t *testing.T) {
	for outlier := range 30 {
		calls := 0
		got := importanceOf(t, 30, func(x []float64) float64 {
			if calls++; calls == outlier+1 {
				return 4e9
			}
			return x[0]
		})
		if len(got.Shares) == 0 || got.Shares[0].Parameter != "rate" || got.Shares[0].Share < 0.95 {
			t.Errorf("with trial %d as the outlier, got %+v", outlier, got)
		}
	}
}
