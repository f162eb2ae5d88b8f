//go:build upgrade

package chart

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// buildFirstRelease returns the paths of its chart and its server.
func buildFirstRelease(t *testing.T) (chart, program string) {
	t.Helper()
	dir, program := builders.Must(testenv.Tool("first-release")), filepath.Join(t.TempDir(), "webhook")
	_, err := run(nil, "go", "-C", dir, "build", "-ldflags=-s -w", "-o", program, "./cmd/webhook")
	testenv.Must(t, err)
	return filepath.Join(dir, "deploy", "webhook"), program
}

func installFirstRelease(t *testing.T, h helm, chart string, flags ...string) {
	t.Helper()
	createNamespace(t, home, nil)
	// CRDs outlive a release, so another test may have left today's.
	deleteCRDs := func() {
		kubectl(t, "", "delete", "--ignore-not-found", "crd", "sparkapplications.sparkoperator.k8s.io", "scheduledsparkapplications.sparkoperator.k8s.io", connectCRD,
			"experiments.kubeflow.org", "trials.kubeflow.org", "suggestions.kubeflow.org")
	}
	deleteCRDs()
	t.Cleanup(deleteCRDs)
	t.Cleanup(func() { h.uninstall(t) })
	_, err := h.run(nil, append([]string{"install", "usher", chart, "--no-hooks", "--disable-openapi-validation", "--set=image.repository=registry.example/usher",
		"--set=certs.provider=self,placement.mode=off,experiments.mode=off,mirroring.mode=off,webhooks.timeoutSeconds=30"}, flags...)...)
	testenv.Must(t, err)
}

const connectCRD = "sparkconnects.sparkoperator.k8s.io"

func TestAnUpgradeFromTheFirstReleaseAddsSparkConnect(t *testing.T) {
	oldChart := filepath.Join(builders.Must(testenv.Tool("first-release")), "deploy", "webhook")
	operators := filepath.Join(builders.Must(testenv.Tool("spark-operator-source")), "config", "crd", "bases", "sparkoperator.k8s.io_sparkconnects.yaml")
	for name, c := range map[string]struct {
		helm helm
		// before and after are whether the operator's CRD is applied before the upgrade, or only once Usher runs without any.
		before, after bool
		wantOwner     string
	}{
		"with no CRD":             {helm: helm3, wantOwner: "usher"},
		"with the operator's CRD": {helm: helm4, before: true},
		"that leaves the CRD out": {helm: helm3, after: true},
	} {
		t.Run(name, func(t *testing.T) {
			installFirstRelease(t, c.helm, oldChart)
			if c.before {
				kubectl(t, "", "apply", "--server-side", "-f", operators)
			}
			// The second must not drop what the first has added.
			for range 2 {
				_, err := c.helm.run(nil, "upgrade", "usher", chartDir, "--reuse-values", "--no-hooks", "--disable-openapi-validation")
				testenv.Must(t, err)
			}
			if c.after {
				kubectl(t, "", "delete", "crd", connectCRD)
			}
			startServer(t)
			team := team{t, cluster.Namespace(t)}
			team.create(&spark.SparkApplication{ObjectMeta: team.named("pi"), Spec: pi()})
			team.drive("pi", corev1.PodSucceeded, spark.CompletedState)
			if c.after {
				kubectl(t, "", "apply", "--server-side", "-f", operators)
			}

			connect := &v1alpha1.SparkConnect{ObjectMeta: team.named("bi"), Spec: v1alpha1.SparkConnectSpec{SparkVersion: "4.1.2", Image: pi().Image}}
			team.create(connect)
			testenv.Eventually(t, func() error {
				if err := team.get("bi", connect); err != nil || connect.Status.Server.PodName != "" {
					return err
				}
				return fmt.Errorf("the status is %+v", connect.Status)
			})
			if owner := kubectl(t, "", "get", "crd", connectCRD, `--output=jsonpath={.metadata.annotations.meta\.helm\.sh/release-name}`); owner != c.wantOwner {
				t.Errorf("the CRD belongs to the release %q, want %q", owner, c.wantOwner)
			}
		})
	}
}

func TestTheFirstReleasesSparkObjectsCarryOnAfterAnUpgrade(t *testing.T) {
	oldChart, oldProgram := buildFirstRelease(t)
	installFirstRelease(t, helm3, oldChart)
	team := team{t, cluster.Namespace(t)}
	old := startProgram(t, oldProgram)

	team.create(&corev1.ServiceAccount{ObjectMeta: team.named("spark")})
	schedule := &spark.ScheduledSparkApplication{
		ObjectMeta: team.named("yearly"),
		Spec:       spark.ScheduledSparkApplicationSpec{Schedule: "@yearly", ConcurrencyPolicy: spark.ConcurrencyForbid, Template: pi()},
	}
	team.create(schedule)
	firstRun := team.tick(schedule, time.Hour)
	team.drive(firstRun, corev1.PodRunning, spark.RunningState)
	for name, step := range map[string]struct {
		phase corev1.PodPhase
		state spark.ApplicationStateType
	}{
		"submitted": {corev1.PodPending, spark.SubmittedState}, "running": {corev1.PodRunning, spark.RunningState},
		"completed": {corev1.PodSucceeded, spark.CompletedState}, "failed": {corev1.PodFailed, spark.FailedState},
	} {
		team.create(&spark.SparkApplication{ObjectMeta: team.named(name), Spec: pi()})
		team.drive(name, step.phase, step.state)
	}
	before := team.runs()

	_, err := helm3.run(nil, "upgrade", "usher", chartDir, "--reuse-values", "--no-hooks", "--disable-openapi-validation")
	testenv.Must(t, err)
	testenv.Must(t, old.Stop())
	replica := startServer(t)

	for _, name := range []string{"submitted", "running", firstRun} {
		team.drive(name, corev1.PodSucceeded, spark.CompletedState)
	}
	team.awaitSchedule(schedule, func() bool { return slices.Equal(schedule.Status.PastSuccessfulRunNames, []string{firstRun}) })
	replica.AwaitMetric(t, 0, "workqueue_depth")
	if diff := cmp.Diff(before, team.runs()); diff != "" {
		t.Errorf("the runs have changed (-before +after):\n%s", diff)
	}
	selected := kubectl(t, "", "get", "sparkapp", "--namespace", team.namespace, "--field-selector=status.applicationState.state!=COMPLETED", "--output=name")
	if want := "sparkapplication.sparkoperator.k8s.io/failed\n"; selected != want {
		t.Errorf("selecting by state gives %q, want %q", selected, want)
	}
	team.drive(team.tick(schedule, time.Minute), corev1.PodRunning, spark.RunningState)
	if runs := team.runs(); len(runs) != len(before)+1 {
		t.Errorf("after the next tick there are %q, want one more than before", slices.Sorted(maps.Keys(runs)))
	}
	testenv.Contains(t, kubectl(t, "", "explain", "sparkapp.spec.activeDeadlineSeconds"), "DESCRIPTION:\n    activeDeadlineSeconds ")
}

func pi() spark.SparkApplicationSpec {
	spec := spark.SparkApplicationSpec{
		Type: spark.PythonApplicationType, SparkVersion: "4.1.2", Image: new("registry.example/spark:4.1.2"), MainApplicationFile: new("local:///pi.py"),
	}
	spec.Driver.ServiceAccount = new("spark")
	return spec
}

// team is a namespace with Spark applications, whose kubelet the test plays.
type team struct {
	t         *testing.T
	namespace string
}

func (m team) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: m.namespace, Name: name}
}

func (m team) get(name string, object client.Object) error {
	return cluster.Client.Get(m.t.Context(), client.ObjectKey{Namespace: m.namespace, Name: name}, object)
}

// create tries until the API server can call the webhooks.
func (m team) create(object client.Object) {
	m.t.Helper()
	testenv.Eventually(m.t, func() error { return cluster.Client.Create(m.t.Context(), object) })
}

// drive puts an application's driver in the phase, and waits for the state.
func (m team) drive(name string, phase corev1.PodPhase, want spark.ApplicationStateType) {
	m.t.Helper()
	var driver corev1.Pod
	var app spark.SparkApplication
	testenv.Eventually(m.t, func() error {
		if err := m.get(name+"-driver", &driver); err != nil {
			return errors.Join(err, m.get(name, &app), fmt.Errorf("%s has %+v", name, app.Status))
		}
		return nil
	})
	before := driver.DeepCopy()
	state := map[corev1.PodPhase]corev1.ContainerState{
		corev1.PodRunning:   {Running: &corev1.ContainerStateRunning{}},
		corev1.PodSucceeded: {Terminated: &corev1.ContainerStateTerminated{}},
		corev1.PodFailed:    {Terminated: &corev1.ContainerStateTerminated{ExitCode: 1}},
	}[phase]
	driver.Status.Phase, driver.Status.ContainerStatuses = phase, []corev1.ContainerStatus{{Name: spark.DriverContainerName, State: state}}
	testenv.Must(m.t, cluster.Client.Status().Patch(m.t.Context(), &driver, client.MergeFrom(before)))
	testenv.Eventually(m.t, func() error {
		if err := m.get(name, &app); err != nil || app.Status.AppState.State == want {
			return err
		}
		return fmt.Errorf("%s has %+v, want %s", name, app.Status.AppState, want)
	})
}

func (m team) awaitSchedule(schedule *spark.ScheduledSparkApplication, done func() bool) {
	m.t.Helper()
	testenv.Eventually(m.t, func() error {
		if err := m.get(schedule.Name, schedule); err != nil || done() {
			return err
		}
		return fmt.Errorf("the schedule has %+v", schedule.Status)
	})
}

// tick makes a schedule due, and returns the name of the run that it starts.
func (m team) tick(schedule *spark.ScheduledSparkApplication, ago time.Duration) string {
	m.t.Helper()
	m.awaitSchedule(schedule, func() bool { return !schedule.Status.NextRun.IsZero() })
	last := schedule.Status.LastRunName
	due := fmt.Appendf(nil, `{"status": {"nextRun": %q}}`, time.Now().Add(-ago).UTC().Format(time.RFC3339))
	testenv.Must(m.t, cluster.Client.Status().Patch(m.t.Context(), schedule, client.RawPatch(types.MergePatchType, due)))
	// A controller need not notice a change of the status alone.
	nudge := fmt.Appendf(nil, `{"spec": {"failedRunHistoryLimit": %d}}`, schedule.Generation+1)
	testenv.Eventually(m.t, func() error {
		return cluster.Client.Patch(m.t.Context(), schedule, client.RawPatch(types.MergePatchType, nudge))
	})
	m.awaitSchedule(schedule, func() bool { return schedule.Status.LastRunName != last })
	return schedule.Status.LastRunName
}

// runs returns, for each application, all that a rerun would change.
func (m team) runs() map[string]string {
	m.t.Helper()
	var apps spark.SparkApplicationList
	testenv.Must(m.t, cluster.Client.List(m.t.Context(), &apps, client.InNamespace(m.namespace)))
	runs := map[string]string{}
	for _, app := range apps.Items {
		var driver corev1.Pod
		testenv.Must(m.t, m.get(app.Status.DriverInfo.PodName, &driver))
		runs[app.Name] = fmt.Sprintf("generation %d, submission %s, attempt %d, driver %s", app.Generation, app.Status.SubmissionID, app.Status.ExecutionAttempts, driver.UID)
	}
	return runs
}
