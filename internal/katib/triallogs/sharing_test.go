package triallogs

import (
	"context"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const testStreams = 4

func newTestReader(open Opener) *Reader {
	return NewReader(open, testStreams, prometheus.NewGauge(prometheus.GaugeOpts{}))
}

// collect reads the logs of a trial's pods, which are all in one state.
func collect(t *testing.T, r *Reader, namespace string, pods int, state State, filters ...string) *Collection {
	t.Helper()
	trial := &v1beta1.Trial{Spec: v1beta1.TrialSpec{Objective: &v1beta1.ObjectiveSpec{ObjectiveMetricName: "loss"}}}
	trial.Namespace, trial.Spec.MetricsCollector.Source = namespace, &v1beta1.SourceSpec{Filter: &v1beta1.FilterSpec{MetricsFormat: filters}}
	collection, err := r.Collect(t.Context(), trial, func() {})
	if err != nil {
		t.Fatal(err)
	}
	c := collection.(*Collection)
	var containers []Container
	for i := range pods {
		containers = append(containers, container(strconv.Itoa(i), state, 0))
	}
	follow(c, containers...)
	return c
}

func logOf(lines ...string) io.ReadCloser {
	stamp := time.Now().UTC().Format(time.RFC3339Nano) + " "
	return io.NopCloser(strings.NewReader(stamp + strings.Join(lines, "\n"+stamp) + "\n"))
}

func reports(c *Collection) (n int64) {
	for _, metric := range c.Progress(nil).Saved.Metrics {
		n += metric.Reports
	}
	return n
}

func TestLogsThatHangLeaveRoomForAnotherNamespace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var followed atomic.Bool
		r := newTestReader(func(ctx context.Context, namespace, _ string, options *corev1.PodLogOptions) (io.ReadCloser, error) {
			if namespace == "crowd" {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			followed.Store(options.Follow)
			return logOf("loss=1"), nil
		})
		collect(t, r, "crowd", maxPods, Running)
		if c := collect(t, r, "team", 1, Ended); reports(c) != 1 {
			t.Error("an ended log waits for another namespace's reads")
		}
		if c := collect(t, r, "team", 1, Running); reports(c) != 1 || !followed.Load() {
			t.Error("a running log got no stream")
		}
	})
}

type endlessLog struct{}

func (endlessLog) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestNamespacesShareTheBytesEqually(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newTestReader(func(_ context.Context, namespace, _ string, _ *corev1.PodLogOptions) (io.ReadCloser, error) {
			if namespace == "crowd" {
				return io.NopCloser(endlessLog{}), nil
			}
			return logOf(strings.Repeat(" ", bytesPerSecond/4), "loss=1"), nil
		})
		collect(t, r, "crowd", maxPods, Running)
		c := collect(t, r, "team", 1, Ended)
		time.Sleep(time.Second)
		if reports(c) != 1 {
			t.Error("a quarter of a second's bytes were not read in a second")
		}
	})
}

func TestAPanicCostsOneLogAndFreesItsStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var followed atomic.Bool
		r := newTestReader(func(_ context.Context, _, _ string, options *corev1.PodLogOptions) (io.ReadCloser, error) {
			followed.Store(options.Follow)
			panic("out of range")
		})
		for range testStreams + 1 {
			c := collect(t, r, "team", 1, Running)
			c.finishContainers(nil)
			if progress := c.Progress(nil); !progress.Complete || !strings.Contains(strings.Join(progress.Saved.Gaps, ""), "out of range") || !followed.Load() {
				t.Fatalf("got %+v, want a stream that ended with the cause as a gap", progress)
			}
		}
	})
}

func TestAnExpensiveLineIsAGapAndTheRestIsRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newTestReader(func(context.Context, string, string, *corev1.PodLogOptions) (io.ReadCloser, error) {
			return logOf(strings.Repeat("loss=1 ", 1000), "loss=2"), nil
		})
		c := collect(t, r, "team", 1, Ended, `(loss)=(\d)(?:.*z)?`)
		if gaps := c.Progress(nil).Saved.Gaps; reports(c) != 1 || len(gaps) != 1 || !strings.Contains(gaps[0], "a line was skipped") {
			t.Errorf("got %d reports and the gaps %q", reports(c), gaps)
		}
	})
}
