package experiment

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/suggestion"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var slowKey, quickKey = types.NamespacedName{Name: "slow"}, types.NamespacedName{Name: "quick"}

func startSearches(ctx context.Context) (*searches, chan types.NamespacedName) {
	s, requeued := newSearches(prometheus.ObserverFunc(func(float64) {})), make(chan types.NamespacedName, 100)
	s.start(ctx, func(key types.NamespacedName) { requeued <- key })
	return s, requeued
}

type searchFunc func(context.Context) (search.Result, error)

func (f searchFunc) Suggest(ctx context.Context, _ search.Request) (search.Result, error) {
	return f(ctx)
}

func ask(t *testing.T, s *searches, name types.NamespacedName, key searchKey, f searchFunc) (suggestion.Reply, error) {
	return s.result(t.Context(), name, key, func() job { return s.takingTurns(name.Namespace, f, search.Request{}) })
}

// worker plays searches, and counts the time that they spend and whether two ever spent it at once.
type worker struct {
	busy, overlapped atomic.Bool
	steps            atomic.Int64
}

func (w *worker) taking(steps int) searchFunc {
	return func(ctx context.Context) (search.Result, error) {
		for range steps {
			if w.busy.Swap(true) {
				w.overlapped.Store(true)
			}
			time.Sleep(time.Millisecond)
			w.steps.Add(1)
			w.busy.Store(false)
			if err := ctx.Err(); err != nil {
				return search.Result{}, err
			}
		}
		return search.Result{Points: make([][]v1beta1.ParameterAssignment, 1)}, nil
	}
}

func reasonOf(err error) string {
	if stalled, ok := errors.AsType[*stall.Error](err); ok {
		return stalled.Reason
	}
	return ""
}

func TestASlowSearchDelaysNoOtherAndBothShareOneCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, requeued := startSearches(t.Context())
		var w worker
		if _, err := ask(t, s, slowKey, searchKey{running: 2}, w.taking(90_000)); !errors.Is(err, errSearching) {
			t.Fatalf("got %v, want the reconcile to go on without the slow search", err)
		}
		if result, err := ask(t, s, quickKey, searchKey{}, w.taking(15)); err != nil || len(result.Points) != 1 {
			t.Fatalf("the quick search got %+v and %v within its reconcile", result, err)
		}
		time.Sleep(slowSearch)
		if _, err := ask(t, s, slowKey, searchKey{running: 1}, nil); reasonOf(err) != stall.SearchSlow {
			t.Errorf("got %v, want the slow search named", err)
		}
		if key := <-requeued; key != slowKey {
			t.Errorf("%v was requeued", key)
		}
		if result, err := ask(t, s, slowKey, searchKey{}, nil); err != nil || len(result.Points) != 1 || w.overlapped.Load() {
			t.Errorf("got %+v and %v; searches overlapped: %v", result, err, w.overlapped.Load())
		}
	})
}

func TestManySearchesOfOneNamespaceDelayNoOtherNamespace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := startSearches(t.Context())
		var w worker
		for i := range 50 {
			key := types.NamespacedName{Namespace: "crowd", Name: strconv.Itoa(i)}
			if _, err := ask(t, s, key, searchKey{}, w.taking(90_000)); !errors.Is(err, errSearching) {
				t.Fatal(err)
			}
		}
		if _, err := ask(t, s, quickKey, searchKey{}, w.taking(15)); err != nil || w.overlapped.Load() {
			t.Errorf("the quick search got %v; searches overlapped: %v", err, w.overlapped.Load())
		}
		for key := range s.runs {
			s.forget(key)
		}
		time.Sleep(time.Second)
	})
}

func TestASearchThatIsNoLongerWantedStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := startSearches(t.Context())
		var w worker
		for generation := range int64(2) {
			if _, err := ask(t, s, slowKey, searchKey{generation: generation}, w.taking(90_000)); !errors.Is(err, errSearching) {
				t.Fatal(err)
			}
		}
		s.forget(slowKey)
		time.Sleep(time.Second)
		if steps := w.steps.Load(); steps > 200 {
			t.Errorf("the searches went on for %d ms", steps)
		}
	})
}

func TestAPanicInASearchIsAStallAndFreesTheCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := startSearches(t.Context())
		_, err := ask(t, s, slowKey, searchKey{}, searchFunc(func(context.Context) (search.Result, error) { panic("singular matrix") }))
		if reasonOf(err) != stall.SearchFailed {
			t.Errorf("got %v", err)
		}
		if _, err := ask(t, s, quickKey, searchKey{}, new(worker).taking(1)); err != nil {
			t.Error(err)
		}
	})
}

func TestAFailedSearchIsTriedEverMoreRarelyAndItsErrorStandsMeanwhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := startSearches(t.Context())
		var calls atomic.Int64
		failing := func(context.Context) (search.Result, error) {
			calls.Add(1)
			time.Sleep(time.Second)
			return search.Result{}, stall.New(stall.SearchFailed, "no")
		}
		for second := range 300 {
			if _, err := ask(t, s, slowKey, searchKey{}, failing); second > 0 && reasonOf(err) != stall.SearchFailed {
				t.Fatalf("after %d s: got %v, want the failure", second, err)
			}
			time.Sleep(time.Second)
		}
		// The pauses are 1, 2, 4, 8, 16 and 32 s, and then a minute.
		if calls.Load() != 10 {
			t.Errorf("it was tried %d times in five minutes, want 10", calls.Load())
		}
		time.Sleep(slowSearch)
		if reply, err := ask(t, s, slowKey, searchKey{}, new(worker).taking(1)); err != nil || len(reply.Points) != 1 {
			t.Errorf("got %+v and %v once the search worked", reply, err)
		}
	})
}
