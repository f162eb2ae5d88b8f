package testenv

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/usher/usher/internal/testing/builders"
)

// Metrics is one scrape, by metric name.
type Metrics map[string]*dto.MetricFamily

// Metrics scrapes the replica.
func (r *Replica) Metrics(ctx context.Context) (Metrics, error) {
	text, err := get(ctx, "http://"+r.MetricsAddress+"/metrics")
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	return parser.TextToMetricFamilies(bytes.NewReader(text))
}

// Sum adds the series of a metric that have all the labels, each given as "name=value".
// Of a histogram or summary it adds the counts.
func (m Metrics) Sum(name string, labels ...string) (sum float64) {
	for _, series := range m[name].GetMetric() {
		lacks := func(label string) bool {
			return !slices.ContainsFunc(series.GetLabel(), func(pair *dto.LabelPair) bool {
				return pair.GetName()+"="+pair.GetValue() == label
			})
		}
		if !slices.ContainsFunc(labels, lacks) {
			sum += series.GetCounter().GetValue() + series.GetGauge().GetValue() +
				float64(series.GetHistogram().GetSampleCount()+series.GetSummary().GetSampleCount())
		}
	}
	return sum
}

// Leads reports whether the replica runs the reconcilers.
func (r *Replica) Leads(ctx context.Context) bool {
	metrics, err := r.Metrics(ctx)
	return err == nil && metrics.Sum("usher_leader") == 1
}

// PeakMebibytes is the kernel's own high-water mark of the replica's resident memory, which needs Linux.
func (r *Replica) PeakMebibytes(tb testing.TB) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.PID()))
	Must(tb, err)
	return builders.Must(strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)) / 1024
}
