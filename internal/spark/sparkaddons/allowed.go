package sparkaddons

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const serviceAnnotationPrefix = "spark.kubernetes.driver.service.annotation."

// CheckExposure denies what the application, whose spec is at path, asks of its Services and Ingresses and may not have.
// Usher creates them with its own rights, so the author's rights do not limit them. What would have no effect is not denied.
func (o Options) CheckExposure(spec *v1beta2.SparkApplicationSpec, path *field.Path) (denied field.ErrorList, warnings []string) {
	var found fielderrors.List
	check := func(asked v1beta2.SparkUIConfiguration, path *field.Path, hasIngress bool) {
		found.Deny(o.checkType(ptr.Deref(asked.ServiceType, ""), path.Child("serviceType"))...)
		found.Deny(o.checkServiceAnnotations(asked.ServiceAnnotations, path.Child("serviceAnnotations"), "")...)
		if !hasIngress {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(asked.IngressAnnotations)) {
			at := path.Child("ingressAnnotations").Key(key)
			if ours, isSet := o.IngressAnnotations[key]; isSet && ours != asked.IngressAnnotations[key] {
				found.Warn(at, "has no effect, as the cluster sets this annotation")
			} else if !o.allowsOnIngress(key) {
				found.Deny(notAllowed(at, "ingressAnnotations"))
			}
		}
		if len(asked.IngressTLS) > 0 && (o.IngressTLSSecret != "" || o.Gateway != nil) {
			found.Warn(path.Child("ingressTLS"), "has no effect, as the cluster sets the TLS Secret")
		}
	}
	if o.UIService && spec.SparkUIOptions != nil {
		check(*spec.SparkUIOptions, path.Child("sparkUIOptions"), o.IngressURLFormat != "")
	}
	for i, port := range spec.DriverIngressOptions {
		check(AsUIOptions(port), path.Child("driverIngressOptions").Index(i), o.DriverIngress && port.IngressURLFormat != "")
	}
	return slices.Concat(found.Errors,
		o.checkServiceAnnotations(spec.Driver.ServiceAnnotations, path.Child("driver", "serviceAnnotations"), ""),
		o.checkServiceAnnotations(spec.SparkConf, path.Child("sparkConf"), serviceAnnotationPrefix)), found.Warnings
}

func (o Options) checkType(kind corev1.ServiceType, path *field.Path) field.ErrorList {
	if o.allowsType(kind) {
		return nil
	}
	return field.ErrorList{field.Invalid(path, kind, "is not allowed in this cluster: use ClusterIP, or ask for it to be added to the value spark.allow.serviceTypes")}
}

// checkServiceAnnotations treats each key that has the prefix as an annotation.
func (o Options) checkServiceAnnotations(values map[string]string, path *field.Path, prefix string) (denied field.ErrorList) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if annotation, found := strings.CutPrefix(key, prefix); found && !o.allowsOnService(annotation) {
			denied = append(denied, notAllowed(path.Key(key), "serviceAnnotations"))
		}
	}
	return denied
}

func notAllowed(path *field.Path, value string) *field.Error {
	return field.Forbidden(path, fmt.Sprintf("this annotation is not allowed in this cluster: remove it, or ask for it to be added to the value spark.allow.%s", value))
}

func (o Options) allowsType(kind corev1.ServiceType) bool {
	return kind == "" || kind == corev1.ServiceTypeClusterIP || slices.Contains(o.AllowedServiceTypes, string(kind))
}

func (o Options) allowsOnService(key string) bool {
	return o.AllowedServiceAnnotations == nil || matches(o.AllowedServiceAnnotations, key)
}

// allowsOnIngress also allows the administrator's own keys, because the application's value of one is replaced.
func (o Options) allowsOnIngress(key string) bool {
	_, replaced := o.IngressAnnotations[key]
	return replaced || matches(o.AllowedIngressAnnotations, key)
}

// keepAllowed removes from a Service the annotations that it may not have.
func (o Options) keepAllowed(service *corev1.Service) *corev1.Service {
	maps.DeleteFunc(service.Annotations, func(key, _ string) bool { return !o.allowsOnService(key) })
	return service
}

// matches reports whether key is among the patterns. One that ends in * matches every key with that prefix.
func matches(patterns []string, key string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return key == pattern || isPrefix && strings.HasPrefix(key, prefix)
	})
}
