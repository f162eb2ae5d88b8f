// Package testmirror builds Endpoints for tests, and describes what they and their slices serve as lines of text.
// It shares no code with the mirroring that it checks.
package testmirror

import (
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Addresses returns one address for each IP.
func Addresses(ips ...string) []corev1.EndpointAddress {
	addresses := make([]corev1.EndpointAddress, len(ips))
	for i, ip := range ips {
		addresses[i].IP = ip
	}
	return addresses
}

// Fleet returns n consecutive addresses.
func Fleet(first string, n int) []corev1.EndpointAddress {
	addresses := make([]corev1.EndpointAddress, n)
	ip := netip.MustParseAddr(first)
	for i := range addresses {
		addresses[i].IP, ip = ip.String(), ip.Next()
	}
	return addresses
}

// Port returns a TCP port.
func Port(name string, number int32) corev1.EndpointPort {
	return corev1.EndpointPort{Name: name, Port: number, Protocol: corev1.ProtocolTCP}
}

// HTTP returns a subset in which the addresses are ready on the port "http".
func HTTP(addresses []corev1.EndpointAddress) corev1.EndpointSubset {
	return corev1.EndpointSubset{Addresses: addresses, Ports: []corev1.EndpointPort{Port("http", 80)}}
}

// Endpoints returns an object that has not opted in.
func Endpoints(namespace, name string, subsets ...corev1.EndpointSubset) *corev1.Endpoints {
	return &corev1.Endpoints{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Subsets: subsets}
}

// OptIn gives endpoints the opt-in label, and returns it.
func OptIn(endpoints *corev1.Endpoints) *corev1.Endpoints {
	metav1.SetMetaDataLabel(&endpoints.ObjectMeta, "usher.dev/mirror", "true")
	return endpoints
}

// Service returns the Service of endpoints. It has no selector, and is headless so that kube-proxy leaves it alone.
func Service(endpoints *corev1.Endpoints) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: endpoints.Namespace, Name: endpoints.Name},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, IPFamilyPolicy: new(corev1.IPFamilyPolicySingleStack)},
	}
}
