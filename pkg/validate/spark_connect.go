package validate

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// SparkConnect returns every reason why the server cannot run, and warnings. It is validated as if it had its defaults, and is not changed.
func SparkConnect(connect *v1alpha1.SparkConnect, options SparkOptions) (field.ErrorList, []string) {
	var v validator
	path := field.NewPath("spec")
	server := sparksubmit.Merge(sparksubmit.ServerApplication(connect), options.Defaults, nil)
	server.Name = v.ownName(connect.ObjectMeta, validation.DNS1035LabelMaxLength-len(sparksubmit.ServerName("")), "its Service adds -server to it")
	v.sparkSpec(server, options, path)
	if service := connect.Spec.Server.Service; service != nil {
		v.serverService(service, path.Child("server", "service"))
	}
	if connect.Labels[spark.LabelQueueName] != "" {
		v.Warn(field.NewPath("metadata", "labels").Key(spark.LabelQueueName), "has no effect, as Kueue does not queue this kind: remove it")
	}
	return v.Errors, v.Warnings
}

func (v *validator) serverService(service *corev1.Service, path *field.Path) {
	meta, spec := path.Child("metadata"), path.Child("spec")
	if service.Name != "" {
		v.DenyInvalid(meta.Child("name"), service.Name, validation.IsDNS1035Label(service.Name))
	}
	v.labels(service.Labels, meta.Child("labels"))
	v.annotations(service.Annotations, meta.Child("annotations"))
	oneOf(v, service.Spec.Type, spec.Child("type"), corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer)
	if len(service.Spec.Selector) > 0 {
		v.Warn(spec.Child("selector"), "has no effect, as the Service always selects the server: remove it")
	}
	names, numbers := sets.New[string](), sets.New[string]()
	for i, port := range service.Spec.Ports {
		at := spec.Child("ports").Index(i)
		v.portNumber(&port.Port, at.Child("port"))
		v.unique(numbers, strconv.Itoa(int(port.Port)), at.Child("port"))
		if port.Name != "" {
			v.DenyInvalid(at.Child("name"), port.Name, validation.IsDNS1123Label(port.Name))
			v.unique(names, port.Name, at.Child("name"))
		}
	}
}
