package triallogs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/kube/turns"
)

const (
	// readTimeout ends a read that hangs. A read that is only long resumes where it was stopped.
	readTimeout = 30 * time.Second
	// lateStart is how long after a container's start its log may have been rotated with no one reading.
	lateStart = 30 * time.Second
)

// follow streams the log until the kubelet ends it, or until shortly after the container changes.
func (l *podLog) follow(container Container) error {
	ctx, cancel := context.WithCancel(l.ctx)
	defer cancel()
	l.mu.Lock()
	l.interrupt = cancel
	changed := l.container != container
	l.mu.Unlock()
	if changed {
		return nil
	}
	if err := l.request(ctx, container, &corev1.PodLogOptions{Follow: true}); ctx.Err() == nil {
		return err
	}
	return nil
}

// read takes what a log holds now.
func (l *podLog) read(container Container) error {
	free, err := l.reader.reads.Take(l.ctx, l.namespace)
	if err != nil {
		return err
	}
	defer free()
	ctx, cancel := context.WithTimeout(l.ctx, readTimeout)
	defer cancel()
	return l.request(ctx, container, &corev1.PodLogOptions{})
}

// request counts the lines that the kubelet serves after the cursor.
func (l *podLog) request(ctx context.Context, container Container, options *corev1.PodLogOptions) error {
	from, drained, watched := l.cursor, l.drained, l.watched
	l.drained = false
	options.Container, options.Timestamps = container.Name, true
	if !from.at.IsZero() {
		// The overlap shows that nothing is missing. It is wider than the cursor needs because stdout and stderr are stamped apart.
		options.SinceTime = new(metav1.NewTime(from.at.Add(-time.Second)))
	}
	opened := l.reader.clock.Now()
	body, err := l.reader.open(ctx, l.namespace, l.pod, options)
	if err != nil {
		return err
	}
	defer body.Close()
	l.watched = true
	l.noteOutcome(nil)

	seek, served := seeker{target: from}, false
	stopped := container.State != Running
	turn := l.reader.core.Turn(ctx, l.namespace)
	defer turn.Release()
	var interrupted error
	whole, err := scanLines(&pacedReader{ctx, l.Collection, turn, body}, stopped, func(at time.Time, text []byte) {
		if !served {
			served = true
			switch {
			case from.lines > 0 && at.After(from.at):
				l.addRotation(from)
			case from.lines == 0 && !watched && at.Before(opened) && at.Sub(container.Started) > lateStart:
				l.recordGap("pod %s: reading began late, at a line from %s, and earlier ones may have been rotated away", l.pod, cursor{at: at})
			}
		}
		if interrupted == nil && seek.isNew(at) {
			if at.Before(container.Since) {
				text = nil
			}
			interrupted = l.count(turn, at, text)
		}
	})
	if err := cmp.Or(interrupted, err); err != nil {
		return err
	}
	if !served && from.lines > 0 && !drained {
		l.addRotation(from)
	}
	l.drained = whole && (options.Follow || stopped)
	return nil
}

// count moves the cursor past a line, unless ctx ends first.
// It searches the line without the lock, for which the trial's reconciler would otherwise have to wait.
func (l *podLog) count(ctx context.Context, at time.Time, text []byte) error {
	line, err := l.aggregate.Parse(ctx, text)
	if errors.Is(err, collector.ErrExpensiveLine) {
		l.recordGap("pod %s: a line was skipped, as %v", l.pod, err)
	} else if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.ctx.Err(); err != nil {
		return err
	}
	if l.cursor.advance(at); line.Gap != "" {
		l.addGap("pod %s: %.300s", l.pod, line.Gap)
	}
	if rungs := l.aggregate.Rungs(); l.aggregate.Add(line, at) && (!l.reported || l.aggregate.Rungs() > rungs) {
		l.reported = true
		l.notify()
	}
	return nil
}

func (l *podLog) addRotation(from cursor) {
	l.recordGap("pod %s: the log was rotated while it was not being read, and lines after %s may be missing", l.pod, from)
}

// pacedReader limits a log to its share of the bytes that may be read each second, and frees the core while it waits.
type pacedReader struct {
	ctx        context.Context
	collection *Collection
	turn       *turns.Turn
	log        io.Reader
}

func (r *pacedReader) Read(p []byte) (int, error) {
	r.turn.Release()
	n, err := r.log.Read(p)
	shared := r.collection.reader
	free, waitErr := shared.bytesLine.Take(r.ctx, r.collection.namespace)
	if waitErr != nil {
		return n, waitErr
	}
	defer free()
	return n, cmp.Or(shared.bytes.WaitN(r.ctx, n), err)
}
