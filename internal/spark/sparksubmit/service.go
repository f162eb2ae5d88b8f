package sparksubmit

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	defaultDriverPort       = 7078
	defaultBlockManagerPort = 7079
	defaultUIPort           = 4040
	defaultConnectPort      = 15002

	rpcPortName          = "driver-rpc-port"
	blockManagerPortName = "blockmanager"
	uiPortName           = "spark-ui"
	connectPortName      = "spark-connect"

	keyConnectPort      = "spark.connect.grpc.binding.port"
	keyBlockManagerPort = "spark.blockManager.port"
)

// driverPort is a port that the driver listens on, and the property that moves it. At 0 the driver picks one at random.
type driverPort struct {
	name, key string
	number    int32
}

func (b *builder) driverPorts() []driverPort {
	c := b.conf
	read := func(name, key string, fallback int32) driverPort {
		return driverPort{name, key, c.port(key, fallback, 0)}
	}
	rpc := read(rpcPortName, "spark.driver.port", defaultDriverPort)
	blocks := read(blockManagerPortName, c.first("spark.driver.blockManager.port", keyBlockManagerPort), defaultBlockManagerPort)
	ui := read(uiPortName, "spark.ui.port", defaultUIPort)
	c.putDefault(rpc.key, strconv.Itoa(int(rpc.number)))
	c.putDefault("spark.driver.blockManager.port", strconv.Itoa(int(blocks.number)))
	if c.boolean("spark.ui.enabled", true) {
		b.out.UIPort = ui.number
	}
	if b.version.before(spark41) && !IsServer(b.app) {
		return []driverPort{rpc, blocks, ui}
	}
	return []driverPort{rpc, blocks, ui, read(connectPortName, keyConnectPort, defaultConnectPort)}
}

// openPorts returns the ports whose number is known, and denies two with the same.
func (b *builder) openPorts() []driverPort {
	ports := slices.DeleteFunc(b.driverPorts(), func(port driverPort) bool { return port.number == 0 })
	used := map[int32]driverPort{}
	for _, port := range ports {
		if other, taken := used[port.number]; taken {
			b.Deny(field.Invalid(b.conf.origin(port.key), port.number, "is also "+b.conf.origin(other.key).String()+": each needs its own port"))
		}
		used[port.number] = port
	}
	return ports
}

// buildService makes the headless Service by which executors find the driver, and opens its ports on the pod.
func (b *builder) buildService(driver *pod) {
	c, prefix := b.conf, k8s+"driver.service."
	name := b.resourcePrefix() + "-driver-svc"
	if len(name) > maxLabel {
		name = "spark-" + b.uniqueID() + "-driver-svc"
	}
	service := &corev1.Service{ObjectMeta: b.meta(name), Spec: corev1.ServiceSpec{
		ClusterIP:      corev1.ClusterIPNone,
		Selector:       driver.ownLabels(),
		IPFamilyPolicy: new(corev1.IPFamilyPolicy(c.oneOf(prefix+"ipFamilyPolicy", "SingleStack", "SingleStack", "PreferDualStack", "RequireDualStack"))),
	}}
	for _, family := range splitList(c.oneOf(prefix+"ipFamilies", "IPv4", "IPv4", "IPv6", "IPv4,IPv6", "IPv6,IPv4")) {
		service.Spec.IPFamilies = append(service.Spec.IPFamilies, corev1.IPFamily(family))
	}
	for _, label := range c.under(prefix + "label.") {
		b.putLabel(&service.Labels, label)
	}
	for _, annotation := range c.under(prefix + "annotation.") {
		b.putAnnotation(&service.Annotations, annotation)
	}
	b.setOwnerLabels(service.Labels)

	for _, port := range b.openPorts() {
		driver.addPort(corev1.ContainerPort{Name: port.name, ContainerPort: port.number}, nil)
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: port.name, Port: port.number, TargetPort: intstr.FromInt32(port.number)})
	}
	c.put("spark.driver.host", name+"."+b.app.Namespace+".svc")
	b.out.Service = service
}

// buildNetworkPolicy lets only the pods of this submission reach its executors.
func (b *builder) buildNetworkPolicy() {
	if b.version.before(spark42) || slices.Contains(b.conf.list(keyExcludedSteps), networkPolicyStep) {
		return
	}
	own := map[string]string{v1beta2.LabelSparkAppSelector: b.applicationID()}
	executors := map[string]string{v1beta2.LabelSparkAppSelector: b.applicationID(), v1beta2.LabelSparkRole: v1beta2.RoleExecutor}
	b.out.NetworkPolicy = &networkingv1.NetworkPolicy{ObjectMeta: b.meta(b.resourcePrefix() + "-policy"), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: executors},
		Ingress:     []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{{PodSelector: &metav1.LabelSelector{MatchLabels: own}}}}},
	}}
}
