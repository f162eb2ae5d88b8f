package report

import (
	"fmt"
	"testing"

	"github.com/usher/usher/internal/testing/testregistry"
)

func TestExamples(t *testing.T) {
	t.Parallel()
	registry, flags := testregistry.StartForExamples()
	defer registry.Close()
	got := workloadsOf(t, command(t, flags, "--allowed-registry="+registry.Host(), "../../examples"))
	// Status, CPU and blocking images. An image that this registry lacks is unknown.
	wanted := map[string]string{
		"Deployment/catalog":                "ready 4 []",
		"Pod/storefront":                    "blocked 0.6 [registry.example/vendor/agent:3]",
		"SparkApplication/pi":               "ready 3 []",
		"SparkApplication/group-by":         "ready 2.5 []",
		"SparkApplication/report":           "ready 3 []",
		"ScheduledSparkApplication/nightly": "ready 3 []",
		"SparkConnect/notebooks":            "ready 2 []",
		"Experiment/tune-pi":                "ready 3 []",
		"Experiment/bowl":                   "unknown 0 []",
		"Experiment/schedule":               "unknown 0 []",
		"Experiment/broken":                 "unknown 0 []",
	}
	if len(got) != len(wanted) {
		t.Errorf("got %d workloads; want %d", len(got), len(wanted))
	}
	for name, want := range wanted {
		if w := got[name]; fmt.Sprint(w.Status, " ", w.CPU, " ", w.BlockedBy) != want {
			t.Errorf("%s is %+v; want %s", name, w, want)
		}
	}
}
