package sparkaddons

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/spark/sparksubmit"
)

// ServerService returns the Service of a Connect server, which is plain, shaped as far as is allowed by what server.service asks for.
func (o Options) ServerService(plain, asked *corev1.Service) *corev1.Service {
	service := plain.DeepCopy()
	service.Spec.Type = corev1.ServiceTypeClusterIP
	if asked == nil {
		return service
	}
	asked = asked.DeepCopy()
	service.Name, service.Labels, service.Annotations = cmp.Or(asked.Name, plain.Name), labels.Merge(asked.Labels, plain.Labels), asked.Annotations
	if o.allowsType(asked.Spec.Type) {
		service.Spec = asked.Spec
		service.Spec.Type, service.Spec.Selector, service.Spec.ExternalIPs = cmp.Or(asked.Spec.Type, corev1.ServiceTypeClusterIP), plain.Spec.Selector, nil
		service.Spec.Ports = serverPorts(plain.Spec.Ports, asked.Spec.Ports, service.Spec.Type == corev1.ServiceTypeClusterIP)
	}
	return o.keepAllowed(service)
}

// serverPorts adds the server's own ports to those that are asked for. Only the clients' port leaves the cluster unasked.
func serverPorts(own, asked []corev1.ServicePort, inCluster bool) []corev1.ServicePort {
	ports := slices.Clone(asked)
	for i := range ports {
		port := &ports[i]
		same := slices.IndexFunc(own, func(p corev1.ServicePort) bool { return p.Name == port.Name || port.Name == "" && p.Port == port.Port })
		if same < 0 {
			port.Name = cmp.Or(port.Name, fmt.Sprintf("port-%d", port.Port))
			continue
		}
		port.Name, port.AppProtocol = own[same].Name, cmp.Or(port.AppProtocol, own[same].AppProtocol)
		port.TargetPort = cmp.Or(port.TargetPort, own[same].TargetPort)
	}
	for _, port := range own {
		taken := slices.ContainsFunc(ports, func(p corev1.ServicePort) bool { return p.Name == port.Name || p.Port == port.Port })
		served := slices.ContainsFunc(ports, func(p corev1.ServicePort) bool { return p.TargetPort == port.TargetPort })
		if !taken && (inCluster || port.Name == sparksubmit.ConnectPortName && !served) {
			ports = append(ports, port)
		}
	}
	return ports
}

// CheckServerService denies what server.service, which is at path, asks for and may not have.
func (o Options) CheckServerService(asked *corev1.Service, path *field.Path) (denied field.ErrorList) {
	if asked == nil {
		return nil
	}
	denied = o.checkType(asked.Spec.Type, path.Child("spec", "type"))
	if len(asked.Spec.ExternalIPs) > 0 {
		denied = append(denied, field.Forbidden(path.Child("spec", "externalIPs"), "would take the cluster's traffic to those addresses: remove it"))
	}
	return append(denied, o.checkServiceAnnotations(asked.Annotations, path.Child("metadata", "annotations"), "")...)
}
