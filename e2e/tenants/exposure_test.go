package tenants_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
)

const exposed = `{"spec": {
	"sparkUIOptions": {"serviceType": "LoadBalancer", "serviceAnnotations": {"dns.example/name": "bank"},
		"ingressAnnotations": {"proxy.example/login": "", "proxy.example/snippet": "mine"},
		"ingressTLS": [{"hosts": ["bank.example"], "secretName": "mine"}]},
	"driverIngressOptions": [{"servicePort": 4040, "serviceType": "NodePort", "ingressURLFormat": "side.example"}]}}`

var withLogin = []string{
	"--spark=full", "--spark-driver-ingress", "--spark-ingress-url-format={{$appName}}.example",
	"--spark-ingress-annotation=proxy.example/login=required", "--spark-ingress-tls-secret=ours",
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func TestAnApplicationGetsNoExposureThatIsNotAllowed(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	old := create(t, example(t, "spark-pi.yaml", namespace, "old", exposed))
	cluster.UsherIn(t, []string{namespace}, withLogin...)

	testenv.Contains(t, cluster.Client.Create(t.Context(), example(t, "spark-pi.yaml", namespace, "new", exposed)),
		"spec.sparkUIOptions.serviceType", "spec.driverIngressOptions[0].serviceType", "spark.allow.serviceTypes",
		"ingressAnnotations[proxy.example/snippet]", "spark.allow.ingressAnnotations")

	await(t, old, "status.applicationState.state", "SUBMITTED")
	var services corev1.ServiceList
	testenv.Must(t, cluster.Client.List(t.Context(), &services, client.InNamespace(namespace)))
	for _, service := range services.Items {
		testenv.Contains(t, service.Spec.Type, "ClusterIP")
	}
	testenv.Contains(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "old-ui-ingress"}, &networkingv1.Ingress{}), "not found")
	if !t.Failed() {
		awaitWarning(t, old, "is not exposed as it asks")
	}
}

func TestTheOperatorsLoginAndTLSWinOverWhatIsAllowed(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, append([]string{
		"--spark-allow-service-types=NodePort,LoadBalancer", "--spark-allow-ingress-annotations=proxy.example/*", "--spark-allow-service-annotations=dns.example/name",
	}, withLogin...)...)
	author, warnings := cluster.WarnedClient(cluster.Config)
	testenv.Must(t, author.Create(t.Context(), example(t, "spark-pi.yaml", usher.Namespace, "open", exposed)))
	testenv.Contains(t, warnings.Take(), "ingressAnnotations[proxy.example/login]: has no effect", "ingressTLS: has no effect")

	for name, host := range map[string]string{"open-ui-ingress": "open.example", "open-ing-4040": "side.example"} {
		ingress := await(t, &networkingv1.Ingress{ObjectMeta: named(usher.Namespace, name)}, "metadata.annotations", `"proxy.example/login":"required"`)
		testenv.Contains(t, ingress.Get("spec.tls"), `[{"hosts":["`+host+`"],"secretName":"ours"}]`)
	}
	await(t, &networkingv1.Ingress{ObjectMeta: named(usher.Namespace, "open-ui-ingress")}, "metadata.annotations", "mine")
	testenv.Contains(t, await(t, &corev1.Service{ObjectMeta: named(usher.Namespace, "open-ui-svc")}, "spec.type", "LoadBalancer"), "dns.example/name")

	testenv.Contains(t, author.Create(t.Context(), example(t, "spark-pi.yaml", usher.Namespace, "by-conf",
		`{"spec": {"sparkConf": {"spark.kubernetes.driver.service.annotation.dns.example/other": "x"}}}`)), "spark.allow.serviceAnnotations")
}
