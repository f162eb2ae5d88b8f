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
	"github.com/usher/usher/internal/katib/suggestion"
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

// A job is the work of one search. Only a suggestion service's reply has a state.
type job func(context.Context) (suggestion.Reply, error)

type searchRun struct {
	key     searchKey
	started time.Time
	cancel  context.CancelFunc
	done    chan struct{}

	// failures counts the runs just before this one that failed, and lastErr is the latest's.
	failures int
	lastErr  error

	// These are set before done is closed.
	result  suggestion.Reply
	err     error
	retryAt time.Time
}

// searches runs at most one search for each experiment, outside the reconcilers' workers. The built-in ones take
// turns on a single core, so that together they cannot starve admission and a long one cannot hold up a short one.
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

// result returns the result of the search for key, or errSearching. If necessary it prepares the search and starts it.
// One that failed is tried again, ever more rarely, and its error stands until then.
func (s *searches) result(ctx context.Context, name types.NamespacedName, key searchKey, prepare func() job) (suggestion.Reply, error) {
	s.mu.Lock()
	run := s.runs[name]
	s.mu.Unlock()
	if failed := run != nil && run.ended() && run.err != nil; run == nil || !run.serves(key) || (failed && time.Now().After(run.retryAt)) {
		next := &searchRun{key: key, started: time.Now(), done: make(chan struct{})}
		if failed && run.key.experiment == key.experiment {
			next.failures, next.lastErr = run.failures+1, run.err
		}
		s.forget(name)
		run = next
		s.launch(name, run, prepare())
		select {
		case <-run.done:
		case <-ctx.Done():
		case <-time.After(quickSearch):
		}
	}
	switch {
	case run.ended():
		return run.result, run.err
	case run.lastErr != nil:
		return suggestion.Reply{}, run.lastErr
	case time.Since(run.started) > slowSearch:
		return suggestion.Reply{}, stall.New(stall.SearchSlow, "The search for the next trial has run for over %v, and goes on", slowSearch)
	}
	return suggestion.Reply{}, errSearching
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

func (s *searches) launch(name types.NamespacedName, run *searchRun, work job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithCancel(s.ctx)
	run.cancel, s.runs[name] = cancel, run
	go func() {
		run.result, run.err = recovering(ctx, name, work)
		if ctx.Err() == nil {
			s.seconds.Observe(time.Since(run.started).Seconds())
		}
		run.retryAt = time.Now().Add(min(time.Second<<min(run.failures, 10), slowSearch))
		close(run.done)
		if time.Since(run.started) >= quickSearch {
			s.requeue(name)
		}
	}()
}

func recovering(ctx context.Context, name types.NamespacedName, work job) (reply suggestion.Reply, err error) {
	defer func() {
		// Nothing else recovers a panic on this goroutine, and the process also admits every pod.
		if cause := recover(); cause != nil {
			err = stall.New(stall.SearchFailed, "The algorithm crashed, which is a bug in Usher: %v", cause)
			log.FromContext(ctx).Error(err, "Search panicked", "experiment", name, "stack", string(debug.Stack()))
		}
	}()
	return work(ctx)
}

// takingTurns returns the job of a built-in algorithm.
func (s *searches) takingTurns(namespace string, suggester search.Suggester, request search.Request) job {
	return func(ctx context.Context) (reply suggestion.Reply, err error) {
		turn := s.core.Turn(ctx, namespace)
		defer turn.Release()
		if err = turn.Err(); err == nil {
			reply.Result, err = suggester.Suggest(turn, request)
		}
		return reply, err
	}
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
