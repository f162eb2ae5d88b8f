package triallogs

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const (
	// pollEvery is the time between reads of a log for which no stream is free.
	pollEvery = 10 * time.Second
	// retryAfter is the pause after a failure or the end of a stream.
	retryAfter = 2 * time.Second
	// drainFor is how long a stream may go on once its container has changed. It ends by itself within a second of an exit.
	drainFor = 5 * time.Second
	// giveUpAfter is how long to keep trying to read the end of a log, as when its node has died.
	giveUpAfter = 2 * time.Minute
)

// podLog reads the log of one attempt in one pod, on a goroutine of its own.
type podLog struct {
	*Collection
	// ctx ends with the collection's, or when the log is discarded.
	ctx     context.Context
	cancel  context.CancelFunc
	restart int32
	pod     string
	podUID  types.UID
	changed chan struct{} // holds a token once container has changed
	over    chan struct{} // closed with done

	// These are guarded by the Collection's mu.
	container    Container
	cursor       cursor
	started      bool
	done         bool
	reported     bool // whether the aggregate may hold a report from this log
	crashed      bool
	unfinished   bool
	interrupt    context.CancelFunc // ends the open stream
	failure      error
	failingSince time.Time

	// These belong to the goroutine.
	watched bool // whether the log has been opened before
	drained bool // whether the last request was a stream that the kubelet ended, as it does on an exit
}

func resumeLog(c *Collection, saved v1beta1.LogCheckpoint) *podLog {
	log := &podLog{
		Collection: c, pod: saved.Pod, podUID: saved.PodUID, restart: saved.Restart, done: saved.Done,
		unfinished: saved.Unfinished, reported: saved.Time != "",
		changed: make(chan struct{}, 1), over: make(chan struct{}),
	}
	log.ctx, log.cancel = context.WithCancel(c.ctx)
	// No time, or one that does not parse, means reading from the start.
	if at, err := time.Parse(time.RFC3339Nano, saved.Time); err == nil {
		log.cursor = cursor{at: at, lines: saved.Lines}
	}
	if log.done {
		close(log.over)
	}
	return log
}

// checkpoint is called with mu held.
func (l *podLog) checkpoint() v1beta1.LogCheckpoint {
	saved := v1beta1.LogCheckpoint{Pod: l.pod, PodUID: l.podUID, Restart: l.restart, Lines: l.cursor.lines, Done: l.done, Unfinished: l.unfinished}
	if !l.cursor.at.IsZero() {
		saved.Time = l.cursor.at.UTC().Format(time.RFC3339Nano)
	}
	return saved
}

// succeeded reports whether the attempt was seen to end well. It is called with mu held.
func (l *podLog) succeeded() bool {
	return !l.unfinished && (l.done || l.container.State != Running)
}

// discard stops the reading, and takes back the log's gaps. It is called with mu held.
func (l *podLog) discard() {
	l.cancel()
	l.gaps = slices.DeleteFunc(l.gaps, func(gap string) bool { return strings.HasPrefix(gap, "pod "+l.pod+":") })
}

// observe stores the container's state. The first call starts the reading, which waits until the earlier logs are over.
// It is called with mu held.
func (l *podLog) observe(container Container, earlier []*podLog) {
	if container.State == gone {
		l.unfinished = !l.succeeded()
	} else {
		l.crashed, l.unfinished = container.Crashed, container.Unfinished
	}
	if l.done || (l.started && container == l.container) {
		return
	}
	l.container = container
	select {
	case l.changed <- struct{}{}:
	default:
	}
	if l.interrupt != nil {
		l.reader.clock.AfterFunc(drainFor, l.interrupt)
	}
	if !l.started {
		l.started = true
		go l.run(earlier)
	}
}

func (l *podLog) run(earlier []*podLog) {
	defer func() {
		// Nothing else recovers a panic on this goroutine, and the process also admits every pod.
		if cause := recover(); cause != nil {
			err := fmt.Errorf("the reader crashed, which is a bug in Usher: %v", cause)
			klog.FromContext(l.ctx).Error(err, "Reading a log panicked", "namespace", l.namespace, "pod", l.pod, "stack", string(debug.Stack()))
			l.end(false, err.Error())
		}
	}()
	for _, log := range earlier {
		select {
		case <-log.over:
		case <-log.ctx.Done():
		case <-l.ctx.Done():
			return
		}
	}
	var deadline time.Time
	for l.ctx.Err() == nil {
		container := l.latest()
		if container.State == Ended && deadline.IsZero() {
			deadline = l.reader.clock.Now().Add(giveUpAfter)
		}
		if container.State == gone {
			l.end(l.drained, "it was deleted")
			return
		}
		drained := l.drained
		pause, err := l.step(container)
		l.noteOutcome(err)
		switch {
		case l.ctx.Err() != nil:
		case apierrors.IsNotFound(err) && container.State == Ended:
			l.end(drained, "it was deleted")
			return
		case container.State == Ended && err == nil:
			l.end(true, "")
			return
		case container.State == Ended && l.reader.clock.Now().After(deadline):
			l.end(false, err.Error())
			return
		case err != nil:
			l.wait(l.reader.clock.After(retryAfter))
		default:
			l.wait(pause)
		}
	}
}

// step reads the log in the way that suits the container's state. Unless the container changes, the next step is due when pause fires.
func (l *podLog) step(container Container) (pause <-chan time.Time, err error) {
	if container.State != Running {
		return nil, l.read(container)
	}
	free, ok := l.reader.streams.TryTake(l.namespace)
	if !ok {
		err = l.read(container)
		l.notify()
		return l.reader.clock.After(pollEvery), err
	}
	defer free()
	l.reader.following.Inc()
	defer l.reader.following.Dec()
	err = l.follow(container)
	return l.reader.clock.After(retryAfter), err
}

// latest returns the container as last observed, and takes the token that says it changed.
func (l *podLog) latest() Container {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-l.changed:
	default:
	}
	return l.container
}

func (l *podLog) wait(pause <-chan time.Time) {
	select {
	case <-pause:
	case <-l.changed:
	case <-l.ctx.Done():
	}
}

func (l *podLog) noteOutcome(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure == nil {
		l.failingSince = l.reader.clock.Now()
	}
	l.failure = err
}

func (l *podLog) recordGap(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() == nil {
		l.addGap(format, args...)
	}
}

// end closes the log. If it was not read to its end, a gap says why.
func (l *podLog) end(whole bool, why string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.done || l.ctx.Err() != nil {
		return
	}
	if !whole {
		l.addGap("pod %s: the log after %s was not read: %.200s", l.pod, l.cursor, why)
	}
	l.done = true
	close(l.over)
	l.notify()
}
