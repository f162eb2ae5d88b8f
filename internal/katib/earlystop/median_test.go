package earlystop

import (
	"math"
	"slices"
	"testing"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestMedianStopComparesTheBestOfTheFirstReports(t *testing.T) {
	for _, test := range []struct {
		comparison   v1beta1.ComparisonType
		firstReports trialmetrics.Early
		stops        bool
	}{
		{v1beta1.ComparisonTypeLess, trialmetrics.Early{Reports: 3, Best: 0.4}, true},
		{v1beta1.ComparisonTypeLess, trialmetrics.Early{Reports: 2, Best: 0.4}, false},
		{v1beta1.ComparisonTypeLess, trialmetrics.Early{Reports: 3, Best: 0.5}, false},
		{v1beta1.ComparisonTypeGreater, trialmetrics.Early{Reports: 9, Best: 0.6}, true},
		{v1beta1.ComparisonTypeGreater, trialmetrics.Early{Reports: 9, Best: 0.4, Mean: 7}, false},
		{v1beta1.ComparisonTypeGreater, trialmetrics.Early{Reports: 3, Best: 0.05, Rungs: []float64{math.NaN()}}, true},
	} {
		trial := &v1beta1.Trial{Spec: v1beta1.TrialSpec{
			Objective:          &v1beta1.ObjectiveSpec{ObjectiveMetricName: "score"},
			EarlyStoppingRules: []v1beta1.EarlyStoppingRule{{Name: "score", Value: "0.5", Comparison: test.comparison, StartStep: 3}},
		}}
		if why := ShouldStop(trial, test.firstReports, nil); (why != "") != test.stops {
			t.Errorf("%+v: got %q", test, why)
		}
	}
}

func TestMedianStopGoesOnWithKatibsRule(t *testing.T) {
	rules := []v1beta1.EarlyStoppingRule{{Name: "loss", Value: "0.5", Comparison: v1beta1.ComparisonTypeGreater, StartStep: 4}}
	next := []v1beta1.TrialAssignment{{Labels: map[string]string{}}}
	(&medianStop{minTrials: 3, startStep: 4}).Prepare(next, minimize, []*v1beta1.Trial{{}, {Spec: v1beta1.TrialSpec{EarlyStoppingRules: rules}}})
	if !slices.Equal(next[0].EarlyStoppingRules, rules) {
		t.Errorf("got %+v", next[0].EarlyStoppingRules)
	}
}
