package doctor_test

import (
	"strings"
	"testing"

	registration "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/cli/doctor"
)

func deployment(name, image string, args ...string) *appsv1.Deployment {
	labels := map[string]string{"app": name}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: image, Args: args}}},
			},
		},
	}
}

func sparkOperator(args ...string) *appsv1.Deployment {
	return deployment("batch", "registry.invalid/kubeflow/spark-operator/controller:2.4.0", append([]string{"controller", "start"}, args...)...)
}

func katibController() *appsv1.Deployment {
	return deployment("tuning", "registry.invalid/kubeflow/katib/katib-controller:v0.19.0")
}

func katibWebhook() *registration.MutatingWebhookConfiguration {
	return &registration.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "katib.kubeflow.org"},
		Webhooks: []registration.MutatingWebhook{{
			Name:                    "defaulter.experiment.katib.kubeflow.org",
			ClientConfig:            registration.WebhookClientConfig{Service: &registration.ServiceReference{Namespace: "default", Name: "katib-controller"}},
			SideEffects:             new(registration.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
			Rules: []registration.RuleWithOperations{{
				Operations: []registration.OperationType{registration.Create},
				Rule:       registration.Rule{APIGroups: []string{"kubeflow.org"}, APIVersions: []string{"v1beta1"}, Resources: []string{"experiments"}},
			}},
		}},
	}
}

var noConflict = want{Check: "peers", Status: doctor.OK}

func before(args ...string) []string { return append(args, "--before-install") }

func TestBeforeInstalling(t *testing.T) {
	expect(t, nil, failure("server", "not installed", "--before-install"), noConflict)
	expect(t, before(), noConflict, warning("certificate", "cert-manager", "certs.provider=self"), warning("crds", "is not the chart's", "--take-ownership"))
	expect(t, before("--experiments=admission"), warning("peers", "Katib was not found", "experiments.mode=full"))

	create(t, katibController())
	expect(t, nil, failure("peers", "Katib (Deployment default/tuning)", "--replicas=0"))
	expect(t, before(), failure("peers", "Katib (Deployment default/tuning)", "experiments.mode=admission"))
	expect(t, before("--experiments=admission"), noConflict)
}

func TestUpstreamWebhooks(t *testing.T) {
	katib := katibWebhook()
	katib.Webhooks[0].NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: "default"}}
	create(t, katib)
	expect(t, before("--experiments=audit"), failure("peers", "Service default/katib-controller does not exist", "kubectl delete"))
	expect(t, before("--experiments-namespaces=elsewhere"), noConflict)
	expect(t, before("--experiments=off"), noConflict)

	meta := metav1.ObjectMeta{Namespace: "default", Name: "katib-controller", Labels: map[string]string{discoveryv1.LabelServiceName: "katib-controller"}}
	create(t, &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 443}}}})
	expect(t, before(), failure("peers", "has no ready endpoint", "kubectl delete"))

	// Nothing dials this address: with no installation there is no dry run.
	create(t, &discoveryv1.EndpointSlice{ObjectMeta: meta, AddressType: discoveryv1.AddressTypeIPv4, Endpoints: []discoveryv1.Endpoint{{Addresses: []string{"192.0.2.1"}}}})
	expect(t, before(), failure("peers", "both admit the same objects in default", "experiments.namespaces"))
	expect(t, before("--experiments=audit"), noConflict)
}

func TestBuiltInMirroring(t *testing.T) {
	create(t, &discoveryv1.EndpointSlice{AddressType: discoveryv1.AddressTypeIPv4, ObjectMeta: metav1.ObjectMeta{
		Namespace: "default", Name: "db-1", Labels: map[string]string{discoveryv1.LabelManagedBy: "endpointslicemirroring-controller.k8s.io"},
	}})
	expect(t, before(), noConflict)
	expect(t, before("--mirroring=all"), warning("peers", "default/db-1", "mirroring.mode=opt-in"))
}

func TestAuditAndAdmissionModesAreHealthy(t *testing.T) {
	create(t, katibController(), sparkOperator())
	install(t, "placement=audit", "spark=audit", "experiments=admission", "mirroring=off")
	expect(t, nil)
}

func TestUsage(t *testing.T) {
	for flag, words := range map[string]string{"--spark=audit": "--spark needs --before-install", "-o=yaml": "use text or json", "--experiments=on": "use one of"} {
		if stdout, stderr, exit := usher(t, flag); exit != 2 || stdout != "" || !strings.Contains(stderr, words) {
			t.Errorf("%s: exit %d: %s%s", flag, exit, stdout, stderr)
		}
	}
}
