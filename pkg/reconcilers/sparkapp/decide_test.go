package sparkapp

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// noon is the time of every decision.
var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), value); err != nil {
		t.Fatal(err)
	}
	return value
}

// podWith is a pod as the cache holds it. Its Spark container is named "spark".
func podWith(name string, status corev1.PodStatus) *corev1.Pod {
	return sparkpod.Trim(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.NewTime(noon.Add(-time.Hour))},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "spark"}, {Name: "proxy"}}},
		Status:     status,
	})
}

func TestDecide(t *testing.T) {
	const (
		onFailure = `restartPolicy: {type: OnFailure, onFailureRetries: 3, onSubmissionFailureRetries: 3, onFailureRetryInterval: 20, onSubmissionFailureRetryInterval: 7}`
		pulling   = `containerStatuses: [{name: spark, state: {waiting: {reason: ErrImagePull}}}]`
		justNow   = `"2026-03-01T11:59:55Z"`
		longAgo   = `"2026-03-01T11:00:00Z"`
	)
	for name, c := range map[string]struct {
		spec, state, status, driver string
		want                        v1beta2.ApplicationStateType
		action                      action
		wait                        time.Duration
		message                     string
		failures                    int32
	}{
		"a driver may be missing at first": {state: "SUBMITTED", status: `lastSubmissionAttemptTime: ` + justNow, want: "SUBMITTED", wait: 5 * time.Second},
		"but not for long":                 {state: "SUBMITTED", status: `lastSubmissionAttemptTime: ` + longAgo, want: "FAILED", action: release, message: "not found", failures: 1},
		"queueing has no timeout": {
			state: "SUBMITTED", driver: `conditions: [{type: PodScheduled, status: "False", message: queue is full}]`, want: "SUBMITTED", message: "queue is full",
		},
		"nor has an init container at work": {
			state: "SUBMITTED", driver: `startTime: ` + longAgo + `, initContainerStatuses: [{name: fetch, state: {running: {}}}]`, want: "SUBMITTED",
		},
		"a bad image is waited for": {
			state: "SUBMITTED", driver: `startTime: ` + justNow + `, ` + pulling, want: "SUBMITTED", wait: 55 * time.Second, message: "ErrImagePull",
		},
		"and retried after the timeout": {
			spec: onFailure, state: "SUBMITTED", driver: `startTime: ` + longAgo + `, ` + pulling, want: "FAILING", message: "did not start within 1m0s", failures: 1,
		},
		"a driver that was given up on is deleted": {state: "FAILED", status: `driverInfo: {podState: Pending}`, driver: `phase: Running`, want: "FAILED", action: stop},
		"a stuck sidecar does not hide a running driver": {
			state: "SUBMITTED", driver: `phase: Pending, startTime: ` + longAgo + `, containerStatuses: [{name: spark, state: {running: {}}}]`, want: "RUNNING",
		},
		"a failed sidecar does not fail the run": {
			state: "RUNNING", status: `consecutiveFailures: 3`, want: "SUCCEEDING",
			driver: `phase: Failed, containerStatuses: [{name: proxy, state: {terminated: {exitCode: 1}}}, {name: spark, state: {terminated: {exitCode: 0}}}]`,
		},
		"a failed init container is named": {
			state: "SUBMITTED", driver: `phase: Failed, initContainerStatuses: [{name: fetch, state: {terminated: {exitCode: 2}}}]`,
			want: "FAILED", action: release, message: "init container fetch failed with ExitCode: 2", failures: 1,
		},
		"a long run resets the back-off": {
			state: "RUNNING", status: `consecutiveFailures: 9`, driver: `phase: Failed, reason: Evicted`, want: "FAILING", message: "Evicted", failures: 1,
		},
		"a stale cache does not undo a start":  {state: "RUNNING", driver: `phase: Pending`, want: "RUNNING"},
		"a result outranks a late suspension":  {spec: `suspend: true`, state: "RUNNING", driver: `phase: Succeeded`, want: "SUCCEEDING"},
		"a suspension outranks a retry":        {spec: `suspend: true, ` + onFailure, state: "FAILING", want: "SUSPENDING"},
		"the back-off counts from the failure": {spec: onFailure, state: "FAILING", status: `consecutiveFailures: 2, terminationTime: ` + justNow, want: "FAILING", wait: 35 * time.Second, failures: 2},
		"the last retry is made":               {spec: onFailure, state: "FAILING", status: `executionAttempts: 3`, want: "PENDING_RERUN"},
		"and no more":                          {spec: onFailure, state: "FAILING", status: `executionAttempts: 4`, want: "FAILED", action: release},
		"OnFailure with no count":              {spec: `restartPolicy: {type: OnFailure}`, state: "FAILING", want: "FAILED", action: release},
		"submissions back off too": {
			spec: onFailure, state: "SUBMISSION_FAILED", status: `submissionAttempts: 3, lastSubmissionAttemptTime: ` + justNow, want: "SUBMISSION_FAILED", wait: 16 * time.Second,
		},
		"and run out":                   {spec: onFailure, state: "SUBMISSION_FAILED", status: `submissionAttempts: 4`, want: "FAILED", action: release},
		"a resumed run has its retries": {spec: onFailure, state: "FAILING", status: `executionAttempts: 4, suspendedAttempts: 1`, want: "PENDING_RERUN"},
		"a deadline is waited for":      {spec: `activeDeadlineSeconds: 60`, state: "RUNNING", status: `startTime: ` + justNow, driver: `phase: Running`, want: "RUNNING", wait: 55 * time.Second},
		"and stops a driver that an earlier release started": {
			spec: `activeDeadlineSeconds: 60`, state: "RUNNING", status: `lastSubmissionAttemptTime: ` + longAgo, driver: `phase: Running`,
			want: "FAILED", action: stop, message: "activeDeadlineSeconds after 1m0s",
		},
		"a deadline outranks the loss of the driver that it deleted": {
			spec: `activeDeadlineSeconds: 60`, state: "RUNNING", status: `startTime: ` + longAgo, want: "FAILED", action: stop, message: "activeDeadlineSeconds after 1m0s",
		},
		"a deadline outranks a retry, and keeps the log": {
			spec: `activeDeadlineSeconds: 60, ` + onFailure, state: "FAILING", status: `applicationState: {errorMessage: boom}, startTime: ` + longAgo,
			want: "FAILED", action: release, message: "after 1m0s: boom",
		},
		"a result outranks a deadline": {spec: `activeDeadlineSeconds: 60`, state: "RUNNING", status: `startTime: ` + longAgo, driver: `phase: Succeeded`, want: "SUCCEEDING"},
		"a default deadline applies":   {state: "PENDING_RERUN", status: `defaults: {activeDeadlineSeconds: 60}, startTime: ` + longAgo, want: "FAILED", action: stop},
		"unless the spec has one": {
			spec: `activeDeadlineSeconds: 7200`, state: "PENDING_RERUN", status: `defaults: {activeDeadlineSeconds: 60}, startTime: ` + longAgo,
			want: "PENDING_RERUN", action: submit, wait: time.Hour,
		},
		"a default time to live": {state: "COMPLETED", status: `defaults: {timeToLiveSeconds: 60}, terminationTime: ` + longAgo, want: "COMPLETED", action: expire},
		"time to live":           {spec: `timeToLiveSeconds: 60`, state: "KILLED", status: `terminationTime: ` + justNow, want: "KILLED", wait: 55 * time.Second},
		"expiry":                 {spec: `timeToLiveSeconds: 0`, state: "FAILED", want: "FAILED", action: expire},
		"a time past counting":   {spec: `timeToLiveSeconds: 9223372036854775807`, state: "COMPLETED", want: "COMPLETED", wait: maxSeconds * time.Second},
		"an edit outranks expiry": {
			spec: `timeToLiveSeconds: 0`, state: "COMPLETED", status: `specHash: "v1:old", observedGeneration: 1`, want: "INVALIDATING",
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := input{now: noon, startTimeout: time.Minute, specHash: "v1:new", app: &v1beta2.SparkApplication{
				ObjectMeta: metav1.ObjectMeta{Generation: 2},
				Spec:       *parse[v1beta2.SparkApplicationSpec](t, "{"+c.spec+"}"),
				Status:     *parse[v1beta2.SparkApplicationStatus](t, "{"+c.status+"}"),
			}}
			in.app.Status.AppState.State, in.app.Status.SubmissionID = v1beta2.ApplicationStateType(c.state), "id"
			if c.driver != "" {
				in.driver = podWith("driver", *parse[corev1.PodStatus](t, "{"+c.driver+"}"))
			}
			p := decide(in)
			state := p.status.AppState
			if state.State != c.want || p.action != c.action || p.wait != c.wait || p.status.ConsecutiveFailures != c.failures || !strings.Contains(state.ErrorMessage, c.message) {
				t.Errorf("got %+v, action %d, wait %s and %d failures; want %+v", state, p.action, p.wait, p.status.ConsecutiveFailures, c)
			}
		})
	}
}

func TestBackOffIsCapped(t *testing.T) {
	for _, c := range []struct {
		interval int64
		failures int32
		want     time.Duration
	}{{5, 0, 5 * time.Second}, {5, 3, 15 * time.Second}, {299, math.MaxInt32, 5 * time.Minute}, {3600, 4, time.Hour}, {-1, 1, time.Second}} {
		if got := backOff(&c.interval, c.failures); got != c.want {
			t.Errorf("after %d failures at an interval of %d: got %s, want %s", c.failures, c.interval, got, c.want)
		}
	}
}

// If this fails, stored specs hash differently than they did: raise hashVersion.
func TestTheHashOfAStoredSpecIsStable(t *testing.T) {
	hash, err := hashSpec(*parse[v1beta2.SparkApplicationSpec](t, `{sparkVersion: 4.1.2, suspend: true, timeToLiveSeconds: 5, activeDeadlineSeconds: 9,
		volumes: [{name: scratch, emptyDir: {}}], restartPolicy: {type: Never}, dynamicAllocation: {}, monitoring: {prometheus: {}}, sparkUIOptions: {},
		driver: {sidecars: [{name: proxy}], securityContext: {}, template: {spec: {priority: 1}}}, executor: {affinity: {}, env: [{name: A}]}}`))
	if want := "v1:bacdd79560483d13b4961ae5c709e5d9"; hash != want || err != nil {
		t.Errorf("got %s and %v, want %s", hash, err, want)
	}
}

func TestOnlyATerminalErrorFailsASubmission(t *testing.T) {
	pods := corev1.Resource("pods")
	forbidden := func(why string) error { return apierrors.NewForbidden(pods, "driver", errors.New(why)) }
	for err, want := range map[error]bool{
		forbidden("exceeded quota: team"):                        false,
		forbidden("failed quota: team: must specify limits.cpu"): true,
		forbidden(`violates PodSecurity "restricted"`):           true,
		apierrors.NewBadRequest("denied by policy"):              true,
		forbidden("status unknown for quota: team"):              false,
		forbidden("because cannot find RESTMapping for Kind X"):  false,
		forbidden("not yet ready to handle request"):             false,
		apierrors.NewInternalError(errors.New("webhook failed")): false,
		apierrors.NewUnauthorized("token expired"):               false,
		apierrors.NewConflict(pods, "driver", errors.New("")):    false,
		errors.New("connection refused"):                         false,
	} {
		if _, refused := errors.AsType[terminalError](classify(fmt.Errorf("creating: %w", err))); refused != want {
			t.Errorf("%v: got terminalError %t, want %t", err, refused, want)
		}
	}
}

func TestTheLastTenAttemptsAreKept(t *testing.T) {
	p := &plan{}
	for i := range 12 {
		p.noteAttempt(v1beta2.Attempt{Reason: fmt.Sprint(i)})
	}
	if all := p.status.Attempts; len(all) != 10 || all[0].Reason != "2" || all[9].Reason != "11" {
		t.Errorf("got %+v", all)
	}
}
