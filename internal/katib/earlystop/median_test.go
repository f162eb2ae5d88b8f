package earlystop

import (
	"testing"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestMedianStopComparesTheBestOfTheFirstReports(t *testing.T) {
	for _, test := range []struct {
		comparison   v1beta1.ComparisonType
		firstReports trialmetrics.FirstReports
		stops        bool
	}{
		{v1beta1.ComparisonTypeLess, trialmetrics.FirstReports{Reports: 3, Best: 0.4}, true},
		{v1beta1.ComparisonTypeLess, trialmetrics.FirstReports{Reports: 2, Best: 0.4}, false},
		{v1beta1.ComparisonTypeLess, trialmetrics.FirstReports{Reports: 3, Best: 0.5}, false},
		{v1beta1.ComparisonTypeGreater, trialmetrics.FirstReports{Reports: 9, Best: 0.6}, true},
		{v1beta1.ComparisonTypeGreater, trialmetrics.FirstReports{Reports: 9, Best: 0.4, Mean: 7}, false},
	} {
		trial := &v1beta1.Trial{Spec: v1beta1.TrialSpec{
			Objective:          &v1beta1.ObjectiveSpec{ObjectiveMetricName: "score"},
			EarlyStoppingRules: []v1beta1.EarlyStoppingRule{{Name: "score", Value: "0.5", Comparison: test.comparison, StartStep: 3}},
		}}
		stopper, _ := Of(trial)
		if why := stopper.ShouldStop(trial, test.firstReports); (why != "") != test.stops {
			t.Errorf("%+v: got %q", test, why)
		}
	}
}
