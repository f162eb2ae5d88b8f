package experiment

import (
	"context"
	"runtime/debug"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/kube/turns"
)

const (
	// quickSearch is how long a pass waits for a search. Most end sooner, which saves a second pass.
	quickSearch = 50 * time.Millisecond
	// slowSearch is when a search becomes worth a word in the status.
	slowSearch = time.Minute
)

// question is what a search was asked about.
type question struct {
	experiment   types.UID
	generation   int64
	next, trials int
	running      int
}

type searchFunc func(context.Context) (search.Result, error)

type searchRun struct {
	asked   question
	started time.Time
	cancel  context.CancelFunc
	done    chan struct{}

	// These are set before done is closed.
	result search.Result
	err    error
}

// searches runs at most one search for each experiment, off the reconcilers' workers. They take turns on a
// single core, so that together they cannot starve admission and a long one cannot hold up a short one.
type searches struct {
	seconds prometheus.Observer
	core    turns.Core

	mu      sync.Mutex
	ctx     context.Context
	requeue func(types.NamespacedName)
	runs    map[types.NamespacedName]*searchRun
}

func newSearches(seconds prometheus.Observer) *searches {
	return &searches{seconds: seconds, core: turns.NewCore(), runs: map[types.NamespacedName]*searchRun{}}
}

// start gives the searches their lifetime, and a way to say that a slow one has ended.
func (s *searches) start(ctx context.Context, requeue func(types.NamespacedName)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ctx, s.requeue = ctx, requeue
}

// answer returns the result of the search for asked, which it starts if need be, or errSearching.
func (s *searches) answer(ctx context.Context, key types.NamespacedName, asked question, find searchFunc) (search.Result, error) {
	s.mu.Lock()
	run := s.runs[key]
	s.mu.Unlock()
	if run == nil || !run.serves(asked) {
		s.forget(key)
		run = s.launch(key, asked, find)
		select {
		case <-run.done:
		case <-ctx.Done():
		case <-time.After(quickSearch):
		}
	}
	switch {
	case run.ended():
		return run.result, run.err
	case time.Since(run.started) > slowSearch:
		return search.Result{}, stall.New(stall.SearchSlow, "The search for the next trial has run for over %v, and goes on", slowSearch)
	}
	return search.Result{}, errSearching
}

// forget cancels an experiment's search and drops its result.
func (s *searches) forget(key types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if run := s.runs[key]; run != nil {
		run.cancel()
		delete(s.runs, key)
	}
}

func (s *searches) launch(key types.NamespacedName, asked question, find searchFunc) *searchRun {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithCancel(s.ctx)
	run := &searchRun{asked: asked, started: time.Now(), cancel: cancel, done: make(chan struct{})}
	s.runs[key] = run
	go func() {
		run.result, run.err = s.takeTurns(ctx, key, find)
		if ctx.Err() == nil {
			s.seconds.Observe(time.Since(run.started).Seconds())
		}
		close(run.done)
		if time.Since(run.started) >= quickSearch {
			s.requeue(key)
		}
	}()
	return run
}

func (s *searches) takeTurns(ctx context.Context, key types.NamespacedName, find searchFunc) (result search.Result, err error) {
	turn := s.core.Turn(ctx, key.Namespace)
	defer func() {
		turn.Release()
		// This goroutine has no one above it to recover, and the process also admits every pod.
		if cause := recover(); cause != nil {
			err = stall.New(stall.SearchFailed, "The algorithm crashed, which is a bug in Usher: %v", cause)
			log.FromContext(ctx).Error(err, "Search panicked", "experiment", key, "stack", string(debug.Stack()))
		}
	}()
	if err := turn.Err(); err != nil {
		return search.Result{}, err
	}
	return find(turn)
}

func (run *searchRun) ended() bool {
	select {
	case <-run.done:
		return true
	default:
		return false
	}
}

// serves reports whether the run will do for asked. Trials that end meanwhile do not spoil points, or a slow
// search among quick trials would never be used. They do spoil the answer that there are none.
func (run *searchRun) serves(asked question) bool {
	if !run.ended() || len(run.result.Points) > 0 {
		asked.running = run.asked.running
	}
	return asked == run.asked
}
