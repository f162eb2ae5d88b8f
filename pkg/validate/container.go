package validate

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/spark/sparksubmit"
)

// container checks for the common reasons why the API server or the kubelet would refuse a container.
// It knows nothing of the pod, so whether names are unique and volumes exist is left to the caller.
func (v *validator) container(container *corev1.Container, path *field.Path) {
	v.DenyInvalid(path.Child("name"), container.Name, validation.IsDNS1123Label(container.Name))
	if container.Image == "" {
		v.Deny(field.Required(path.Child("image"), "name the image to run"))
	} else {
		v.DenyInvalid(path.Child("image"), container.Image, sparksubmit.ValidateImageName(container.Image))
	}
	oneOf(v, container.ImagePullPolicy, path.Child("imagePullPolicy"), corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	v.containerParts(container, path)
	v.resources(container.Resources, path.Child("resources"))
	v.requestsFitLimits(container.Resources, path.Child("resources"))
	paths, portNames := sets.New[string](), sets.New[string]()
	for i, mount := range container.VolumeMounts {
		v.unique(paths, mount.MountPath, path.Child("volumeMounts").Index(i).Child("mountPath"))
	}
	for i, port := range container.Ports {
		v.unique(portNames, port.Name, path.Child("ports").Index(i).Child("name"))
	}
}

func (v *validator) unique(seen sets.Set[string], value string, path *field.Path) {
	if value != "" && seen.Has(value) {
		v.Deny(field.Invalid(path, value, "is used twice: change one"))
	}
	seen.Insert(value)
}

// containerParts checks the fields that can be validated one item at a time.
func (v *validator) containerParts(container *corev1.Container, path *field.Path) {
	for i, variable := range container.Env {
		v.envVar(variable, path.Child("env").Index(i))
	}
	for i, source := range container.EnvFrom {
		switch at := path.Child("envFrom").Index(i); {
		case !v.exactlyOne(source, at, "configMapRef or secretRef"):
		case source.ConfigMapRef != nil:
			v.objectName(source.ConfigMapRef.Name, at.Child("configMapRef", "name"))
		case source.SecretRef != nil:
			v.objectName(source.SecretRef.Name, at.Child("secretRef", "name"))
		}
	}
	for i, port := range container.Ports {
		at := path.Child("ports").Index(i)
		if port.Name != "" {
			v.DenyInvalid(at.Child("name"), port.Name, validation.IsValidPortName(port.Name))
		}
		v.portNumber(&port.ContainerPort, at.Child("containerPort"))
		oneOf(v, port.Protocol, at.Child("protocol"), corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP)
	}
	for i, mount := range container.VolumeMounts {
		v.volumeMount(mount, path.Child("volumeMounts").Index(i))
	}
	if lifecycle := container.Lifecycle; lifecycle != nil {
		v.handler(lifecycle.PostStart, path.Child("lifecycle", "postStart"))
		v.handler(lifecycle.PreStop, path.Child("lifecycle", "preStop"))
	}
	if security, at := container.SecurityContext, path.Child("securityContext"); security != nil {
		v.identity(security.RunAsUser, security.RunAsGroup, security.RunAsNonRoot, at)
		v.seccomp(security.SeccompProfile, at.Child("seccompProfile"))
		if ptr.Deref(security.Privileged, false) && !ptr.Deref(security.AllowPrivilegeEscalation, true) {
			v.Deny(field.Invalid(at.Child("allowPrivilegeEscalation"), false, "cannot be false in a privileged container: remove one of the two"))
		}
	}
}

func (v *validator) handler(handler *corev1.LifecycleHandler, path *field.Path) {
	if handler != nil {
		v.exactlyOne(*handler, path, "exec, httpGet or sleep")
	}
}

// countSet counts the members that are set in a union, which is a struct of pointers.
func countSet(union any) (count int) {
	for _, member := range reflect.ValueOf(union).Fields() {
		if member.Kind() == reflect.Pointer && !member.IsNil() {
			count++
		}
	}
	return count
}

func (v *validator) exactlyOne(union any, path *field.Path, members string) bool {
	if countSet(union) != 1 {
		v.Deny(field.Invalid(path, field.OmitValueType{}, "must have exactly one of "+members))
	}
	return countSet(union) == 1
}

func (v *validator) envVar(variable corev1.EnvVar, path *field.Path) {
	v.DenyInvalid(path.Child("name"), variable.Name, validation.IsRelaxedEnvVarName(variable.Name))
	keyOf := func(object, key string, at *field.Path) {
		v.objectName(object, at.Child("name"))
		v.DenyInvalid(at.Child("key"), key, validation.IsConfigMapKey(key))
	}
	switch from, at := variable.ValueFrom, path.Child("valueFrom"); {
	case from == nil:
	case variable.Value != "":
		v.Deny(field.Forbidden(at, "cannot be combined with value: remove one of the two"))
	case !v.exactlyOne(*from, at, "fieldRef, resourceFieldRef, configMapKeyRef or secretKeyRef"):
	case from.SecretKeyRef != nil:
		keyOf(from.SecretKeyRef.Name, from.SecretKeyRef.Key, at.Child("secretKeyRef"))
	case from.ConfigMapKeyRef != nil:
		keyOf(from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Key, at.Child("configMapKeyRef"))
	}
}

func (v *validator) volumeMount(mount corev1.VolumeMount, path *field.Path) {
	if mount.MountPath == "" {
		v.Deny(field.Required(path.Child("mountPath"), "say where the volume is mounted"))
	}
	if filepath.IsAbs(mount.SubPath) || slices.Contains(strings.Split(mount.SubPath, "/"), "..") {
		v.Deny(field.Invalid(path.Child("subPath"), mount.SubPath, "must be a relative path with no .."))
	}
	if mount.SubPath != "" && mount.SubPathExpr != "" {
		v.Deny(field.Forbidden(path.Child("subPathExpr"), "cannot be combined with subPath: remove one of the two"))
	}
}

func (v *validator) identity(user, group *int64, nonRoot *bool, path *field.Path) {
	atLeast(v, user, 0, path.Child("runAsUser"))
	atLeast(v, group, 0, path.Child("runAsGroup"))
	if ptr.Deref(nonRoot, false) && ptr.Deref(user, 1) == 0 {
		v.Deny(field.Invalid(path.Child("runAsUser"), 0, "is root, which runAsNonRoot forbids: change one of the two"))
	}
}

func (v *validator) seccomp(profile *corev1.SeccompProfile, path *field.Path) {
	if profile != nil {
		oneOf(v, profile.Type, path.Child("type"),
			corev1.SeccompProfileTypeRuntimeDefault, corev1.SeccompProfileTypeLocalhost, corev1.SeccompProfileTypeUnconfined)
	}
}

func (v *validator) resources(resources corev1.ResourceRequirements, path *field.Path) {
	v.resourceList(resources.Limits, path.Child("limits"))
	v.resourceList(resources.Requests, path.Child("requests"))
}

func (v *validator) resourceList(list corev1.ResourceList, path *field.Path) {
	for _, name := range slices.Sorted(maps.Keys(list)) {
		switch amount, at := list[name], path.Key(string(name)); {
		case !isDevice(name) && !strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) &&
			!slices.Contains([]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}, name):
			v.Deny(field.Invalid(at, name, "must be cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain such as nvidia.com/gpu"))
		case amount.Sign() < 0:
			v.Deny(field.Invalid(at, amount.String(), "must be 0 or more"))
		}
	}
}

func isDevice(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && len(validation.IsQualifiedName(string(name))) == 0
}

func (v *validator) requestsFitLimits(resources corev1.ResourceRequirements, path *field.Path) {
	for _, name := range slices.Sorted(maps.Keys(resources.Requests)) {
		request, at := resources.Requests[name], path.Child("requests").Key(string(name))
		switch limit, limited := resources.Limits[name]; {
		case isDevice(name) && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix) && request.Cmp(limit) != 0:
			v.Deny(field.Invalid(at, request.String(), "a device needs a limit that equals its request: set just the limit"))
		case limited && request.Cmp(limit) > 0:
			v.Deny(field.Invalid(at, request.String(), "must not exceed its limit: lower it, or raise that"))
		}
	}
}
