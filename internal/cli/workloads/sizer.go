package workloads

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"

	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// SparkSizer works out the CPU that Spark applications request. It reads the defaults once, and is safe for concurrent use.
type SparkSizer struct {
	mu        sync.Mutex
	collector *collector
	// cores is by object and generation, and also by spec, since most of a long list are runs of a few jobs.
	cores map[string]float64
}

// NewSparkSizer makes no request yet. Its requests end with ctx.
func NewSparkSizer(ctx context.Context, client dynamic.Interface) *SparkSizer {
	return &SparkSizer{collector: clusterCollector(ctx, client, nil), cores: map[string]float64{}}
}

// Cores returns the requests of the driver and the first executors together, or 0 if they are not valid.
func (s *SparkSizer) Cores(ctx context.Context, app *spark.SparkApplication) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	version := fmt.Sprint(app.UID, " ", app.Generation)
	if cores, known := s.cores[version]; known && app.UID != "" {
		return cores
	}
	spec := app.Spec
	spec.Arguments, spec.MainApplicationFile, spec.MainClass = nil, nil, nil
	text, _ := json.Marshal(spec) //nolint:errchkjson // It was decoded from JSON.
	key := app.Namespace + string(text)
	cores, known := s.cores[key]
	if !known {
		if pods, err := s.collector.applicationPods(ctx, spark.SparkApplicationKind, app); err == nil {
			cores = MilliCPU(pods) / 1000
		}
	}
	s.cores[key], s.cores[version] = cores, cores
	return cores
}

// Warnings says what could not be read so far.
func (s *SparkSizer) Warnings() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return sets.List(s.collector.warnings)
}
