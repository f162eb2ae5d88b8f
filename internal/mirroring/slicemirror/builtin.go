package slicemirror

import (
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	// BuiltInManagedBy is the managed-by label of the slices that kube-controller-manager mirrors.
	BuiltInManagedBy = "endpointslicemirroring-controller.k8s.io"
	// BuiltInCap is how many addresses the built-in controller mirrors for one set of ports, both families together.
	BuiltInCap = 1000
)

// CoveredBy reports whether the built-in controller's slices hold, for every port, all the desired addresses or
// as many of them as that controller will ever mirror. It writes its slices one by one, and may be one edit behind,
// so it is not enough that one slice exists.
func (d Desired) CoveredBy(builtIn []discoveryv1.EndpointSlice) bool {
	offering := map[port][]*discoveryv1.EndpointSlice{}
	for i := range builtIn {
		for _, p := range portsOrNone(builtIn[i].Ports) {
			offering[p] = append(offering[p], &builtIn[i])
		}
	}

	wanted, served := map[port]int{}, map[port]int{}
	for _, group := range d.Groups {
		countIn := group.counter()
		for _, p := range portsOrNone(group.Ports) {
			wanted[p] += len(group.Endpoints)
			for _, slice := range offering[p] {
				served[p] += countIn(slice)
			}
		}
	}
	for p, n := range wanted {
		if served[p] < min(n, BuiltInCap) {
			return false
		}
	}
	return true
}

// counter returns a function that counts the group's IPs in a slice. It reads each slice only once, even if
// it is called for many ports.
func (g Group) counter() func(*discoveryv1.EndpointSlice) int {
	ips := make(sets.Set[string], len(g.Endpoints))
	for i := range g.Endpoints {
		ips.Insert(g.Endpoints[i].Addresses...)
	}
	counts := map[*discoveryv1.EndpointSlice]int{}
	return func(slice *discoveryv1.EndpointSlice) int {
		n, known := counts[slice]
		if !known {
			for i := range slice.Endpoints {
				if ips.HasAny(slice.Endpoints[i].Addresses...) {
					n++
				}
			}
			counts[slice] = n
		}
		return n
	}
}

func portsOrNone(ports []discoveryv1.EndpointPort) []port {
	out := make([]port, max(1, len(ports)))
	for i, p := range ports {
		out[i] = portOfSlice(p)
	}
	return out
}
