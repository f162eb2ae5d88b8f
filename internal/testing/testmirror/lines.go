package testmirror

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"
)

const noPorts = "no-ports"

// Wanted returns, sorted, a line for each address on each of its ports. The addresses must be valid, and one that
// is in a subset with no ports must be in no other.
func Wanted(subsets []corev1.EndpointSubset) []string {
	notReady := map[string]bool{}
	for _, subset := range subsets {
		ports := []string{noPorts}
		if len(subset.Ports) > 0 {
			ports = nil
		}
		for _, p := range subset.Ports {
			ports = append(ports, portText(p.Name, p.Port, p.Protocol, p.AppProtocol))
		}
		for i, a := range slices.Concat(subset.Addresses, subset.NotReadyAddresses) {
			ip, family := netip.MustParseAddr(a.IP), discoveryv1.AddressTypeIPv6
			if ip.Is4() {
				family = discoveryv1.AddressTypeIPv4
			}
			for _, port := range ports {
				line := lineText(ip.String(), family, port, a.Hostname, a.NodeName, a.TargetRef)
				notReady[line] = notReady[line] || i >= len(subset.Addresses)
			}
		}
	}
	var lines []string
	for _, line := range slices.Sorted(maps.Keys(notReady)) {
		lines = append(lines, fmt.Sprint(line, " ready=", !notReady[line]))
	}
	return lines
}

// Served returns the lines of Wanted that slices serve. What they serve twice appears twice.
func Served(mirrors []discoveryv1.EndpointSlice) []string {
	var lines []string
	for _, slice := range mirrors {
		ports := []string{noPorts}
		if len(slice.Ports) > 0 {
			ports = nil
		}
		for _, p := range slice.Ports {
			ports = append(ports, portText(*p.Name, *p.Port, *p.Protocol, p.AppProtocol))
		}
		for _, e := range slice.Endpoints {
			for _, port := range ports {
				line := lineText(e.Addresses[0], slice.AddressType, port, ptr.Deref(e.Hostname, ""), e.NodeName, e.TargetRef)
				lines = append(lines, fmt.Sprint(line, " ready=", ptr.Deref(e.Conditions.Ready, true)))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func portText(name string, number int32, protocol corev1.Protocol, appProtocol *string) string {
	return fmt.Sprintf("%s:%d/%s/%s", name, number, protocol, ptr.Deref(appProtocol, ""))
}

func lineText(ip string, family discoveryv1.AddressType, port, hostname string, node *string, target *corev1.ObjectReference) string {
	ref := ptr.Deref(target, corev1.ObjectReference{})
	return fmt.Sprintf("%s %s %s host=%s node=%s target=%s/%s", ip, family, port, hostname, ptr.Deref(node, ""), ref.Name, ref.UID)
}

// Check returns an error unless the slices serve exactly the subsets, nothing twice, and each holds 1 to size endpoints.
func Check(subsets []corev1.EndpointSubset, mirrors []discoveryv1.EndpointSlice, size int) error {
	for _, slice := range mirrors {
		if n := len(slice.Endpoints); n == 0 || n > size {
			return fmt.Errorf("slice %s has %d endpoints; want 1 to %d", slice.Name, n, size)
		}
	}
	wanted, served := Wanted(subsets), Served(mirrors)
	if slices.Equal(wanted, served) {
		return nil
	}
	if len(wanted)+len(served) > 200 {
		return fmt.Errorf("the %d addresses and ports that are served differ from the %d that are wanted", len(served), len(wanted))
	}
	return fmt.Errorf("the slices differ from the Endpoints (-wanted +served):\n%s", cmp.Diff(wanted, served, cmpopts.EquateEmpty()))
}

// IPs returns the name of a slice for each IP that is in one.
func IPs(mirrors []discoveryv1.EndpointSlice) map[string]string {
	names := map[string]string{}
	for _, slice := range mirrors {
		for _, e := range slice.Endpoints {
			names[e.Addresses[0]] = slice.Name
		}
	}
	return names
}

// Gauges counts what the three gauges should show for the slices, by the metrics' names without their prefix.
func Gauges(mirrors []discoveryv1.EndpointSlice, size int) map[string]float64 {
	groups := map[string]int{}
	for _, slice := range mirrors {
		key := []string{slice.Namespace, slice.Labels[discoveryv1.LabelServiceName], string(slice.AddressType)}
		for _, p := range slice.Ports {
			key = append(key, portText(*p.Name, *p.Port, *p.Protocol, p.AppProtocol))
		}
		groups[fmt.Sprint(key)] += len(slice.Endpoints)
	}
	endpoints, ideal := 0, 0
	for _, n := range groups {
		endpoints += n
		ideal += (n + size - 1) / size
	}
	return map[string]float64{
		"endpoints_desired":       float64(endpoints),
		"num_endpoint_slices":     float64(len(mirrors)),
		"desired_endpoint_slices": float64(ideal),
	}
}
