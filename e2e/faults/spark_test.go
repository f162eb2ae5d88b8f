package faults_test

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const applicationsPerRound = 3

// sparkWork submits applications, and plays the kubelet: each round moves every driver on by one phase.
type sparkWork struct {
	*scenario
	image   string
	created int
	// drivers holds the first driver that was seen of each application.
	drivers map[string]types.UID
}

func newSparkWork(s *scenario) *sparkWork {
	image := s.registry.PushIndex("spark:4", "linux/amd64")
	testenv.Must(s, s.create(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "spark"}}))
	return &sparkWork{scenario: s, image: image, drivers: map[string]types.UID{}}
}

func (w *sparkWork) advance(int, *rand.Rand) error {
	for range applicationsPerRound {
		app := &spark.SparkApplication{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("app-%d", w.created)},
			Spec: spark.SparkApplicationSpec{
				Type: spark.PythonApplicationType, SparkVersion: "4.1.2", Image: &w.image, MainApplicationFile: new("local:///pi.py"),
			},
		}
		app.Spec.Driver.ServiceAccount = new("spark")
		if err := w.create(app); err != nil {
			return err
		}
		w.created++
	}
	return w.moveDrivers()
}

func (w *sparkWork) moveDrivers() error {
	var drivers corev1.PodList
	if err := w.kube.List(w.Context(), &drivers, client.MatchingLabels{spark.LabelSparkRole: spark.RoleDriver}); err != nil {
		return err
	}
	next := map[corev1.PodPhase]corev1.PodPhase{corev1.PodPending: corev1.PodRunning, corev1.PodRunning: corev1.PodSucceeded}
	for _, driver := range drivers.Items {
		app := driver.Labels[spark.LabelAppName]
		if first, seen := w.drivers[app]; seen && first != driver.UID {
			return fmt.Errorf("%s got a second driver", app)
		}
		w.drivers[app] = driver.UID
		if phase, moves := next[driver.Status.Phase]; moves && len(driver.Spec.SchedulingGates) == 0 {
			patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status": {"phase": %q}}`, phase))
			if err := w.kube.Status().Patch(w.Context(), &driver, patch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *sparkWork) settled() error {
	testenv.Must(w, w.moveDrivers())
	var (
		apps     spark.SparkApplicationList
		services corev1.ServiceList
	)
	testenv.Must(w, w.kube.List(w.Context(), &apps))
	if len(apps.Items) != w.created {
		return fmt.Errorf("there are %d applications of %d", len(apps.Items), w.created)
	}
	submissions := map[string]string{}
	for _, app := range apps.Items {
		if app.Status.AppState.State != spark.CompletedState || app.Status.ExecutionAttempts != 1 {
			return fmt.Errorf("%s has the status %+v", app.Name, app.Status)
		}
		submissions[app.Name] = app.Status.SubmissionID
	}
	testenv.Must(w, w.kube.List(w.Context(), &services, client.HasLabels{spark.LabelSubmissionID}))
	for _, service := range services.Items {
		if service.Labels[spark.LabelSubmissionID] != submissions[service.Labels[spark.LabelAppName]] {
			return fmt.Errorf("the Service %s is left from another submission", service.Name)
		}
	}
	return nil
}
