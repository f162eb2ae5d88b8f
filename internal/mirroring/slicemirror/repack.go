// Package slicemirror decides which EndpointSlices mirror an Endpoints object, and which writes lead to them.
// It does no I/O and changes none of its arguments, but its results share memory with them.
package slicemirror

import (
	"encoding/binary"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
)

// MaxEntries bounds the addresses of one Endpoints object, each counted once for every set of ports that it is
// grouped under. It is more than twice what etcd can store in one object, so it is reached only if subsets
// share some of their ports.
const MaxEntries = 250_000

// ErrTooLarge is returned for an Endpoints object that exceeds MaxEntries.
var ErrTooLarge = fmt.Errorf("subsets: grouped by port, the addresses come to more than %d entries; "+
	"list the same ports in subsets that share a port, or split the Service", MaxEntries)

// Desired is what the slices of an Endpoints object should hold.
type Desired struct {
	Groups []Group
	// Invalid lists the addresses that no slice may hold, as they were written.
	Invalid []string
	// OverBuiltInCap counts the addresses that the built-in controller would leave out.
	OverBuiltInCap int
}

// member is an address's number, doubled, plus one if it is ready. Sorting puts not-ready first.
type member int

func (m member) number() int { return int(m >> 1) }
func (m member) ready() bool { return m&1 == 1 }

// offer is a set of addresses and all the ports that exactly those addresses offer.
type offer struct {
	members []member
	ports   []port
}

// Repack groups addresses as the built-in controller does: ports share a group when the same addresses offer
// them with the same readiness, and an address listed as both ready and not ready is not ready.
func Repack(subsets []corev1.EndpointSubset) (Desired, error) {
	book, members, invalid := numberAddresses(subsets)
	offers, err := mergePorts(subsets, members)
	if err != nil {
		return Desired{}, err
	}

	desired := Desired{Invalid: invalid}
	entries := 0
	for _, o := range offers {
		sets := portSets(o.ports)
		if entries += len(sets) * len(o.members); entries > MaxEntries {
			return Desired{}, ErrTooLarge
		}
		desired.OverBuiltInCap += max(0, len(o.members)-BuiltInCap)
		for _, family := range []discoveryv1.AddressType{discoveryv1.AddressTypeIPv4, discoveryv1.AddressTypeIPv6} {
			endpoints := o.endpoints(book, family)
			if len(endpoints) == 0 {
				continue
			}
			for _, ports := range sets {
				desired.Groups = append(desired.Groups, Group{Family: family, Ports: ports, Endpoints: endpoints})
			}
		}
	}
	return desired, nil
}

// numberAddresses returns the valid addresses, the members of each subset, and the invalid addresses.
func numberAddresses(subsets []corev1.EndpointSubset) (book []address, members [][]member, invalid []string) {
	total := 0
	for _, subset := range subsets {
		total += len(subset.Addresses) + len(subset.NotReadyAddresses)
	}
	numbers := newAddressBook(total)
	members = make([][]member, len(subsets))
	for i, subset := range subsets {
		add := func(addresses []corev1.EndpointAddress, readyBit member) {
			for j := range addresses {
				if n, ok := numbers.number(&addresses[j]); ok {
					members[i] = append(members[i], member(n<<1)|readyBit)
				} else {
					invalid = append(invalid, addresses[j].IP)
				}
			}
		}
		add(subset.Addresses, 1)
		add(subset.NotReadyAddresses, 0)
	}
	return numbers.addresses, members, invalid
}

// mergePorts computes the addresses once for all the ports that appear in the same subsets, so that the cost of a subset
// is the sum of its ports and addresses, not their product.
func mergePorts(subsets []corev1.EndpointSubset, members [][]member) ([]*offer, error) {
	ports, appearsIn := indexPorts(subsets)
	var offers []*offer
	bySubsets, byMembers := map[string]*offer{}, map[string]*offer{}
	work := 0
	for _, p := range ports {
		subsetsKey := fingerprint(appearsIn[p])
		if bySubsets[subsetsKey] == nil {
			var union []member
			for _, i := range appearsIn[p] {
				if work += len(members[i]); work > MaxEntries {
					return nil, ErrTooLarge
				}
				union = append(union, members[i]...)
			}
			slices.Sort(union)
			union = slices.CompactFunc(union, func(a, b member) bool { return a.number() == b.number() })
			membersKey := fingerprint(union)
			if byMembers[membersKey] == nil {
				byMembers[membersKey] = &offer{members: union}
				offers = append(offers, byMembers[membersKey])
			}
			bySubsets[subsetsKey] = byMembers[membersKey]
		}
		bySubsets[subsetsKey].ports = append(bySubsets[subsetsKey].ports, p)
	}
	return offers, nil
}

// indexPorts returns the distinct ports in order of appearance, and the subsets that list each.
func indexPorts(subsets []corev1.EndpointSubset) ([]port, map[port][]int) {
	var ports []port
	appearsIn := map[port][]int{}
	for i, subset := range subsets {
		listed := subset.Ports
		if len(listed) == 0 {
			listed = []corev1.EndpointPort{{}}
		}
		for _, from := range listed {
			p := portOfSubset(from)
			seen := appearsIn[p]
			if len(seen) == 0 {
				ports = append(ports, p)
			}
			if len(seen) == 0 || seen[len(seen)-1] != i {
				appearsIn[p] = append(seen, i)
			}
		}
	}
	return ports, appearsIn
}

func fingerprint[T ~int](numbers []T) string {
	key := make([]byte, 0, 3*len(numbers))
	for _, n := range numbers {
		key = binary.AppendVarint(key, int64(n))
	}
	return string(key)
}

func (o *offer) endpoints(book []address, family discoveryv1.AddressType) []discoveryv1.Endpoint {
	var endpoints []discoveryv1.Endpoint
	for i, m := range o.members {
		a := &book[m.number()]
		if a.family != family {
			continue
		}
		if endpoints == nil {
			endpoints = make([]discoveryv1.Endpoint, 0, len(o.members)-i)
		}
		endpoint := a.endpoint
		endpoint.Conditions.Ready = new(m.ready())
		endpoints = append(endpoints, endpoint)
	}
	return endpoints
}
