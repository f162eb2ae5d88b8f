package triallogs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// kubelet serves each pod's log. Its streams end at once, as those of a container that has exited do.
type kubelet struct {
	mu      sync.Mutex
	current map[string]string
	down    error
}

func (k *kubelet) open(_ context.Context, _, pod string, _ *corev1.PodLogOptions) (io.ReadCloser, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return io.NopCloser(strings.NewReader(k.current[pod])), k.down
}

func (k *kubelet) report(pod string, loss int) {
	time.Sleep(time.Millisecond)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.current[pod] += fmt.Sprintf("%s loss=%d\n", time.Now().UTC().Format(time.RFC3339Nano), loss)
}

func (k *kubelet) restart(pod string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.current[pod] = ""
}

func (k *kubelet) fail(err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.down = err
}

func container(pod string, state State, restarts int32) Container {
	return Container{Pod: pod, PodUID: types.UID(pod), Name: "train", State: state, Restarts: restarts, Started: time.Now()}
}

func crashed(c Container) Container {
	c.Crashed, c.Unfinished = true, true
	return c
}

// follow returns once the collection has done all that it can.
func follow(c *Collection, containers ...Container) {
	c.followContainers(containers)
	synctest.Wait()
}

func TestCollection(t *testing.T) {
	for name, test := range map[string]struct {
		play    func(*testing.T, *kubelet, *Collection)
		reports int64
		latest  string
		gap     string
	}{
		"a restart replaces the reports before it": {reports: 1, latest: "3", play: func(_ *testing.T, k *kubelet, c *Collection) {
			k.report("a", 0)
			follow(c, container("a", Running, 0))
			k.restart("a")
			k.report("a", 3)
			c.finishContainers([]Container{container("a", Ended, 1)})
		}},
		"a crash's reports are kept until a retry starts, which replaces them": {reports: 1, latest: "2", play: func(t *testing.T, k *kubelet, c *Collection) {
			failed := crashed(container("z", Ended, 0))
			k.report("z", 0)
			if follow(c, failed); !c.Progress(nil).Crashed || reports(c) != 1 {
				t.Errorf("got %+v", c.Progress(nil))
			}
			k.report("a", 2)
			c.finishContainers([]Container{container("a", Ended, 0), failed})
		}},
		"a retry replaces a pod that was deleted as it ran": {reports: 1, latest: "2", play: func(_ *testing.T, k *kubelet, c *Collection) {
			k.report("z", 0)
			follow(c, container("z", Running, 0))
			follow(c)
			k.report("a", 2)
			c.finishContainers([]Container{container("a", Ended, 0)})
		}},
		"pods that succeeded count in order, also after another's crash": {reports: 2, latest: "2", play: func(_ *testing.T, k *kubelet, c *Collection) {
			first := container("z", Ended, 0)
			k.report("z", 1)
			second := container("y", Running, 0)
			k.report("y", 0)
			follow(c, first, second)
			k.report("a", 2)
			c.finishContainers([]Container{container("a", Ended, 0), first, crashed(second)})
		}},
		"a pod deleted before it could be read is a gap": {gap: "it was deleted", play: func(_ *testing.T, k *kubelet, c *Collection) {
			k.fail(errors.New("no route to host"))
			follow(c, container("a", Running, 0))
			c.finishContainers(nil)
		}},
		"a log whose first line is long after the start may have been rotated": {reports: 1, latest: "1", gap: "began late", play: func(_ *testing.T, k *kubelet, c *Collection) {
			started := container("a", Ended, 0)
			time.Sleep(time.Hour)
			k.report("a", 1)
			time.Sleep(time.Second)
			c.finishContainers([]Container{started})
		}},
		"a passing failure is retried": {reports: 1, latest: "1", play: func(t *testing.T, k *kubelet, c *Collection) {
			k.report("a", 1)
			k.fail(errors.New("no route to host"))
			c.finishContainers([]Container{container("a", Ended, 0)})
			time.Sleep(reportFailureAfter + time.Second)
			if progress := c.Progress(nil); progress.Complete || progress.Failure == nil {
				t.Errorf("got %+v, want the failure told and reading not over", progress)
			}
			k.fail(nil)
		}},
		"a dead node is given up on": {gap: "no route to host", play: func(_ *testing.T, k *kubelet, c *Collection) {
			k.fail(errors.New("no route to host"))
			c.finishContainers([]Container{container("a", Ended, 0)})
		}},
		"pods past the limit are a gap": {gap: "more than 64", play: func(_ *testing.T, _ *kubelet, c *Collection) {
			var many []Container
			for i := range maxPods + 1 {
				many = append(many, container(fmt.Sprint(i), Ended, 0))
			}
			c.finishContainers(many)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				k := &kubelet{current: map[string]string{}}
				trial := &v1beta1.Trial{Spec: v1beta1.TrialSpec{Objective: &v1beta1.ObjectiveSpec{ObjectiveMetricName: "loss"}}}
				collection, err := NewReader(k.open, 1, prometheus.NewGauge(prometheus.GaugeOpts{})).Collect(t.Context(), trial, func() {})
				if err != nil {
					t.Fatal(err)
				}
				c := collection.(*Collection)
				defer c.Close()
				test.play(t, k, c)
				time.Sleep(giveUpAfter + time.Minute)

				progress := c.Progress(nil)
				var read v1beta1.MetricSummary
				if len(progress.Saved.Metrics) > 0 {
					read = progress.Saved.Metrics[0]
				}
				gaps := strings.Join(progress.Saved.Gaps, "; ")
				if !progress.Complete || read.Reports != test.reports || read.Latest != test.latest || !strings.Contains(gaps, test.gap) || (test.gap == "") != (gaps == "") {
					t.Errorf("got %+v; want it complete with %d reports, the latest %q, and the gap %q", progress, test.reports, test.latest, test.gap)
				}
			})
		})
	}
}
