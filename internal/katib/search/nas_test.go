package search_test

import (
	"slices"
	"testing"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func architecture(algorithm string, operations ...v1beta1.Operation) *v1beta1.ExperimentSpec {
	s := spec(algorithm)
	s.NasConfig = &v1beta1.NasConfig{GraphConfig: v1beta1.GraphConfig{NumLayers: new(int32(3))}, Operations: operations}
	return s
}

var pooling = v1beta1.Operation{OperationType: "max_pooling", Parameters: []parameter{param("filter_size categorical 3 5")}}

func TestDARTSHandsItsSettingsToOneTrial(t *testing.T) {
	s := parse(t, architecture("darts num_epochs=1 batch_size=None own=x", pooling, v1beta1.Operation{OperationType: "skip_connection"}))
	want := point{
		{Name: "algorithm-settings", Value: "{'alpha_lr':0.0003,'alpha_weight_decay':0.001,'batch_size':null,'init_channels':16,'num_epochs':'1','num_nodes':4," +
			"'num_workers':4,'own':'x','print_step':50,'stem_multiplier':3,'w_grad_clip':5.0,'w_lr':0.025,'w_lr_min':0.001,'w_momentum':0.9,'w_weight_decay':0.0003}"},
		{Name: "search-space", Value: "['max_pooling_3x3','max_pooling_5x5','skip_connection']"},
		{Name: "num-layers", Value: "3"},
	}
	if got := suggest(t, s, "", nil, 2); len(got.Points) != 1 || !slices.Equal(got.Points[0], want) {
		t.Errorf("got %v, want %v", got.Points, want)
	}
	if got := suggest(t, s, "", []search.Trial{{Assignments: want}}, 1); got.Shortfall != search.Exhausted {
		t.Errorf("got %v after the one trial", got)
	}
}

func TestDARTSDeniesWhatItsTrialCouldNotRead(t *testing.T) {
	shallow := architecture("darts", pooling)
	shallow.NasConfig.GraphConfig.NumLayers = nil
	for want, s := range map[string]*v1beta1.ExperimentSpec{
		setting + "[0]":                              architecture("darts own=it's", pooling),
		"spec.nasConfig.graphConfig.numLayers":       shallow,
		"spec.nasConfig.operations":                  architecture("darts"),
		"spec.nasConfig.operations[0].operationType": architecture("darts", v1beta1.Operation{OperationType: "$(id)"}),
		"spec.nasConfig.operations[1].parameters":    architecture("darts", pooling, v1beta1.Operation{OperationType: "convolution"}),
	} {
		if got := outcome(s, true); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
