package experiment

import (
	"context"
	"errors"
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
	// quickSearch is how long a reconcile waits for a search. Most end sooner, which saves a second reconcile.
	quickSearch = 50 * time.Millisecond
	// slowSearch is when a search is reported in the status.
	slowSearch = time.Minute
)

// searchKey identifies the state of an experiment that a search is for.
type searchKey struct {
	experiment   types.UID
	generation   int64
	next, trials int
	running      int
}

var errSearching = errors.New("the search is still running")

type searchRun struct {
	key     searchKey
	started time.Time
	cancel  context.CancelFunc
	done    chan struct{}

	// These are set before done is closed.
	result search.Result
	err    error
}

// searches runs at most one search for each experiment, outside the reconcilers' workers. They take turns on a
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

// result returns the result of the search for key, which it starts if necessary, or errSearching.
func (s *searches) result(ctx context.Context, name types.NamespacedName, key searchKey, suggester search.Suggester, request search.Request) (search.Result, error) {
	s.mu.Lock()
	run := s.runs[name]
	s.mu.Unlock()
	if run == nil || !run.serves(key) {
		s.forget(name)
		run = s.launch(name, key, suggester, request)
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
func (s *searches) forget(name types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if run := s.runs[name]; run != nil {
		run.cancel()
		delete(s.runs, name)
	}
}

func (s *searches) launch(name types.NamespacedName, key searchKey, suggester search.Suggester, request search.Request) *searchRun {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithCancel(s.ctx)
	run := &searchRun{key: key, started: time.Now(), cancel: cancel, done: make(chan struct{})}
	s.runs[name] = run
	go func() {
		run.result, run.err = s.takeTurns(ctx, name, suggester, request)
		if ctx.Err() == nil {
			s.seconds.Observe(time.Since(run.started).Seconds())
		}
		close(run.done)
		if time.Since(run.started) >= quickSearch {
			s.requeue(name)
		}
	}()
	return run
}

func (s *searches) takeTurns(ctx context.Context, name types.NamespacedName, suggester search.Suggester, request search.Request) (result search.Result, err error) {
	turn := s.core.Turn(ctx, name.Namespace)
	defer func() {
		turn.Release()
		// Nothing else recovers a panic on this goroutine, and the process also admits every pod.
		if cause := recover(); cause != nil {
			err = stall.New(stall.SearchFailed, "The algorithm crashed, which is a bug in Usher: %v", cause)
			log.FromContext(ctx).Error(err, "Search panicked", "experiment", name, "stack", string(debug.Stack()))
		}
	}()
	if err := turn.Err(); err != nil {
		return search.Result{}, err
	}
	return suggester.Suggest(turn, request)
}

func (run *searchRun) ended() bool {
	select {
	case <-run.done:
		return true
	default:
		return false
	}
}

// serves reports whether the run can be used for key. Its points stay valid when trials end meanwhile, or a slow search
// among quick trials would never be used. A result with no points does not stay valid.
func (run *searchRun) serves(key searchKey) bool {
	if !run.ended() || len(run.result.Points) > 0 {
		key.running = run.key.running
	}
	return key == run.key
}
