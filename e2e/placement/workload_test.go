package placement_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/usher/usher/internal/testing/testenv"
)

func (s *fixture) deployment(images ...string) *appsv1.Deployment {
	labels := map[string]string{"app": "web"}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, GenerateName: "web-"},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: s.pod(images...).Spec},
		},
	}
}

func (s *fixture) createOwned(owner, object client.Object) {
	s.t.Helper()
	testenv.Must(s.t, controllerutil.SetControllerReference(owner, object, s.client.Scheme()))
	testenv.Must(s.t, s.client.Create(s.t.Context(), object))
}

func TestConflictIsReportedOnceOnEachPodAndOnItsWorkload(t *testing.T) {
	t.Parallel()
	s := newFixture(t, longBudget)
	deployment := s.deployment(s.amd64, s.arm64)
	testenv.Must(t, s.client.Create(t.Context(), deployment))
	s.expectWarning("its pods will not be placed, because no architecture suits every image")
	replicaSet := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "web"},
		Spec:       appsv1.ReplicaSetSpec{Selector: deployment.Spec.Selector, Template: deployment.Spec.Template},
	}
	s.createOwned(deployment, replicaSet)
	s.expectWarning("")

	var pods []*corev1.Pod
	for round := range 2 {
		if round > 0 {
			// A new leader remembers nothing.
			testenv.Must(t, s.Replica().Stop())
			s.Add(t)
		}
		for range 5 {
			pods = append(pods, s.pod(s.amd64, s.arm64))
			s.createOwned(replicaSet, pods[len(pods)-1])
		}
		for _, pod := range pods {
			awaitEvent(t, pod, "PlacementConflict", s.arm64)
		}
		awaitEvent(t, deployment, "PlacementConflict", s.arm64)
	}
}

func TestWorkloadWithoutAConflictGetsNoWarning(t *testing.T) {
	t.Parallel()
	s := newFixture(t, longBudget)
	testenv.Must(t, s.client.Create(t.Context(), s.deployment(s.amd64, s.registry.Host()+"/private:1")))
	s.expectWarning("")
}

func TestAuditWarnsTheAuthorOfAWorkload(t *testing.T) {
	t.Parallel()
	s := newFixture(t, longBudget, "--placement=audit")
	deployment := s.deployment(s.both, s.amd64)
	testenv.Must(t, s.client.Create(t.Context(), deployment))
	s.expectWarning("audit: would place the pod on amd64")

	deployment.Spec.Replicas = new(int32(3))
	testenv.Must(t, s.client.Update(t.Context(), deployment))
	s.expectWarning("")
	deployment.Spec.Template.Spec.Containers[1].Image = s.arm64
	testenv.Must(t, s.client.Update(t.Context(), deployment))
	s.expectWarning("audit: would place the pod on arm64")

	cronJob := &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "nightly"}, Spec: batchv1.CronJobSpec{Schedule: "@daily"}}
	template := &cronJob.Spec.JobTemplate.Spec.Template
	template.Spec = s.pod(s.registry.Host() + "/private:1").Spec
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	testenv.Must(t, s.client.Create(t.Context(), cronJob))
	s.expectWarning("ServiceAccount's pull Secrets")

	testenv.Must(t, s.Replica().Stop())
	testenv.Must(t, s.client.Create(t.Context(), s.deployment(s.amd64)))
}
