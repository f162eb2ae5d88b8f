package placement_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

func TestInlineDecisions(t *testing.T) {
	t.Parallel()
	s := newFixture(t, longBudget, "--weight=arm64=100", "--tolerate-arm", "--image-override=*/data:*=ignore")

	pod := s.create(s.pod(s.both, s.registry.Host()+"/data:1"))
	expectPlace(t, pod, archfilter.Placed, anywhere)
	s.expectWarning("")
	preferred := pod.Spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	if len(preferred) != 1 || preferred[0].Weight != 100 || pod.Spec.Tolerations[len(pod.Spec.Tolerations)-1].Value != "arm64" {
		t.Errorf("the pod prefers %v and tolerates %v", preferred, pod.Spec.Tolerations)
	}

	// A copy with another container is what a reinvocation sees.
	pod.ObjectMeta = metav1.ObjectMeta{Namespace: pod.Namespace, GenerateName: "copy-", Annotations: pod.Annotations}
	pod.Spec.InitContainers = []corev1.Container{{Name: "init", Image: s.amd64}}
	expectPlace(t, s.create(pod), archfilter.Placed, "amd64")
	if record := archfilter.RecordOf(pod); record.NarrowedBy[0] != s.amd64 || pod.Spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution != nil {
		t.Errorf("the record is %v and the affinity %v", record, pod.Spec.Affinity)
	}

	expectPlace(t, s.create(s.pod(s.arm64, s.registry.Host()+"/typo:1")), archfilter.Placed, "arm64")
	s.expectWarning(`typo:1" is unknown (not found)`)
	expectPlace(t, s.create(s.pod(s.arm64, s.amd64)), archfilter.Conflict, anywhere)
	s.expectWarning(fmt.Sprintf("%q has arm64; %q has amd64", s.arm64, s.amd64))

	pod = s.pod(s.amd64)
	pod.Spec.NodeSelector = map[string]string{corev1.LabelArchStable: "arm64"}
	expectPlace(t, s.create(pod), archfilter.Conflict, "arm64")
	s.expectWarning(s.amd64)

	awaitMetric(t, s.Replica(), 3, "usher_placement_reviews_total", "outcome=placed")
	awaitMetric(t, s.Replica(), 5, "usher_placement_duration_seconds")
	awaitMetric(t, s.Replica(), 3, "usher_image_cache_requests_total", "result=hit")
	awaitMetric(t, s.Replica(), 1, "usher_registry_requests_total", "code=404")
}

func TestPodsThatAreLeftAlone(t *testing.T) {
	t.Parallel()
	s := newFixture(t, longBudget)
	bound, optedOut, daemon := s.pod(s.amd64), s.pod(s.amd64), s.pod(s.amd64)
	bound.Spec.NodeName = "one"
	optedOut.Labels = map[string]string{archfilter.OptOutLabel: archfilter.OptOutValue}
	daemon.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "DaemonSet", Name: "agent", UID: "1"}}
	for _, pod := range []*corev1.Pod{bound, optedOut, daemon} {
		expectPlace(t, s.create(pod), "", anywhere)
	}
	if requests := s.registry.Requests(); requests.Total > 0 {
		t.Errorf("the registry was asked: %+v", requests)
	}

	for _, step := range []struct{ label, want string }{{archfilter.OptOutValue, anywhere}, {"on", "amd64"}} {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace, Labels: map[string]string{archfilter.OptOutLabel: step.label}}}
		testenv.Must(t, cluster.Client.Update(t.Context(), namespace))
		s.awaitDryRun(s.amd64, step.want, fitting)
	}
}

func TestAuditChangesNothing(t *testing.T) {
	t.Parallel()
	s := newFixture(t, longBudget, "--placement=audit")
	expectPlace(t, s.create(s.pod(s.both, s.amd64)), "", anywhere)
	s.expectWarning("audit: would place the pod on amd64")
	awaitMetric(t, s.Replica(), 1, "usher_placement_reviews_total", "outcome=audit_placed")
}

func TestEachNamespaceGetsTheResultOfItsOwnSecret(t *testing.T) {
	t.Parallel()
	right, wrong, closed := cluster.Namespace(t), cluster.Namespace(t), cluster.Namespace(t)
	s := newFixtureIn(t, testregistry.Options{Users: map[string]string{"ci": "hunter2"}, Bearer: true},
		[]string{right, wrong, closed}, longBudget, "--pull-secret-namespaces="+right+","+wrong, "--global-pull-secret=pull")
	storeSecret := func(namespace, password string) {
		testenv.Must(t, cluster.Client.Create(t.Context(), &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "pull"},
			Type:       corev1.SecretTypeDockerConfigJson,
			StringData: map[string]string{corev1.DockerConfigJsonKey: fmt.Sprintf(`{"auths":{%q:{"username":"ci","password":%q}}}`, s.registry.Host(), password)},
		}))
	}
	create := func(namespace string) *corev1.Pod {
		pod := podIn(namespace, s.arm64)
		pod.Spec.ImagePullSecrets = []corev1.LocalObjectReference{{Name: "pull"}}
		return s.create(pod)
	}
	storeSecret(right, "hunter2")
	storeSecret(wrong, "hunter3")
	storeSecret(closed, "hunter2")
	for range 2 {
		for _, namespace := range []string{wrong, closed} {
			expectPlace(t, create(namespace), archfilter.Unknown, anywhere)
			s.expectWarning("(unauthorized)")
		}
		expectPlace(t, create(right), archfilter.Placed, "arm64")
		s.expectWarning("")
	}

	storeSecret(s.OwnNamespace, "hunter2")
	testenv.Must(t, s.Replica().Stop())
	s.Add(t)
	expectPlace(t, s.create(podIn(closed, s.arm64)), archfilter.Placed, "arm64")
}
