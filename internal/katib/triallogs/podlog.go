package triallogs

import (
	"context"
	"fmt"
	"runtime/debug"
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

// podLog reads one pod's log, across restarts of its container, on a goroutine of its own.
type podLog struct {
	*Collection
	pod     string
	podUID  types.UID
	changed chan struct{} // holds a token once container has changed
	over    chan struct{} // closed with done

	// These are guarded by the Collection's mu.
	container    Container
	restart      int32
	cursor       cursor
	started      bool
	done         bool
	interrupt    context.CancelFunc // ends the open stream
	failure      error
	failingSince time.Time

	// These belong to the goroutine.
	watched bool // whether this run's log has been opened before
	drained bool // whether the last request was a stream that the kubelet ended, as it does on an exit
}

func resumeLog(c *Collection, saved v1beta1.LogCheckpoint) *podLog {
	log := &podLog{
		Collection: c, pod: saved.Pod, podUID: saved.PodUID, restart: saved.Restart, done: saved.Done,
		changed: make(chan struct{}, 1), over: make(chan struct{}),
	}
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
	saved := v1beta1.LogCheckpoint{Pod: l.pod, PodUID: l.podUID, Restart: l.restart, Lines: l.cursor.lines, Done: l.done}
	if !l.cursor.at.IsZero() {
		saved.Time = l.cursor.at.UTC().Format(time.RFC3339Nano)
	}
	return saved
}

// observe stores the container's state. The first call starts the reading, which waits until the earlier logs are over.
// It is called with mu held.
func (l *podLog) observe(container Container, earlier []*podLog) {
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
	if container.Restarts > l.restart {
		l.leaveRun(container)
	}
	if container.State != Running {
		return nil, l.read(container, currentRun)
	}
	free, ok := l.reader.streams.TryTake(l.namespace)
	if !ok {
		err = l.read(container, currentRun)
		return l.reader.clock.After(pollEvery), err
	}
	defer free()
	l.reader.following.Inc()
	defer l.reader.following.Dec()
	err = l.follow(container)
	return l.reader.clock.After(retryAfter), err
}

// leaveRun reads the rest of the run before the container's last restart, the only earlier one that the kubelet keeps.
func (l *podLog) leaveRun(container Container) {
	drained := l.drained
	if container.Restarts > l.restart+1 {
		l.recordGap("pod %s: its container restarted more than once unobserved, and the kubelet keeps only the last two logs", l.pod)
		l.enterRun(container.Restarts - 1)
		drained = false
	}
	if err := l.read(container, previousRun); err != nil && !drained && l.ctx.Err() == nil {
		l.recordGap("pod %s: the end of the log from before restart %d could not be read: %.200s", l.pod, container.Restarts, err)
	}
	l.enterRun(container.Restarts)
}

func (l *podLog) enterRun(restart int32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.restart, l.cursor.lines, l.watched, l.drained = restart, 0, false, false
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
	l.addGap(format, args...)
}

// end closes the log. If it was not read to its end, a gap says why.
func (l *podLog) end(whole bool, why string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.done {
		return
	}
	if !whole {
		l.addGap("pod %s: the log after %s was not read: %.200s", l.pod, l.cursor, why)
	}
	l.done = true
	close(l.over)
	l.notify()
}
