package sparksubmit

import (
	"cmp"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const (
	userSparkConfDir  = "/etc/spark/conf"
	userHadoopConfDir = "/etc/hadoop/conf"
)

// customize applies the fields that Spark has no property for. They override the template and the properties.
func (p *pod) customize() {
	fields, spark := p.role.fields, p.spark()
	p.customizeMounts()
	p.customizeSizes()
	p.customizeScheduling()
	p.customizeNetwork()
	p.customizeSecurity()
	p.customizeMonitoring()
	p.addEnv(fields.Env...)
	spark.EnvFrom = append(spark.EnvFrom, fields.EnvFrom...)
	spark.Lifecycle = cmp.Or(fields.Lifecycle, spark.Lifecycle)
	p.Spec.TerminationGracePeriodSeconds = cmp.Or(fields.TerminationGracePeriodSeconds, p.Spec.TerminationGracePeriodSeconds)
	p.Spec.ShareProcessNamespace = cmp.Or(fields.ShareProcessNamespace, p.Spec.ShareProcessNamespace)
	p.addContainers(&p.Spec.InitContainers, fields.InitContainers, p.role.path.Child("initContainers"))
	p.addContainers(&p.Spec.Containers, fields.Sidecars, p.role.path.Child("sidecars"))
	p.setDefaultContainer()
}

func (p *pod) customizeMounts() {
	spec, fields, path := p.b.spec, p.role.fields, p.role.path
	if name := ptr.Deref(spec.SparkConfigMap, ""); name != "" {
		p.mountConfigMap(name, "spark-configmap-volume", userSparkConfDir, p.b.path.Child("sparkConfigMap"))
		p.setEnv(confDirEnv, userSparkConfDir)
	}
	if name := ptr.Deref(spec.HadoopConfigMap, ""); name != "" {
		p.mountConfigMap(name, "hadoop-configmap-volume", userHadoopConfDir, p.b.path.Child("hadoopConfigMap"))
		p.setEnv(hadoopConfEnv, userHadoopConfDir)
	}
	for i, configMap := range fields.ConfigMaps {
		mount := corev1.VolumeMount{Name: volumeName(configMap.Name, "-vol"), MountPath: configMap.Path, ReadOnly: true}
		p.mountShared(configMapVolume(configMap.Name), mount, path.Child("configMaps").Index(i))
	}
	for i, mount := range fields.VolumeMounts {
		if !isScratch(mount) {
			p.mountDeclared(mount, path.Child("volumeMounts").Index(i))
		}
	}
}

// mountSecrets is separate from customize because the Spark operator has Spark mount them.
func (p *pod) mountSecrets() {
	for i, secret := range p.role.fields.Secrets {
		mount := corev1.VolumeMount{Name: volumeName(secret.Name, "-volume"), MountPath: secret.Path}
		p.mountShared(secretVolume(secret.Name), mount, p.role.path.Child("secrets").Index(i))
	}
}

func (p *pod) mountConfigMap(name, volume, dir string, origin *field.Path) {
	p.attach(configMapVolume(name), corev1.VolumeMount{Name: volume, MountPath: dir, ReadOnly: true}, origin)
}

// mountShared lets the items of one list share a volume, so that an object can be mounted at two paths.
func (p *pod) mountShared(source corev1.VolumeSource, mount corev1.VolumeMount, origin *field.Path) {
	if shared := (slot{"shared volume", mount.Name}); p.taken[shared] == nil {
		p.taken[shared] = origin
		p.addVolume(mount.Name, source, origin)
	}
	p.addMount(mount, origin)
}

func (p *pod) mountDeclared(mount corev1.VolumeMount, origin *field.Path) {
	if p.provideVolume(mount.Name) {
		p.addMount(mount, origin)
		return
	}
	p.b.Warn(origin, "is not mounted, because %s has no volume %.64q", p.b.path.Child("volumes"), mount.Name)
}

// provideVolume adds the application's volume of this name to a pod that lacks it, and reports whether the pod has it now.
func (p *pod) provideVolume(name string) bool {
	if i, declared := p.b.volumes[name]; declared && !p.hasVolume(name) {
		p.addVolume(name, p.b.spec.Volumes[i].VolumeSource, p.b.path.Child("volumes").Index(i))
	}
	return p.hasVolume(name)
}

func (p *pod) addContainers(list *[]corev1.Container, containers []corev1.Container, path *field.Path) {
	for i, container := range containers {
		if p.take(uniqueContainer, container.Name, path.Index(i)) {
			*list = append(*list, container)
		}
	}
}

// provideVolumes gives every container the volumes that it mounts. Without one the API server would refuse the pod.
func (p *pod) provideVolumes() {
	for _, container := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		path := p.taken[slot{uniqueContainer, container.Name}]
		missing := "is in neither " + p.b.path.Child("volumes").String() + " nor the template's volumes: declare it"
		for i, mount := range container.VolumeMounts {
			if !p.provideVolume(mount.Name) {
				p.b.Deny(field.Invalid(path.Child("volumeMounts").Index(i).Child("name"), mount.Name, missing))
			}
		}
		for i, device := range container.VolumeDevices {
			if !p.provideVolume(device.Name) {
				p.b.Deny(field.Invalid(path.Child("volumeDevices").Index(i).Child("name"), device.Name, missing))
			}
		}
	}
}

func (p *pod) customizeScheduling() {
	fields, spec := p.role.fields, &p.Spec
	// Airflow sends an empty one.
	if fields.Affinity != nil && *fields.Affinity != (corev1.Affinity{}) {
		spec.Affinity = fields.Affinity
	}
	for key, value := range fields.NodeSelector {
		put(&spec.NodeSelector, key, value)
	}
	spec.Tolerations = append(spec.Tolerations, fields.Tolerations...)
	spec.NodeName = cmp.Or(ptr.Deref(fields.NodeName, ""), spec.NodeName)
	spec.SchedulerName = cmp.Or(ptr.Deref(p.b.spec.BatchScheduler, ""), ptr.Deref(fields.SchedulerName, ""), spec.SchedulerName)
	if class := ptr.Deref(fields.PriorityClassName, ""); class != "" && class != spec.PriorityClassName {
		// The API server derives these two from the class, and refuses others.
		spec.PriorityClassName, spec.Priority, spec.PreemptionPolicy = class, nil, nil
	}
}

func (p *pod) customizeNetwork() {
	fields, spec := p.role.fields, &p.Spec
	spec.DNSConfig = cmp.Or(fields.DNSConfig, spec.DNSConfig)
	spec.DNSPolicy = cmp.Or(fields.DNSPolicy, spec.DNSPolicy)
	spec.HostAliases = append(spec.HostAliases, fields.HostAliases...)
	if ptr.Deref(fields.HostNetwork, false) {
		spec.HostNetwork, spec.DNSPolicy = true, corev1.DNSClusterFirstWithHostNet
	}
	for i, port := range fields.Ports {
		p.addPort(corev1.ContainerPort{Name: port.Name, ContainerPort: port.ContainerPort, Protocol: corev1.Protocol(port.Protocol)},
			p.role.path.Child("ports").Index(i))
	}
}

func (p *pod) customizeSecurity() {
	fields := p.role.fields
	p.Spec.SecurityContext = cmp.Or(fields.PodSecurityContext, p.Spec.SecurityContext)
	mixed := fields.SecurityContext
	if mixed == nil {
		return
	}
	if mixed.SecurityContext != (corev1.SecurityContext{}) {
		p.spark().SecurityContext = &mixed.SecurityContext
	}
	var none corev1.PodSecurityContext
	chosen, whole := ptr.Deref(fields.PodSecurityContext, none), ptr.Deref(p.Spec.SecurityContext, none)
	whole.FSGroup = cmp.Or(chosen.FSGroup, mixed.FSGroup, whole.FSGroup)
	whole.FSGroupChangePolicy = cmp.Or(chosen.FSGroupChangePolicy, mixed.FSGroupChangePolicy, whole.FSGroupChangePolicy)
	whole.SupplementalGroupsPolicy = cmp.Or(chosen.SupplementalGroupsPolicy, mixed.SupplementalGroupsPolicy, whole.SupplementalGroupsPolicy)
	whole.SELinuxChangePolicy = cmp.Or(chosen.SELinuxChangePolicy, mixed.SELinuxChangePolicy, whole.SELinuxChangePolicy)
	if chosen.SupplementalGroups == nil && mixed.SupplementalGroups != nil {
		whole.SupplementalGroups = mixed.SupplementalGroups
	}
	if chosen.Sysctls == nil && mixed.Sysctls != nil {
		whole.Sysctls = mixed.Sysctls
	}
	if !reflect.DeepEqual(whole, none) {
		p.Spec.SecurityContext = &whole
	}
}
