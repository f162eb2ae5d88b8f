// Package triallogs reads a trial's metrics from its pods' logs, through the API server.
//
// Reading can stop at any moment and resume from a checkpoint with no line counted twice. What the kubelet
// no longer serves by then is reported as a gap. The reports of an attempt that failed are dropped when a retry starts.
package triallogs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/clock"

	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/kube/turns"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// The limits that keep trials' output from exhausting the process. docs/experiment-results.md states them.
const (
	// maxReads is how many one-time reads may be open, in addition to the streams.
	maxReads          = 32
	maxNamespaceReads = 8
	// bytesPerSecond is shared by all namespaces, in turn.
	bytesPerSecond = 8 << 20
	maxPods        = 64
	maxGaps        = 10
)

// Opener requests a pod's log.
type Opener func(ctx context.Context, namespace, pod string, options *corev1.PodLogOptions) (io.ReadCloser, error)

// OpenWith returns the Opener that uses a client.
func OpenWith(pods corev1client.PodsGetter) Opener {
	return func(ctx context.Context, namespace, pod string, options *corev1.PodLogOptions) (io.ReadCloser, error) {
		return pods.Pods(namespace).GetLogs(pod, options).Stream(ctx)
	}
}

// Reader holds the limits that all trials share.
type Reader struct {
	open      Opener
	clock     clock.WithDelayedExecution
	streams   *turns.Slots
	reads     *turns.Slots
	bytes     *rate.Limiter
	bytesLine *turns.Slots // lets one reader at a time wait for bytes, so that namespaces take turns
	core      turns.Core   // the core on which lines are searched
	following prometheus.Gauge
}

// NewReader returns a Reader that follows up to maxStreams logs, counted in following, and polls the rest.
// One namespace leaves a quarter of those streams to the others.
func NewReader(open Opener, maxStreams int, following prometheus.Gauge) *Reader {
	return &Reader{
		open:      open,
		clock:     clock.RealClock{},
		streams:   turns.NewSlots(maxStreams, maxStreams-maxStreams/4),
		reads:     turns.NewSlots(maxReads, maxNamespaceReads),
		bytes:     rate.NewLimiter(bytesPerSecond, bytesPerSecond/8),
		bytesLine: turns.NewSlots(1, 1),
		core:      turns.NewCore(),
		following: following,
	}
}

// Collection reads the logs of one trial.
type Collection struct {
	reader    *Reader
	ctx       context.Context
	cancel    context.CancelFunc
	namespace string
	notify    func()

	mu        sync.Mutex
	aggregate *trialmetrics.Aggregate
	logs      []*podLog
	gaps      []string
	sealed    bool
}

// Collect makes a Reader a trialmetrics.Source.
func (r *Reader) Collect(ctx context.Context, trial *v1beta1.Trial, notify func()) (trialmetrics.Collection, error) {
	aggregate, err := trialmetrics.Of(trial, earlystop.ScheduleOf(trial))
	if err != nil {
		return nil, err
	}
	saved := cmp.Or(trial.Status.Collection.DeepCopy(), &v1beta1.MetricsCollection{})
	c := &Collection{reader: r, namespace: trial.Namespace, notify: notify, aggregate: aggregate, gaps: saved.Gaps}
	c.ctx, c.cancel = context.WithCancel(ctx)
	for _, checkpoint := range saved.Logs[:min(len(saved.Logs), maxPods)] {
		c.logs = append(c.logs, resumeLog(c, checkpoint))
	}
	return c, nil
}

// Close stops all reading.
func (c *Collection) Close() { c.cancel() }

// Follow reads the logs of these pods. The log of a pod that is no longer among them is over.
func (c *Collection) Follow(trial *v1beta1.Trial, pods []*corev1.Pod) {
	c.followContainers(containersOf(trial, pods))
}

// Finish reads each log to where it now ends.
func (c *Collection) Finish(trial *v1beta1.Trial, pods []*corev1.Pod) {
	c.finishContainers(containersOf(trial, pods))
}

func (c *Collection) followContainers(containers []Container) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.update(containers)
}

func (c *Collection) finishContainers(containers []Container) {
	containers = slices.Clone(containers)
	for i := range containers {
		containers[i].State = Ended
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.update(containers)
	c.sealed = true
	// There may be nothing left to read, and then no log would report the end.
	c.notify()
}

func (c *Collection) update(containers []Container) {
	if c.sealed {
		return
	}
	current := counted(containers)
	c.dropReplaced(containers, current)
	present := map[types.UID]Container{}
	for _, container := range current {
		present[container.PodUID] = container
		switch {
		case slices.ContainsFunc(c.logs, func(l *podLog) bool { return l.podUID == container.PodUID }):
		case len(c.logs) == maxPods:
			c.addGap("the job has had more than %d primary pods, and only those were read", maxPods)
		default:
			c.logs = append(c.logs, resumeLog(c, v1beta1.LogCheckpoint{Pod: container.Pod, PodUID: container.PodUID, Restart: container.Restarts}))
		}
	}
	// Of pods that run one after another, the earlier is read first.
	var earlier []*podLog
	for _, log := range c.logs {
		container, ok := present[log.podUID]
		if !ok {
			container.State = gone
		}
		log.observe(container, slices.Clone(earlier))
		if container.State >= Ended {
			earlier = append(earlier, log)
		}
	}
}

// dropReplaced forgets the attempts that one of the current containers replaces. Reports cannot be taken out of
// an aggregate, so it is emptied, and the other logs that it held are read again. The caller holds mu.
func (c *Collection) dropReplaced(all, current []Container) {
	replaced := func(l *podLog) bool {
		ofPod := func(container Container) bool { return container.PodUID == l.podUID }
		if i := slices.IndexFunc(current, ofPod); i >= 0 {
			return current[i].Restarts > l.restart
		}
		return slices.ContainsFunc(all, ofPod) || (len(current) > 0 && !l.succeeded())
	}
	spoiled := slices.ContainsFunc(c.logs, func(l *podLog) bool { return l.reported && replaced(l) })
	var kept []*podLog
	for _, log := range c.logs {
		switch {
		case replaced(log):
			log.discard()
		case spoiled && log.reported:
			log.discard()
			kept = append(kept, resumeLog(c, v1beta1.LogCheckpoint{Pod: log.pod, PodUID: log.podUID, Restart: log.restart}))
		default:
			kept = append(kept, log)
		}
	}
	if c.logs = kept; spoiled {
		c.aggregate.Reset()
		c.notify()
	}
}

// Progress returns a consistent view: its metrics are those of exactly the lines up to its checkpoints.
func (c *Collection) Progress(*v1beta1.Trial) trialmetrics.Progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	progress := c.aggregate.Progress()
	progress.Saved.Gaps, progress.Complete = slices.Clone(c.gaps), c.sealed
	for _, log := range c.logs {
		progress.Saved.Logs = append(progress.Saved.Logs, log.checkpoint())
		progress.Complete = progress.Complete && log.done
		progress.Crashed = progress.Crashed || log.crashed
		if !log.done && log.failure != nil && c.reader.clock.Since(log.failingSince) >= reportFailureAfter {
			progress.Failure = fmt.Errorf("read the log of pod %s: %w", log.pod, log.failure)
		}
	}
	return progress
}

const reportFailureAfter = 30 * time.Second

// addGap records what could not be read. The caller holds mu.
func (c *Collection) addGap(format string, args ...any) {
	if gap := fmt.Sprintf(format, args...); len(c.gaps) < maxGaps && !slices.Contains(c.gaps, gap) {
		c.gaps = append(c.gaps, gap)
		c.notify()
	}
}
