package mutate

import (
	"encoding/json"
	"errors"

	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/spark/kueue"
	"github.com/usher/usher/internal/spark/sparksubmit"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// SparkApplicationOver is SparkApplication where the cluster or the namespace has defaults, which defaultsOf looks up.
// The patch holds none of their values, and nothing that would hide one, except the sizes that Kueue needs.
// old is the stored object, or nil.
func SparkApplicationOver(object, old []byte, defaultsOf func(*spark.SparkApplicationSpec) (*spark.SparkApplicationSpec, error)) ([]jsonpatch.Operation, error) {
	var failure error
	patch, err := patchFor(object, func(app *spark.SparkApplication) {
		if stored := new(spark.SparkApplication); len(old) > 0 && len(decode.JSON(old, stored, nil)) == 0 {
			if kueue.AdmitsOrEvicts(app, stored) {
				return
			}
			// A client that replaces the object drops what was filled in. If that came back changed, the application would run again.
			if isReapplied(app, stored) {
				app.Spec = sparksubmit.WithControlsOf(stored.Spec, &app.Spec)
				return
			}
			followProperties(&app.Spec, &stored.Spec)
		}
		kueue.Unfill(app)
		var base *spark.SparkApplicationSpec
		if base, failure = defaultsOf(&app.Spec); failure == nil {
			failure = errors.Join(fillRemainingGaps(app, base), kueue.Fill(app, base))
		}
	})
	return patch, errors.Join(err, failure)
}

func isReapplied(app, stored *spark.SparkApplication) bool {
	return equality.Semantic.DeepEqual(sparksubmit.WithoutControls(withBuiltIn(app).Spec), sparksubmit.WithoutControls(withBuiltIn(stored).Spec))
}

// followProperties passes an edit of an image or account in sparkConf on to the field that was copied from it, which would hide the edit.
func followProperties(spec, stored *spark.SparkApplicationSpec) {
	fields := func(s *spark.SparkApplicationSpec) []*string {
		return []*string{s.Image, s.Driver.Image, s.Executor.Image, s.Driver.ServiceAccount, s.Executor.ServiceAccount}
	}
	copies := func(s *spark.SparkApplicationSpec) []*string {
		return fields(&withBuiltIn(&spark.SparkApplication{Spec: spark.SparkApplicationSpec{SparkConf: s.SparkConf}}).Spec)
	}
	was, copied, wanted := fields(stored), copies(stored), copies(spec)
	for i, field := range fields(spec) {
		if field != nil && wanted[i] != nil && ptr.Equal(field, was[i]) && ptr.Equal(field, copied[i]) {
			*field = *wanted[i]
		}
	}
}

func withBuiltIn(app *spark.SparkApplication) *spark.SparkApplication {
	app = app.DeepCopy()
	spark.SetSparkApplicationDefaults(app)
	return app
}

// fillRemainingGaps gives app the built-in defaults that it would still get after a merge with base.
func fillRemainingGaps(app *spark.SparkApplication, base *spark.SparkApplicationSpec) error {
	merged := sparksubmit.Merge(app, base, nil)
	// This one is merged whole, so a part of it would hide the rest.
	if app.Spec.DynamicAllocation == nil {
		defer func() { app.Spec.DynamicAllocation = nil }()
	}
	before, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&merged.Spec)
	if err != nil {
		return err
	}
	after, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&withBuiltIn(merged).Spec)
	if err != nil {
		return err
	}
	gaps, err := json.Marshal(added(before, after))
	if err != nil {
		return err
	}
	return json.Unmarshal(gaps, &app.Spec)
}
