package sparksubmit

import (
	"cmp"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/shape"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const defaultContainerAnnotation = "kubectl.kubernetes.io/default-container"

// role is the driver or the executors.
type role struct {
	name, containerName, envPrefix string
	fields                         *v1beta2.SparkPodSpec
	path                           *field.Path
}

func (b *builder) driverRole() role {
	return role{v1beta2.RoleDriver, v1beta2.DriverContainerName, k8s + "driverEnv.", &b.spec.Driver.SparkPodSpec, b.path.Child(DriverField(b.app))}
}

func (b *builder) executorRole() role {
	return role{v1beta2.RoleExecutor, v1beta2.ExecutorContainerName, "spark.executorEnv.", &b.spec.Executor.SparkPodSpec, b.path.Child("executor")}
}

func (r role) isDriver() bool            { return r.name == v1beta2.RoleDriver }
func (r role) key(name string) string    { return "spark." + r.name + "." + name }
func (r role) k8sKey(name string) string { return k8s + r.name + "." + name }
func (r role) accountKey() string        { return k8s + "authenticate." + r.name + ".serviceAccountName" }

// unique is a kind of thing that a pod may have only one of under each name.
type unique string

const (
	uniqueVolume    unique = "volume"
	uniqueMount     unique = "mount path"
	uniquePort      unique = "port name"
	uniqueContainer unique = "container name"
)

type slot struct {
	kind unique
	name string
}

// pod is a pod being built.
type pod struct {
	*corev1.Pod

	b    *builder
	role role
	// sparkIndex is the place of the container that runs Spark, and sparkPath is where the template has it.
	sparkIndex int
	sparkPath  *field.Path
	// taken records which field uses each name. The path is nil for a name that Spark itself uses.
	taken map[slot]*field.Path
	// sized records which field set each request and limit.
	sized map[sizing]*field.Path
}

func (p *pod) spark() *corev1.Container { return &p.Spec.Containers[p.sparkIndex] }

// Template decodes a role's pod template, without the fields that it does not know. No template gives an empty one.
func Template(raw *runtime.RawExtension, path *field.Path) (*corev1.PodTemplateSpec, field.ErrorList) {
	template := &corev1.PodTemplateSpec{}
	if raw == nil || len(raw.Raw) == 0 {
		return template, nil
	}
	if errs := decode.JSON(raw.Raw, template, path); len(errs) > 0 {
		return &corev1.PodTemplateSpec{}, errs
	}
	return template, nil
}

func (b *builder) readTemplate(r role) *corev1.PodTemplateSpec {
	path := r.path.Child("template")
	template, errs := Template(r.fields.Template, path)
	b.Deny(errs...)
	var tree any
	if r.fields.Template == nil || len(decode.JSON(r.fields.Template.Raw, &tree, path)) > 0 {
		return template
	}
	unknown, _ := shape.Check(tree, reflect.TypeFor[corev1.PodTemplateSpec](), path)
	for _, problem := range unknown {
		b.Warnings = append(b.Warnings, problem.Field+": is kept, but pods do not get it: "+problem.Detail)
	}
	if b.version.before(spark30) {
		b.Deny(field.Forbidden(path, "needs Spark 3.0 or later"))
	}
	return template
}

// newPod starts from a copy of the template, with the container that runs Spark first.
func (b *builder) newPod(r role, template *corev1.PodTemplateSpec) *pod {
	template = template.DeepCopy()
	object := &corev1.Pod{Spec: template.Spec}
	object.Labels, object.Annotations, object.Finalizers = template.Labels, template.Annotations, template.Finalizers
	if len(object.Spec.Containers) == 0 {
		object.Spec.Containers = []corev1.Container{{}}
	}
	p := b.wrapPod(r, object)
	spark := *p.spark()
	spark.Name = cmp.Or(spark.Name, r.containerName)
	p.taken[slot{uniqueContainer, spark.Name}] = p.sparkPath
	p.Spec.Containers = slices.Insert(slices.Delete(p.Spec.Containers, p.sparkIndex, p.sparkIndex+1), 0, spark)
	p.sparkIndex = 0
	if IsServer(b.app) {
		// The Spark operator's example has only the old name of this field.
		p.Spec.ServiceAccountName = cmp.Or(p.Spec.ServiceAccountName, p.Spec.DeprecatedServiceAccount)
	}
	// Thousands of applications' Services would overflow the environment of every pod beside them.
	p.Spec.EnableServiceLinks = cmp.Or(p.Spec.EnableServiceLinks, new(false))
	return p
}

// wrapPod picks Spark's container by name, or else takes the first container.
func (b *builder) wrapPod(r role, object *corev1.Pod) *pod {
	p := &pod{Pod: object, b: b, role: r, taken: map[slot]*field.Path{}, sized: map[sizing]*field.Path{}}
	name := cmp.Or(b.conf.text(r.k8sKey("podTemplateContainerName")), r.containerName)
	p.sparkIndex = max(0, slices.IndexFunc(p.Spec.Containers, func(c corev1.Container) bool { return c.Name == name }))

	path := r.path.Child("template", "spec")
	p.sparkPath = path.Child("containers").Index(p.sparkIndex)
	for i, container := range p.Spec.InitContainers {
		p.take(uniqueContainer, container.Name, path.Child("initContainers").Index(i))
	}
	for i, container := range p.Spec.Containers {
		p.take(uniqueContainer, container.Name, path.Child("containers").Index(i))
	}
	for i, volume := range p.Spec.Volumes {
		p.take(uniqueVolume, volume.Name, path.Child("volumes").Index(i))
	}
	for i, mount := range p.spark().VolumeMounts {
		p.take(uniqueMount, mount.MountPath, p.sparkPath.Child("volumeMounts").Index(i))
	}
	for i, port := range p.spark().Ports {
		p.take(uniquePort, port.Name, p.sparkPath.Child("ports").Index(i))
	}
	return p
}

// take reports whether name was free. If it was not, the error names the user's field, never Spark's own.
func (p *pod) take(kind unique, name string, origin *field.Path) bool {
	holder, taken := p.taken[slot{kind, name}]
	switch {
	case !taken || name == "":
		p.taken[slot{kind, name}] = origin
		return true
	case origin == nil || holder == nil:
		p.b.Deny(field.Invalid(cmp.Or(origin, holder, p.role.path), name, "Spark uses this "+string(kind)+" itself: choose another"))
	default:
		p.b.Deny(field.Invalid(origin, name, holder.String()+" has the same "+string(kind)+": choose another"))
	}
	return false
}

func (p *pod) hasVolume(name string) bool {
	_, found := p.taken[slot{uniqueVolume, name}]
	return found
}

func (p *pod) addVolume(name string, source corev1.VolumeSource, origin *field.Path) {
	if p.take(uniqueVolume, name, origin) {
		p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	}
}

func (p *pod) addMount(mount corev1.VolumeMount, origin *field.Path) {
	if p.take(uniqueMount, mount.MountPath, origin) {
		p.spark().VolumeMounts = append(p.spark().VolumeMounts, mount)
	}
}

// attach adds a volume and mounts it in the container that runs Spark.
func (p *pod) attach(source corev1.VolumeSource, mount corev1.VolumeMount, origin *field.Path) {
	p.addVolume(mount.Name, source, origin)
	p.addMount(mount, origin)
}

func (p *pod) addPort(port corev1.ContainerPort, origin *field.Path) {
	port.Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP)
	if p.take(uniquePort, port.Name, origin) {
		p.spark().Ports = append(p.spark().Ports, port)
	}
}

func (p *pod) addEnv(variables ...corev1.EnvVar) { p.spark().Env = append(p.spark().Env, variables...) }

func (p *pod) setEnv(name, value string) { p.addEnv(corev1.EnvVar{Name: name, Value: value}) }

// setDefaultContainer sends kubectl logs and exec to Spark's container, wherever Spark puts it among the others.
func (p *pod) setDefaultContainer() {
	if _, chosen := p.Annotations[defaultContainerAnnotation]; !chosen && len(p.Spec.Containers) > 1 {
		put(&p.Annotations, defaultContainerAnnotation, p.spark().Name)
	}
}

func put[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}

func configMapVolume(name string, items ...corev1.KeyToPath) corev1.VolumeSource {
	return corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Items: items}}
}

func secretVolume(name string) corev1.VolumeSource {
	return corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}}
}
