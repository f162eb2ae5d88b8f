package sparksubmit

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// A Connect server is a driver that runs Spark's server class. This file holds the ways in which it differs,
// most of which keep what the Spark operator gives it.

const (
	serverClass = "org.apache.spark.sql.connect.service.SparkConnectServer"
	// serverConfDir leaves Spark's own folder to the image and the template.
	serverConfDir      = "/etc/spark/connect"
	serverTemplateFile = "executor-pod-template.yaml"
	// ConnectPortName names the port of a server's Service that clients connect to.
	ConnectPortName = "spark-connect-server"
)

// ServerApplication returns the application that a SparkConnect stands for, to be merged, checked and built like any other.
// It keeps its kind, and shares nothing with connect.
func ServerApplication(connect *v1alpha1.SparkConnect) *v1beta2.SparkApplication {
	connect = connect.DeepCopy()
	v1alpha1.SetSparkConnectDefaults(connect)
	spec := connect.Spec
	role := func(r v1alpha1.SparkPodSpec) v1beta2.SparkPodSpec {
		return v1beta2.SparkPodSpec{Cores: r.Cores, Memory: r.Memory, Template: r.Template}
	}
	app := &v1beta2.SparkApplication{ObjectMeta: connect.ObjectMeta, Spec: v1beta2.SparkApplicationSpec{
		Type: v1beta2.ScalaApplicationType, MainClass: new(serverClass),
		SparkVersion: spec.SparkVersion, Image: spec.Image, SparkConf: spec.SparkConf, DynamicAllocation: spec.DynamicAllocation,
		Driver:   v1beta2.DriverSpec{SparkPodSpec: role(spec.Server.SparkPodSpec)},
		Executor: v1beta2.ExecutorSpec{SparkPodSpec: role(spec.Executor.SparkPodSpec), Instances: spec.Executor.Instances},
	}}
	app.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.SparkConnectKind))
	for _, key := range slices.Sorted(maps.Keys(spec.HadoopConf)) {
		put(&app.Spec.HadoopConf, strings.TrimPrefix(key, "spark.hadoop."), spec.HadoopConf[key])
	}
	return app
}

// IsServer reports whether an application comes from ServerApplication.
func IsServer(app *v1beta2.SparkApplication) bool { return app.Kind == v1alpha1.SparkConnectKind }

// DriverField names the field of the spec that describes the driver.
func DriverField(app *v1beta2.SparkApplication) string {
	if IsServer(app) {
		return "server"
	}
	return v1beta2.RoleDriver
}

// ServerName is that of a SparkConnect's pod, and by default of its Service.
func ServerName(connect string) string { return connect + "-server" }

// setDefaults gives an application its built-in defaults. A server differs in one: it has Spark's own two executors.
func setDefaults(app *v1beta2.SparkApplication) {
	counted := app.Spec.Executor.Instances != nil
	if v1beta2.SetSparkApplicationDefaults(app); IsServer(app) && !counted && app.Spec.Executor.Instances != nil {
		app.Spec.Executor.Instances = new(int32(2))
	}
}

// gatherServerConf drops the properties that the Spark operator overrides.
func (b *builder) gatherServerConf() {
	for _, key := range append([]string{keyDriverPodName}, addressKeys...) {
		if b.conf.has(key) {
			b.Warn(b.conf.origin(key), "is ignored, as the server's pod decides it: remove it")
			delete(b.conf.settings, key)
		}
	}
	b.conf.putDefault(k8s+"executor.podNamePrefix", b.app.Name)
}

// buildServer is buildDriver for a Connect server.
func (b *builder) buildServer(executorTemplate string) {
	r, c := b.driverRole(), b.conf
	p := b.newPod(r, b.readTemplate(r))
	asked := p.spark().DeepCopy()
	// The template's own sizes are put back below, and the image's entrypoint starts Spark.
	p.spark().Resources, p.spark().Command, p.spark().Args = corev1.ResourceRequirements{Claims: asked.Resources.Claims}, nil, nil
	p.startDriver(serverConfDir)
	if !c.has(k8s + "container.image.pullPolicy") {
		p.spark().ImagePullPolicy = asked.ImagePullPolicy
	}
	p.Labels[v1beta2.LabelSparkRole] = v1alpha1.RoleServer
	// Spark gives executors this address. The Service would not lead them to a server that is still waiting for them.
	p.addEnv(podIP("SPARK_LOCAL_HOSTNAME"), podIP("POD_IP"))
	b.buildServerService(p)

	// The pod cannot mount this key from the last server's ConfigMap, which has the same name and which a kubelet may have cached.
	name, marker := b.app.Name+"-conf", "submission-"+b.uniqueID()
	var files []corev1.KeyToPath
	for _, key := range []string{propertiesFile, serverTemplateFile, marker} {
		files = append(files, corev1.KeyToPath{Key: key, Path: key})
	}
	p.attach(configMapVolume(name, files...), corev1.VolumeMount{Name: "spark-conf", MountPath: serverConfDir, ReadOnly: true}, nil)
	p.finish()
	p.keepSizes(asked.Resources)
	p.completeDriver(serverConfDir + "/" + serverTemplateFile)
	b.addConfigMap(name, map[string]string{propertiesFile: FormatProperties(c.properties()), serverTemplateFile: executorTemplate, marker: ""}, c.path)
	for _, configMap := range b.out.ConfigMaps {
		configMap.Immutable, configMap.Labels[v1alpha1.LabelCreatedByOperator] = nil, "true"
	}
}

// keepSizes leaves each resource that the template names to the template.
func (p *pod) keepSizes(asked corev1.ResourceRequirements) {
	sizes, origin := &p.spark().Resources, p.sparkPath.Child("resources")
	if needed, limit := sizes.Requests.Memory(), asked.Limits.Memory(); !limit.IsZero() && limit.Cmp(*needed) < 0 {
		p.b.Warn(origin.Child("limits", "memory"), "is below the %s that the heap and its overhead can take: remove it, or lower %s", needed, p.role.path.Child("memory"))
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(asked.Requests)), slices.Collect(maps.Keys(asked.Limits))) {
		delete(sizes.Requests, name)
		delete(sizes.Limits, name)
	}
	for name, quantity := range asked.Requests {
		p.request(name, quantity, origin.Child("requests").Key(string(name)))
	}
	for name, quantity := range asked.Limits {
		p.limit(name, quantity, origin.Child("limits").Key(string(name)))
	}
}

// serverPorts gives each port of a driver the name and the protocol that it has in a server's Service.
var serverPorts = map[string]struct{ name, protocol string }{
	rpcPortName: {"driver-rpc", "tcp"}, blockManagerPortName: {blockManagerPortName, "tcp"},
	uiPortName: {"web-ui", "http"}, connectPortName: {ConnectPortName, "grpc"},
}

// buildServerService makes the Service as it is without server.service, and gives the pod its ports and probes.
func (b *builder) buildServerService(server *pod) {
	own := map[string]string{v1alpha1.LabelConnectName: b.app.Name}
	service := &corev1.Service{ObjectMeta: b.meta(ServerName(b.app.Name))}
	service.Labels = labels.Merge(own, labels.Set{v1alpha1.LabelCreatedByOperator: "true"})
	service.Spec.Selector = labels.Merge(own, labels.Set{v1beta2.LabelLaunchedByOperator: "true", v1beta2.LabelSparkRole: v1alpha1.RoleServer})
	for _, port := range b.openPorts() {
		known, target := serverPorts[port.name], intstr.FromInt32(port.number)
		service.Spec.Ports = append(service.Spec.Ports,
			corev1.ServicePort{Name: known.name, Port: port.number, TargetPort: target, Protocol: corev1.ProtocolTCP, AppProtocol: &known.protocol})
		if !slices.ContainsFunc(server.spark().Ports, func(p corev1.ContainerPort) bool { return p.Name == port.name || p.ContainerPort == port.number }) {
			server.addPort(corev1.ContainerPort{Name: port.name, ContainerPort: port.number}, nil)
		}
		if port.name == connectPortName {
			server.probe(target)
		}
	}
	if b.conf.port(keyConnectPort, defaultConnectPort, 0) == 0 {
		b.conf.denyProperty(keyConnectPort, "would have the server pick a port that no Service leads to: name one")
	}
	b.out.Service = service
}

// probe makes the server ready once it listens. It has ten minutes for that, in which it may download packages.
func (p *pod) probe(port intstr.IntOrString) {
	// Behind a proxy in its pod, the server is out of the kubelet's reach.
	if address := p.b.conf.text("spark.connect.grpc.binding.address"); address == "localhost" || net.ParseIP(address).IsLoopback() {
		return
	}
	spark, listens := p.spark(), corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: port}}
	spark.StartupProbe = cmp.Or(spark.StartupProbe, &corev1.Probe{ProbeHandler: listens, PeriodSeconds: 2, FailureThreshold: 300})
	spark.ReadinessProbe = cmp.Or(spark.ReadinessProbe, &corev1.Probe{ProbeHandler: listens, PeriodSeconds: 10, FailureThreshold: 3})
}
