package sparkaddons_test

import (
	"fmt"
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
)

func TestAServersService(t *testing.T) {
	const inside = "driver-rpc:7078>7078 blockmanager:7079>7079 web-ui:4040>4040"
	connect := &v1alpha1.SparkConnect{ObjectMeta: metav1.ObjectMeta{Name: "bi"}}
	plain := sparksubmit.Preview(sparksubmit.ServerApplication(connect), sparksubmit.Input{}).Service
	options := sparkaddons.Options{AllowedServiceTypes: []string{"LoadBalancer"}}
	for asked, want := range map[string]string{
		``:                   "ClusterIP " + inside + " spark-connect-server:15002>15002",
		`type: NodePort`:     "ClusterIP " + inside + " spark-connect-server:15002>15002",
		`type: LoadBalancer`: "LoadBalancer spark-connect-server:15002>15002",
		`ports: [{port: 15002}], selector: {app: shop}, externalIPs: [192.0.2.1]`: "ClusterIP spark-connect-server:15002>15002 " + inside,
		`ports: [{port: 9090}]`: "ClusterIP port-9090:9090>0 " + inside + " spark-connect-server:15002>15002",
		`type: LoadBalancer, ports: [{name: spark-connect-server, port: 443}]`: "LoadBalancer spark-connect-server:443>15002",
	} {
		var service corev1.Service
		if err := yaml.UnmarshalStrict([]byte("{"+asked+"}"), &service.Spec); err != nil {
			t.Fatal(err)
		}
		made := options.ServerService(plain, &service).Spec
		got := string(made.Type)
		for _, port := range made.Ports {
			got += fmt.Sprintf(" %s:%d>%s", port.Name, port.Port, &port.TargetPort)
		}
		if got != want || !maps.Equal(made.Selector, plain.Spec.Selector) || made.ExternalIPs != nil {
			t.Errorf("{%s}: got %q in %+v, want %q", asked, got, made, want)
		}
	}
}
