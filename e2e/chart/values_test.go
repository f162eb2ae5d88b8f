package chart

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
)

const everythingOn = `
monitoring: {serviceMonitor: {enabled: true}, alerts: {enabled: true}, dashboard: {enabled: true}}
networkPolicy: {enabled: true, apiServer: [{ipBlock: {cidr: 192.0.2.0/28}}]}
placement: {weight: {arm64: 100, amd64: 10}}
experiments: {storageClass: shared, dbManager: {enabled: true}}
spark: {drivers: {namespaces: [default]}, defaults: {timeToLiveSeconds: 86400}}
`

// A GitOps tool renders the chart again and again, with a Helm of its own, and compares.
func TestEveryRenderIsTheSame(t *testing.T) {
	t.Parallel()
	for _, certs := range []string{"{provider: cert-manager}", "{provider: self}", "{provider: secret, secretName: mine, caBundle: PEM}"} {
		values := everythingOn + "certs: " + certs
		first := helm3.render(t, values, "--set=crds.install=false")
		if diff := cmp.Diff(first, helm4.render(t, values, "--set=crds.install=false", "--is-upgrade")); diff != "" {
			t.Errorf("certs %s (-Helm 3 installing +Helm 4 upgrading):\n%s", certs, diff)
		}
		for _, hook := range webhooksOf(t, first) {
			if got, want := hook.ClientConfig.CABundle != nil, strings.Contains(certs, "caBundle"); got != want {
				t.Errorf("certs %s: %s has a caBundle: %t, want %t", certs, hook.Name, got, want)
			}
		}
	}
}

func TestChartPassesLint(t *testing.T) {
	t.Parallel()
	withEachHelm(t, func(t *testing.T, h helm) {
		if output, err := h.run(nil, "lint", "--strict", testenv.KubeVersion, chartDir, "--set=image.repository=registry.example/usher"); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
	})
}

func TestSchemaRefusesMistakes(t *testing.T) {
	t.Parallel()
	withEachHelm(t, func(t *testing.T, h helm) {
		_, err := h.withValues("template", `
replicaCount: 3
certs: {provider: letsencrypt, lifetime: 30d}
spark: {mdoe: audit, namespaces: [Team_A]}
placement: {pullSecrets: some, weight: {arm64: 101}}
monitoring: {alerts: {enable: true}}`)
		wantError(t, err, "replicaCount", "provider", "lifetime", "mdoe", "namespaces", "pullSecrets", "arm64", "enable")
	})
}

func TestImpossibleValuesNameTheFix(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		"certs: {provider: secret}":                               "certs.secretName is empty",
		"certs: {provider: secret, secretName: mine}":             "--set-file certs.caBundle",
		"networkPolicy: {enabled: true}":                          "networkPolicy.apiServer is empty",
		"{hostNetwork: true, port: 10250}":                        "the kubelet uses port 10250",
		"spark: {ingress: {gateway: edge/web, className: nginx}}": "set those on the Gateway",
		"experiments: {dbManager: {enabled: true, port: 8080}}":   "experiments.dbManager.port must be none of",
		"port: 8080": "must all be different",
	} {
		_, err := helm4.withValues("template", values, "--set=crds.install=false")
		wantError(t, err, want)
	}
}

func TestMissingCertManagerNamesTheFix(t *testing.T) {
	withEachHelm(t, func(t *testing.T, h helm) {
		wantError(t, h.upgrade(t, "crds: {install: false}"), "install cert-manager first", "--set certs.provider=self")
	})
}

func TestServerStaysAvailable(t *testing.T) {
	t.Parallel()
	m := render(t, everythingOn)
	deployment := only[appsv1.Deployment](t, m, "Deployment").Spec
	if *deployment.Replicas != 2 || deployment.Strategy.RollingUpdate.MaxUnavailable.IntValue() != 0 {
		t.Errorf("%d replicas, replaced by %v", *deployment.Replicas, deployment.Strategy)
	}
	spread := deployment.Template.Spec.TopologySpreadConstraints[0]
	if spread.TopologyKey != corev1.LabelHostname {
		t.Errorf("the replicas are spread over %s", spread.TopologyKey)
	}
	for name, selector := range map[string]map[string]string{
		"spread":        spread.LabelSelector.MatchLabels,
		"budget":        only[policyv1.PodDisruptionBudget](t, m, "PodDisruptionBudget").Spec.Selector.MatchLabels,
		"Service":       only[corev1.Service](t, m, "Service").Spec.Selector,
		"NetworkPolicy": only[networkingv1.NetworkPolicy](t, m, "NetworkPolicy").Spec.PodSelector.MatchLabels,
	} {
		for i, pod := range podTemplatesOf(t, m) {
			if selected := labels.SelectorFromSet(selector).Matches(labels.Set(pod.Labels)); selected != (i == 0) {
				t.Errorf("the %s selects a pod labelled %v: %t", name, pod.Labels, selected)
			}
		}
	}
}

func TestHostNetworkAndPort(t *testing.T) {
	t.Parallel()
	pod := podTemplatesOf(t, render(t, "{hostNetwork: true, port: 9555}"))[0].Spec
	server := pod.Containers[0]
	if !pod.HostNetwork || server.Ports[0].ContainerPort != 9555 || !slices.Contains(server.Args, "--port=9555") {
		t.Errorf("hostNetwork is %t, with ports %v and flags %q", pod.HostNetwork, server.Ports, server.Args)
	}
}

func TestOwnIssuerReplacesTheChartsCA(t *testing.T) {
	t.Parallel()
	m := render(t, "certs: {issuerRef: {name: corporate, kind: ClusterIssuer}}")
	type certificate struct {
		Spec struct {
			IssuerRef corev1.TypedLocalObjectReference `json:"issuerRef"`
		} `json:"spec"`
	}
	issuer := only[certificate](t, m, "Certificate").Spec.IssuerRef
	if issuer.Name != "corporate" || issuer.Kind != "ClusterIssuer" || len(all[struct{}](t, m, "Issuer")) > 0 {
		t.Errorf("the certificate comes from %v, or the chart still has an Issuer", issuer)
	}
}

func TestPodsMeetTheRestrictedProfile(t *testing.T) {
	t.Parallel()
	createNamespace(t, "restricted", map[string]string{"pod-security.kubernetes.io/enforce": "restricted"})
	create := func(spec corev1.PodSpec) error {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "restricted", Name: "usher"}, Spec: spec}
		return cluster.Client.Create(t.Context(), pod, client.DryRunAll)
	}
	for _, pod := range podTemplatesOf(t, render(t, "{certs: {clientCA: PEM}, spark: {defaults: {image: spark}}}")) {
		testenv.Must(t, create(pod.Spec))
		pod.Spec.SecurityContext = nil
		wantError(t, create(pod.Spec), "violates PodSecurity")
	}
}

// podTemplatesOf returns the server's, and then the hooks'.
func podTemplatesOf(t *testing.T, m manifest) []corev1.PodTemplateSpec {
	t.Helper()
	pods := []corev1.PodTemplateSpec{only[appsv1.Deployment](t, m, "Deployment").Spec.Template}
	for _, job := range all[batchv1.Job](t, m, "Job") {
		pods = append(pods, job.Spec.Template)
	}
	return pods
}
