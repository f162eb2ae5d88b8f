package sparkapp

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

func TestAQueuedApplicationShowsWhatItsPodsHold(t *testing.T) {
	// A pod is absent, alive (new or old), done, or stopping until the end of its grace period, which is soon or past.
	pod := func(state string, owner metav1.Object) *corev1.Pod {
		p := podWith("pod", corev1.PodStatus{Phase: corev1.PodRunning})
		p.UID, p.OwnerReferences = "pod", []metav1.OwnerReference{{UID: owner.GetUID(), Controller: new(true)}}
		switch state {
		case "":
			return nil
		case "new":
			p.CreationTimestamp = metav1.NewTime(noon.Add(-time.Second))
		case "old":
			p.CreationTimestamp = metav1.NewTime(noon.Add(-time.Hour))
		case "done":
			p.Status.Phase = corev1.PodSucceeded
		case "stopping":
			p.DeletionTimestamp = new(metav1.NewTime(noon.Add(20 * time.Second)))
		case "lost":
			p.DeletionTimestamp = new(metav1.NewTime(noon.Add(-2 * time.Minute)))
		}
		return p
	}
	for name, c := range map[string]struct {
		spec, status, driver, executor string
		state, want                    v1beta2.ApplicationStateType
		action                         action
		deleted                        int
	}{
		"an eviction deletes the driver first":       {spec: `suspend: true`, state: "RUNNING", driver: "alive", executor: "alive", want: "RUNNING", action: vacate, deleted: 1},
		"no executor while it could be replaced":     {spec: `suspend: true`, state: "RUNNING", driver: "stopping", executor: "alive", want: "RUNNING", action: vacate},
		"but that of a driver on a lost node":        {spec: `suspend: true`, state: "RUNNING", driver: "lost", executor: "alive", want: "RUNNING", action: vacate, deleted: 1},
		"and waits for the last":                     {spec: `suspend: true`, state: "RUNNING", executor: "stopping", want: "RUNNING", action: vacate},
		"and for one that came as the driver went":   {spec: `suspend: true`, state: "RUNNING", executor: "new", want: "RUNNING", action: vacate},
		"but not for a pod that only has the labels": {spec: `suspend: true`, state: "RUNNING", executor: "old", want: "SUSPENDING"},
		"nor for one on a lost node":                 {spec: `suspend: true`, state: "RUNNING", driver: "lost", want: "SUSPENDING"},
		"and a driver that is gone is no fault":      {spec: `suspend: true`, state: "RUNNING", want: "SUSPENDING"},
		"a result outranks an eviction":              {spec: `suspend: true`, state: "RUNNING", driver: "done", want: "SUCCEEDING"},
		"a deadline waits for the pods too": {
			spec: `activeDeadlineSeconds: 1`, status: `startTime: "2026-03-01T11:00:00Z"`, state: "RUNNING", driver: "stopping", want: "RUNNING", action: vacate,
		},
		"the end waits for the executors": {status: `terminationTime: "2026-03-01T11:59:59Z"`, state: "SUCCEEDING", driver: "done", executor: "alive", want: "SUCCEEDING"},
		"and then stops them":             {status: `terminationTime: "2026-03-01T11:59:45Z"`, state: "SUCCEEDING", driver: "done", executor: "alive", want: "SUCCEEDING", action: halt},
		"for a while":                     {status: `terminationTime: "2026-03-01T11:58:00Z"`, state: "SUCCEEDING", driver: "done", executor: "alive", want: "COMPLETED", action: release},
		"no retry follows a state that Kueue took for the end": {spec: `restartPolicy: {type: Always}`, state: "SUBMISSION_FAILED", want: "FAILED", action: release},
		"a killed one lets its quota go":                       {state: "KILLED", want: "FAILED"},
	} {
		t.Run(name, func(t *testing.T) {
			in := input{now: noon, specHash: "v1:new", app: &v1beta2.SparkApplication{
				ObjectMeta: metav1.ObjectMeta{UID: "app", Generation: 2, Labels: map[string]string{v1beta2.LabelQueueName: "team"}},
				Spec:       *parse[v1beta2.SparkApplicationSpec](t, "{"+c.spec+"}"),
				Status:     *parse[v1beta2.SparkApplicationStatus](t, "{"+c.status+"}"),
			}}
			in.app.Status.AppState.State, in.app.Status.SubmissionID, in.app.Status.SpecHash = c.state, "id", "v1:before Kueue's patch"
			in.driver = pod(c.driver, in.app)
			if executor := pod(c.executor, &metav1.ObjectMeta{UID: "pod"}); executor != nil {
				in.executors = []*corev1.Pod{executor}
			}
			p := decide(in)
			if p.summarize(""); p.status.AppState.State != c.want || p.action != c.action {
				t.Errorf("got %+v and action %d, want %s and %d", p.status.AppState, p.action, c.want, c.action)
			}
			if deleted := len(in.toVacate()); p.action == vacate && deleted != c.deleted {
				t.Errorf("%d pods are deleted, want %d", deleted, c.deleted)
			}
		})
	}
}
