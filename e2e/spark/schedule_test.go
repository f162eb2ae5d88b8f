package spark

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// testSchedule is a schedule under test, with the name of every run that was ever created for it.
type testSchedule struct {
	*v1beta2.ScheduledSparkApplication
	t       *testing.T
	mu      sync.Mutex
	created []string
}

// newTestSchedule's runs are left alone by the reconciler of applications: the test sets their states.
func newTestSchedule(t *testing.T, namespace, name, cron string, policy v1beta2.ConcurrencyPolicy) *testSchedule {
	t.Helper()
	s := &testSchedule{t: t, ScheduledSparkApplication: &v1beta2.ScheduledSparkApplication{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"team": "data"}},
		Spec:       v1beta2.ScheduledSparkApplicationSpec{Schedule: cron, ConcurrencyPolicy: policy, Template: pi()},
	}}
	s.Spec.Template.ManagedBy = new("example.com/test")
	follow(t, &v1beta2.SparkApplicationList{}, func(e watch.Event) {
		if e.Type == watch.Added {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.created = append(s.created, e.Object.(client.Object).GetName())
		}
	}, client.InNamespace(namespace), client.MatchingLabels{v1beta2.LabelScheduledAppName: name, "team": "data"})
	create(t, s.ScheduledSparkApplication)
	return s
}

func (s *testSchedule) until(what string, check func(v1beta2.ScheduledSparkApplicationStatus) bool) {
	s.t.Helper()
	testenv.Eventually(s.t, func() error {
		s.ScheduledSparkApplication = get[v1beta2.ScheduledSparkApplication](s.t, s.Namespace, s.Name)
		if !check(s.Status) {
			return fmt.Errorf("want %s, got %+v", what, s.Status)
		}
		return nil
	})
}

func (s *testSchedule) awaitRuns(count int) (names []string) {
	s.t.Helper()
	testenv.Eventually(s.t, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if names = slices.Clone(s.created); len(names) < count {
			return fmt.Errorf("got the runs %v, want %d", names, count)
		}
		return nil
	})
	return names
}

func (s *testSchedule) awaitTick() {
	s.t.Helper()
	next := get[v1beta2.ScheduledSparkApplication](s.t, s.Namespace, s.Name).Status.NextRun
	s.until("a tick", func(status v1beta2.ScheduledSparkApplicationStatus) bool { return status.NextRun.After(next.Time) })
}

func (s *testSchedule) finish(name string, state v1beta2.ApplicationStateType) *v1beta2.SparkApplication {
	s.t.Helper()
	run := get[v1beta2.SparkApplication](s.t, s.Namespace, name)
	run.Status.AppState.State = state
	testenv.Must(s.t, cluster.Client.Status().Update(s.t.Context(), run))
	return run
}

func TestSchedules(t *testing.T) {
	t.Parallel()
	inParallel(t, newUsher(t), map[string]func(*testing.T, string, string){
		"allow-and-history": func(t *testing.T, namespace, name string) {
			s := newTestSchedule(t, namespace, name, "@every 1s", "")
			runs := s.awaitRuns(3)
			patch(t, s.ScheduledSparkApplication, `{"spec": {"suspend": true}}`)
			oldest := s.finish(runs[0], v1beta2.CompletedState)
			s.finish(runs[1], v1beta2.FailedState)
			s.finish(runs[2], v1beta2.CompletedState)
			awaitGone(t, oldest)
			s.until("one run of each ending", func(status v1beta2.ScheduledSparkApplicationStatus) bool {
				return slices.Equal(status.PastSuccessfulRunNames, runs[2:3]) && slices.Equal(status.PastFailedRunNames, runs[1:2])
			})
		},
		"forbid": func(t *testing.T, namespace, name string) {
			s := newTestSchedule(t, namespace, name, "@every 1s", v1beta2.ConcurrencyForbid)
			first := s.awaitRuns(1)[0]
			s.awaitTick()
			s.awaitTick()
			expect(t, "last run", s.Status.LastRunName, first)
			s.finish(first, v1beta2.CompletedState)
			s.awaitRuns(2)
		},
		"replace": func(t *testing.T, namespace, name string) {
			s := newTestSchedule(t, namespace, name, "@every 1s", v1beta2.ConcurrencyReplace)
			awaitGone(t, &v1beta2.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: s.awaitRuns(2)[0]}})
		},
		"edits": func(t *testing.T, namespace, name string) {
			s := newTestSchedule(t, namespace, name, "0 9 1 1 *", "")
			for zone, utc := range map[string]string{"Asia/Tokyo": "01-01 00:00", "Asia/Kolkata": "01-01 03:30"} {
				patch(t, s.ScheduledSparkApplication, `{"spec": {"timeZone": "`+zone+`"}}`)
				s.until(utc, func(status v1beta2.ScheduledSparkApplicationStatus) bool {
					return status.NextRun.UTC().Format("01-02 15:04") == utc
				})
			}
			patch(t, s.ScheduledSparkApplication, `{"spec": {"schedule": "@every 1s", "concurrencyPolicy": "Forbid", "template": {"arguments": ["edited"]}}}`)
			expect(t, "arguments", strings.Join(get[v1beta2.SparkApplication](t, namespace, s.awaitRuns(1)[0]).Spec.Arguments, " "), "edited")
		},
	})
}

// makeDue gives a yearly schedule a tick that has come, and returns the name of its run.
func (s *testSchedule) makeDue(ago time.Duration) string {
	s.t.Helper()
	tick := time.Now().Add(-ago).Truncate(time.Second)
	s.Status.NextRun = metav1.NewTime(tick)
	testenv.Must(s.t, cluster.Client.Status().Update(s.t.Context(), s.ScheduledSparkApplication))
	return fmt.Sprintf("%s-%d", s.Name, tick.UnixNano())
}

func (s *testSchedule) awaitFired(run string) {
	s.t.Helper()
	s.until("the tick recorded", func(status v1beta2.ScheduledSparkApplicationStatus) bool {
		return status.LastRunName == run && status.NextRun.After(time.Now())
	})
}

func TestOneTickMakesOneRunThoughRestartedAfterEachWrite(t *testing.T) {
	t.Parallel()
	for _, policy := range []v1beta2.ConcurrencyPolicy{v1beta2.ConcurrencyAllow, v1beta2.ConcurrencyReplace} {
		t.Run(string(policy), func(t *testing.T) {
			t.Parallel()
			s := newTestSchedule(t, newNamespace(t), "yearly", "@yearly", policy)
			first := s.makeDue(time.Hour)
			crashAfterEachWrite(t, s.Namespace)
			s.awaitFired(first)
			second := s.makeDue(time.Minute)
			patch(t, s.ScheduledSparkApplication, `{"spec": {"failedRunHistoryLimit": 2}}`)
			s.awaitFired(second)
			expect(t, "runs", fmt.Sprint(s.awaitRuns(2)), fmt.Sprint([]string{first, second}))
		})
	}
}

func TestOneTickMakesOneRunThroughAChangeOfLeader(t *testing.T) {
	t.Parallel()
	usher := newUsher(t, "--leader-elect=true", "--leader-elect-lease-duration=4s")
	s := newTestSchedule(t, usher.Namespace, "often", "@every 1s", v1beta2.ConcurrencyAllow)
	// Each tick that the status ever names must get a run.
	var mu sync.Mutex
	var ticks []string
	follow(t, &v1beta2.ScheduledSparkApplicationList{}, func(e watch.Event) {
		if schedule, ok := e.Object.(*v1beta2.ScheduledSparkApplication); ok && !schedule.Status.NextRun.IsZero() {
			mu.Lock()
			defer mu.Unlock()
			ticks = slices.Compact(append(ticks, fmt.Sprintf("often-%d", schedule.Status.NextRun.UnixNano())))
		}
	}, client.InNamespace(usher.Namespace))

	s.awaitRuns(1)
	leader := usher.Replica()
	usher.Add(t)
	leader.Kill()
	runs := s.awaitRuns(len(s.awaitRuns(1)) + 3)
	testenv.Eventually(t, func() error {
		mu.Lock()
		defer mu.Unlock()
		if len(ticks) < len(runs) || !slices.Equal(ticks[:len(runs)], runs) {
			return fmt.Errorf("got the runs %v for the ticks %v", runs, ticks)
		}
		return nil
	})
}
