package testmirror

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
)

// The pools are small, so that subsets often share an address or a port.
const (
	poolSize   = 24
	maxSubsets = 4
)

var portLists = [][]corev1.EndpointPort{
	nil,
	{Port("http", 80)},
	{Port("http", 8080)},
	{Port("http", 80), Port("https", 443)},
	{Port("https", 443), {Name: "dns", Port: 53, Protocol: corev1.ProtocolUDP}},
	{{Name: "rpc", Port: 9000, Protocol: corev1.ProtocolTCP, AppProtocol: new("kubernetes.io/h2c")}},
}

// Edit returns subsets after one random edit. The API server accepts the result, and so does Wanted.
func Edit(t *rapid.T, subsets []corev1.EndpointSubset) []corev1.EndpointSubset {
	subsets = Endpoints("", "", subsets...).DeepCopy().Subsets
	i := rapid.IntRange(0, min(len(subsets), maxSubsets-1)).Draw(t, "subset")
	if i == len(subsets) {
		subsets = append(subsets, corev1.EndpointSubset{Ports: rapid.SampledFrom(portLists).Draw(t, "ports")})
	}
	subset := &subsets[i]
	some := func(addresses []corev1.EndpointAddress) int {
		return rapid.IntRange(0, len(addresses)).Draw(t, "count")
	}
	switch edit := rapid.SampledFrom([]string{"add", "remove", "fail", "recover", "shuffle", "ports", "drop"}).Draw(t, "edit"); {
	case edit == "add" || len(subset.Addresses)+len(subset.NotReadyAddresses) == 0:
		for _, n := range rapid.SliceOfN(rapid.IntRange(1, poolSize), 1, poolSize).Draw(t, "hosts") {
			subset.Addresses = append(subset.Addresses, poolAddress(n, subset.Ports == nil))
		}
	case edit == "remove":
		subset.Addresses = subset.Addresses[some(subset.Addresses):]
	case edit == "fail":
		n := some(subset.Addresses)
		subset.Addresses, subset.NotReadyAddresses = subset.Addresses[n:], slices.Concat(subset.NotReadyAddresses, subset.Addresses[:n])
	case edit == "recover":
		subset.Addresses, subset.NotReadyAddresses = slices.Concat(subset.Addresses, subset.NotReadyAddresses), nil
	case edit == "shuffle":
		subset.Addresses = rapid.Permutation(subset.Addresses).Draw(t, "order")
	case edit == "ports" && subset.Ports != nil:
		subset.Ports = rapid.SampledFrom(portLists[1:]).Draw(t, "ports")
	case edit == "drop":
		*subset = corev1.EndpointSubset{}
	}
	subsets = slices.DeleteFunc(subsets, func(s corev1.EndpointSubset) bool { return len(s.Addresses)+len(s.NotReadyAddresses) == 0 })
	describe(subsets, rapid.SampledFrom([]int{0, 0, 0, 1, 2}).Draw(t, "description"))
	return subsets
}

func poolAddress(n int, portless bool) corev1.EndpointAddress {
	if portless {
		n += poolSize
	}
	if n%3 == 0 {
		return corev1.EndpointAddress{IP: fmt.Sprintf("2001:db8::%d", n)}
	}
	return corev1.EndpointAddress{IP: fmt.Sprintf("192.0.2.%d", n)}
}

// describe gives some IPs a hostname, a node or a target, the same wherever the IP appears.
func describe(subsets []corev1.EndpointSubset, version int) {
	for _, subset := range subsets {
		for _, addresses := range [][]corev1.EndpointAddress{subset.Addresses, subset.NotReadyAddresses} {
			for i, a := range addresses {
				a = corev1.EndpointAddress{IP: a.IP}
				switch name := fmt.Sprint("v", version); a.IP[len(a.IP)-1] {
				case '1':
					a.Hostname = name
				case '2':
					a.NodeName = &name
				case '3':
					a.TargetRef = &corev1.ObjectReference{Kind: "Pod", Name: name}
				}
				addresses[i] = a
			}
		}
	}
}
