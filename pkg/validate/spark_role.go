package validate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/spark/sparksubmit"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// sparkRole checks the fields of a role that go into its pods as they are.
func (v *validator) sparkRole(spec *spark.SparkApplicationSpec, role *spark.SparkPodSpec, name string, path, specPath *field.Path) {
	if len(spec.NodeSelector) > 0 && len(role.NodeSelector) > 0 {
		v.Deny(field.Forbidden(path.Child("nodeSelector"), "cannot be combined with "+specPath.Child("nodeSelector").String()+": move those labels into each role"))
	}
	v.podParts(&corev1.PodSpec{
		NodeName: ptr.Deref(role.NodeName, ""), PriorityClassName: ptr.Deref(role.PriorityClassName, ""),
		TerminationGracePeriodSeconds: role.TerminationGracePeriodSeconds, Tolerations: role.Tolerations, Affinity: role.Affinity,
		DNSPolicy: role.DNSPolicy, DNSConfig: role.DNSConfig, HostAliases: role.HostAliases,
	}, path)
	v.podSecurity(role.PodSecurityContext, path.Child("podSecurityContext"))
	container := corev1.Container{Env: role.Env, EnvFrom: role.EnvFrom, VolumeMounts: role.VolumeMounts, Lifecycle: role.Lifecycle}
	for _, port := range role.Ports {
		container.Ports = append(container.Ports, corev1.ContainerPort{Name: port.Name, ContainerPort: port.ContainerPort, Protocol: corev1.Protocol(port.Protocol)})
	}
	if mixed := role.SecurityContext; mixed != nil {
		container.SecurityContext = &mixed.SecurityContext
		v.podSecurity(&corev1.PodSecurityContext{FSGroup: mixed.FSGroup, FSGroupChangePolicy: mixed.FSGroupChangePolicy}, path.Child("securityContext"))
	}
	v.containerParts(&container, path)
	v.resources(role.CustomResources, path.Child("customResources"))
	v.gpu(role.GPU, path.Child("gpu"))
	v.mountedObjects(role, path)
	for i := range role.InitContainers {
		v.container(&role.InitContainers[i], path.Child("initContainers").Index(i))
	}
	for i := range role.Sidecars {
		v.container(&role.Sidecars[i], path.Child("sidecars").Index(i))
	}
	// Building the submission has already reported a template that does not decode.
	template, _ := sparksubmit.Template(role.Template, nil)
	sparkName := cmp.Or(spec.SparkConf["spark.kubernetes."+name+".podTemplateContainerName"], "spark-kubernetes-"+name)
	v.sparkTemplate(template, sparkName, path.Child("template"))
	dns := ptr.Deref(cmp.Or(role.DNSConfig, template.Spec.DNSConfig), corev1.PodDNSConfig{})
	if cmp.Or(role.DNSPolicy, template.Spec.DNSPolicy) == corev1.DNSNone && len(dns.Nameservers) == 0 && !ptr.Deref(role.HostNetwork, false) {
		v.Deny(field.Required(path.Child("dnsConfig", "nameservers"), "the dnsPolicy None needs at least one"))
	}
}

func (v *validator) gpu(gpu *spark.GPUSpec, path *field.Path) {
	switch {
	case gpu == nil:
	case gpu.Name == "" || gpu.Quantity <= 0:
		v.Warn(path, "asks for no device: it needs a name, such as nvidia.com/gpu, and a quantity of 1 or more")
	case !isDevice(corev1.ResourceName(gpu.Name)):
		v.Deny(field.Invalid(path.Child("name"), gpu.Name, "must be a resource with its vendor's domain, such as nvidia.com/gpu"))
	}
}

var secretTypes = []spark.SecretType{"", spark.GenericType, spark.GCPServiceAccountSecret, spark.HadoopDelegationTokenSecret}

func (v *validator) mountedObjects(role *spark.SparkPodSpec, path *field.Path) {
	check := func(name, dir string, at *field.Path) {
		v.objectName(name, at.Child("name"))
		if dir == "" {
			v.Deny(field.Required(at.Child("path"), "say where it is mounted"))
		}
	}
	for i, configMap := range role.ConfigMaps {
		check(configMap.Name, configMap.Path, path.Child("configMaps").Index(i))
	}
	for i, secret := range role.Secrets {
		at := path.Child("secrets").Index(i)
		check(secret.Name, secret.Path, at)
		if !slices.Contains(secretTypes, secret.Type) {
			v.Warn(at.Child("secretType"), "%.64q is none of %q, so the Secret is only mounted", secret.Type, secretTypes[1:])
		}
	}
}

// sparkTemplate requires less of the container that runs Spark, whose name, image and sizes come from elsewhere.
func (v *validator) sparkTemplate(template *corev1.PodTemplateSpec, sparkName string, path *field.Path) {
	v.labels(template.Labels, path.Child("metadata", "labels"))
	v.annotations(template.Annotations, path.Child("metadata", "annotations"))
	pod, path := &template.Spec, path.Child("spec")
	v.podParts(pod, path)
	for i := range pod.InitContainers {
		v.container(&pod.InitContainers[i], path.Child("initContainers").Index(i))
	}
	named := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == sparkName })
	for i := range pod.Containers {
		container, at := &pod.Containers[i], path.Child("containers").Index(i)
		if i != max(0, named) {
			v.container(container, at)
			continue
		}
		if container.Name != "" && named < 0 {
			v.DenyInvalid(at.Child("name"), container.Name, validation.IsDNS1123Label(container.Name))
			v.Warn(at, "no container is named %s, so Spark runs in this one", sparkName)
		}
		v.containerParts(container, at)
		v.resources(container.Resources, at.Child("resources"))
	}
}
