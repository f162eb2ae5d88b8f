package experiment

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var errDied = errors.New("the process died")

// store plays an API server for one experiment, and keeps every state so that a cache can lag behind it.
// Unlike a real one it can lag and die on demand. Stored objects are never changed.
type store struct {
	client.Client
	experiments []*v1beta1.Experiment
	trials      []map[string]*v1beta1.Trial
	version     int
	// writesLeft counts down to a death: the last write is stored, and its answer is lost.
	writesLeft int
	// onCreate sees each Trial before it is stored.
	onCreate func(*v1beta1.Trial)
}

func (s *store) experiment() *v1beta1.Experiment   { return s.experiments[len(s.experiments)-1] }
func (s *store) newest() map[string]*v1beta1.Trial { return s.trials[len(s.trials)-1] }

func (s *store) active() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.newest())), func(name string) bool { return s.newest()[name].IsCompleted() })
}

func (s *store) put(object client.Object) {
	s.version++
	object.SetResourceVersion(strconv.Itoa(s.version))
	switch object := object.(type) {
	case *v1beta1.Experiment:
		s.experiments = append(s.experiments, object.DeepCopy())
	case *v1beta1.Trial:
		s.trials = append(s.trials, maps.Clone(s.newest()))
		s.newest()[object.Name] = object.DeepCopy()
	}
}

func (s *store) write(change func() error) error {
	if s.writesLeft == 0 {
		return errDied
	}
	err := change()
	if s.writesLeft--; s.writesLeft == 0 {
		return errDied
	}
	return err
}

func (s *store) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	switch object := object.(type) {
	case *v1beta1.Trial:
		if stored := s.newest()[key.Name]; stored != nil {
			stored.DeepCopyInto(object)
			return nil
		}
	case *v1beta1.Suggestion:
	default:
		object.SetResourceVersion(s.experiment().ResourceVersion)
		return nil
	}
	return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
}

func (s *store) Create(_ context.Context, object client.Object, _ ...client.CreateOption) error {
	return s.write(func() error {
		if trial, ok := object.(*v1beta1.Trial); ok {
			if s.newest()[trial.Name] != nil {
				return apierrors.NewAlreadyExists(schema.GroupResource{}, trial.Name)
			}
			s.onCreate(trial)
		}
		s.put(object)
		return nil
	})
}

func (s *store) Delete(_ context.Context, object client.Object, _ ...client.DeleteOption) error {
	return s.write(func() error {
		if stored := s.newest()[object.GetName()]; stored == nil || stored.ResourceVersion != object.GetResourceVersion() {
			return apierrors.NewConflict(schema.GroupResource{}, object.GetName(), nil)
		}
		s.trials = append(s.trials, maps.Clone(s.newest()))
		delete(s.newest(), object.GetName())
		return nil
	})
}

func (s *store) Status() client.SubResourceWriter { return statusWriter{store: s} }

type statusWriter struct {
	client.SubResourceWriter
	store *store
}

func (w statusWriter) Update(_ context.Context, object client.Object, _ ...client.SubResourceUpdateOption) error {
	return w.store.write(func() error {
		if _, ok := object.(*v1beta1.Experiment); ok && object.GetResourceVersion() != w.store.experiment().ResourceVersion {
			return apierrors.NewConflict(schema.GroupResource{}, object.GetName(), nil)
		}
		w.store.put(object)
		return nil
	})
}

// laggingCache lists Trials as they were at some point.
type laggingCache struct {
	*store
	experimentsAt, trialsAt int
}

func (c *laggingCache) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	trials := list.(*v1beta1.TrialList)
	for _, trial := range c.trials[c.trialsAt] {
		trials.Items = append(trials.Items, *trial.DeepCopy())
	}
	return nil
}

func (c *laggingCache) catchUp() { c.experimentsAt, c.trialsAt = len(c.experiments)-1, len(c.trials)-1 }

func (c *laggingCache) newReconciler(ctx context.Context) *Reconciler {
	searches, _ := startSearches(ctx)
	return &Reconciler{
		clients:  controllers.Clients{Client: c, Live: c.store, Events: &events.FakeRecorder{}, Clock: clock.RealClock{}},
		searches: searches, refreshed: utilcache.NewExpiring(), options: Options{Kinds: trialspec.DefaultKinds()},
	}
}

// reconcile runs a new Reconciler, which dies after so many writes. If that is negative it does not.
func (c *laggingCache) reconcile(ctx context.Context, writes int) error {
	c.writesLeft = writes
	err := c.newReconciler(ctx).ReconcileExperiment(ctx, c.experiments[c.experimentsAt].DeepCopy())
	if errors.Is(err, errDied) {
		// A new leader starts with a fresh list.
		c.catchUp()
		return nil
	}
	if errors.Is(err, expectations.ErrStale) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

func (s *store) endTrial(name string, state v1beta1.ConditionType, loss int) {
	trial := s.newest()[name].DeepCopy()
	trial.Status.Conditions.Set(v1beta1.TrialRunning, "True", "", "", time.Now())
	trial.Status.Conditions.Finish(state, "", "", time.Now())
	trial.Status.Observation = &v1beta1.Observation{Metrics: []v1beta1.Metric{{Name: "loss", Latest: strconv.Itoa(loss)}}}
	s.put(trial)
}

func TestNoDeathOrLagOverspendsABudget(t *testing.T) {
	for _, algorithm := range search.Algorithms() {
		if algorithm == "pbt" || algorithm == "darts" {
			// They repeat a point, or have only one.
			continue
		}
		t.Run(algorithm, func(t *testing.T) {
			// Time stands still while a search computes, so each one ends within its reconcile.
			rapid.Check(t, func(t *rapid.T) { rapid.SyncTest(t, func(t *rapid.T) { checkBudgets(t, algorithm) }) })
		})
	}
}

func checkBudgets(t *rapid.T, algorithm string) {
	budget, narrowest := rapid.IntRange(2, 9).Draw(t, "budget"), int32(1)
	exp := builders.Experiment("team", "budgets", int32(budget), 2)
	exp.UID, exp.Spec.Algorithm.AlgorithmName = "uid", algorithm
	switch algorithm {
	case "grid":
		exp.Spec.Parameters[0].FeasibleSpace.Step, exp.Spec.Parameters[1].FeasibleSpace.Step = "0.5", "0.5"
	case "hyperband":
		narrowest = 2
		exp.Spec.Algorithm.AlgorithmSettings = []v1beta1.AlgorithmSetting{{Name: "r_l", Value: "2"}, {Name: "eta", Value: "2"}, {Name: "resource_name", Value: "y"}}
	}
	s := &store{trials: []map[string]*v1beta1.Trial{{}}}
	s.put(exp)
	s.onCreate = func(trial *v1beta1.Trial) {
		if parallel := int(*s.experiment().Spec.ParallelTrialCount); len(s.newest()) >= budget || len(s.active()) >= parallel || s.experiment().IsCompleted() {
			t.Fatalf("a Trial was added to %d, of which %d are active; the limits are %d and %d", len(s.newest()), len(s.active()), budget, parallel)
		}
		for _, other := range s.newest() {
			if slices.Equal(other.Spec.ParameterAssignments, trial.Spec.ParameterAssignments) {
				t.Fatalf("%v is tried twice", trial.Spec.ParameterAssignments)
			}
		}
	}
	cache := &laggingCache{store: s}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	ends := rapid.SampledFrom([]v1beta1.ConditionType{v1beta1.TrialSucceeded, v1beta1.TrialFailed, v1beta1.TrialEarlyStopped, v1beta1.TrialMetricsUnavailable})
	t.Repeat(map[string]func(*rapid.T){
		"reconcile":         func(t *rapid.T) { must(cache.reconcile(t.Context(), -1)) },
		"reconcile and die": func(t *rapid.T) { must(cache.reconcile(t.Context(), rapid.IntRange(1, 3).Draw(t, "writes"))) },
		"hear of some changes": func(t *rapid.T) {
			cache.experimentsAt = rapid.IntRange(cache.experimentsAt, len(s.experiments)-1).Draw(t, "experiment")
			cache.trialsAt = rapid.IntRange(cache.trialsAt, len(s.trials)-1).Draw(t, "trials")
		},
		"end a trial": func(t *rapid.T) {
			if active := s.active(); len(active) > 0 {
				s.endTrial(rapid.SampledFrom(active).Draw(t, "trial"), ends.Draw(t, "end"), rapid.IntRange(0, 9).Draw(t, "loss"))
			}
		},
		"change parallelism": func(t *rapid.T) {
			edited := s.experiment().DeepCopy()
			edited.Generation++
			edited.Spec.ParallelTrialCount = new(rapid.Int32Range(narrowest, 5).Draw(t, "parallel"))
			s.put(edited)
		},
	})

	for range budget + 2 {
		cache.catchUp()
		must(cache.reconcile(t.Context(), -1))
		for i, name := range s.active() {
			s.endTrial(name, v1beta1.TrialSucceeded, i)
		}
	}
	if status := s.experiment().Status; !isSettled(s.experiment()) || int(status.Trials) != budget || len(s.newest()) != budget {
		t.Fatalf("%d Trials for a budget of %d; the status is %+v", len(s.newest()), budget, status)
	}
}

func TestTheStepsOfAReconcileCanBeCalledAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := inputOf("Running")
		s := &store{trials: []map[string]*v1beta1.Trial{{}}, writesLeft: -1, onCreate: func(*v1beta1.Trial) {}}
		s.put(in.exp)
		r := (&laggingCache{store: s}).newReconciler(t.Context())
		assignments, err := r.ReconcileSuggestions(t.Context(), in.exp, in.trials, 1)
		if err != nil || len(assignments) != 1 || len(s.newest()) != 0 {
			t.Fatalf("got %v and %v, and %d Trials were stored", assignments, err, len(s.newest()))
		}
		trials, err := r.ReconcileTrials(t.Context(), in.exp, in.trials)
		created := s.newest()[assignments[0].Name]
		if err != nil || len(trials) != 2 || created == nil || !slices.Equal(created.Spec.ParameterAssignments, assignments[0].ParameterAssignments) {
			t.Errorf("got %d trials and %v; stored %v, want the suggested %v", len(trials), err, created, assignments[0])
		}
	})
}
