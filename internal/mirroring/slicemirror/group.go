package slicemirror

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"
)

// Group is the addresses of one family that offer one set of ports. A slice holds part of one group.
type Group struct {
	Family    discoveryv1.AddressType
	Ports     []discoveryv1.EndpointPort
	Endpoints []discoveryv1.Endpoint
}

// GroupKey names a family and a set of ports, whatever their order.
type GroupKey string

// Key returns the key that the group's slices share.
func (g Group) Key() GroupKey { return groupKey(g.Family, g.Ports) }

// KeyOf returns the key of the group that a slice belongs to.
func KeyOf(slice *discoveryv1.EndpointSlice) GroupKey {
	return groupKey(slice.AddressType, slice.Ports)
}

func groupKey(family discoveryv1.AddressType, ports []discoveryv1.EndpointPort) GroupKey {
	parts := make([]string, len(ports))
	for i, p := range ports {
		parts[i] = portOfSlice(p).String()
	}
	slices.Sort(parts)
	return GroupKey(string(family) + " " + strings.Join(parts, " "))
}

// port is a port in a form that compares by value. The zero port stands for a subset with no ports.
type port struct {
	name        string
	number      int32
	protocol    corev1.Protocol
	appProtocol string
}

func portOfSubset(p corev1.EndpointPort) port {
	return port{p.Name, p.Port, p.Protocol, ptr.Deref(p.AppProtocol, "")}
}

func portOfSlice(p discoveryv1.EndpointPort) port {
	return port{ptr.Deref(p.Name, ""), ptr.Deref(p.Port, 0), ptr.Deref(p.Protocol, ""), ptr.Deref(p.AppProtocol, "")}
}

func (p port) String() string {
	return fmt.Sprintf("%s:%d/%s/%s", p.name, p.number, p.protocol, p.appProtocol)
}

func (p port) forSlice() discoveryv1.EndpointPort {
	out := discoveryv1.EndpointPort{Name: &p.name, Port: &p.number, Protocol: &p.protocol}
	if p.appProtocol != "" {
		out.AppProtocol = &p.appProtocol
	}
	return out
}

// portSets splits ports into as few lists as possible. The API server rejects a slice with two ports of one name.
func portSets(ports []port) [][]discoveryv1.EndpointPort {
	slices.SortFunc(ports, func(a, b port) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.number, b.number),
			cmp.Compare(a.protocol, b.protocol), cmp.Compare(a.appProtocol, b.appProtocol))
	})
	sets := [][]discoveryv1.EndpointPort{{}}
	uses := map[string]int{}
	for _, p := range ports {
		if p == (port{}) {
			continue
		}
		i := uses[p.name]
		uses[p.name]++
		if i == len(sets) {
			sets = append(sets, nil)
		}
		sets[i] = append(sets[i], p.forSlice())
	}
	return sets
}
