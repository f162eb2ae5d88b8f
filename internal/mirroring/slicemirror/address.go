package slicemirror

import (
	"net"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

// identity tells whether two endpoints are the same one, perhaps in different states.
type identity struct {
	ip, hostname, targetNamespace, targetName string
}

func identityOf(endpoint *discoveryv1.Endpoint) identity {
	id := identity{hostname: ptr.Deref(endpoint.Hostname, "")}
	if len(endpoint.Addresses) > 0 {
		id.ip = endpoint.Addresses[0]
	}
	if ref := endpoint.TargetRef; ref != nil {
		id.targetNamespace, id.targetName = ref.Namespace, ref.Name
	}
	return id
}

// address is an endpoint without its readiness, which may differ from port to port.
type address struct {
	family   discoveryv1.AddressType
	endpoint discoveryv1.Endpoint
}

type ipAndTarget struct {
	ip  string
	uid types.UID
}

// addressBook numbers the distinct addresses of an Endpoints object. If an address is listed twice, the first
// entry gives its hostname, node and target.
type addressBook struct {
	addresses  []address
	byTarget   map[ipAndTarget]int
	byIdentity map[identity]int
}

func newAddressBook(size int) *addressBook {
	return &addressBook{
		addresses:  make([]address, 0, size),
		byTarget:   make(map[ipAndTarget]int, size),
		byIdentity: make(map[identity]int, size),
	}
}

// number returns the index of an address in the book, or false if no slice may hold it.
func (b *addressBook) number(from *corev1.EndpointAddress) (int, bool) {
	ip := netutils.ParseIPSloppy(from.IP)
	if !allowedInSlice(ip) {
		return 0, false
	}
	key := ipAndTarget{ip: ip.String()}
	if from.TargetRef != nil {
		key.uid = from.TargetRef.UID
	}
	if n, ok := b.byTarget[key]; ok {
		return n, true
	}

	entry := address{
		family:   discoveryv1.AddressTypeIPv6,
		endpoint: discoveryv1.Endpoint{Addresses: []string{key.ip}, NodeName: from.NodeName, TargetRef: from.TargetRef},
	}
	if ip.To4() != nil {
		entry.family = discoveryv1.AddressTypeIPv4
	}
	if from.Hostname != "" {
		entry.endpoint.Hostname = &from.Hostname
	}
	id := identityOf(&entry.endpoint)
	n, ok := b.byIdentity[id]
	if !ok {
		n = len(b.addresses)
		b.addresses = append(b.addresses, entry)
		b.byIdentity[id] = n
	}
	b.byTarget[key] = n
	return n, true
}

// allowedInSlice is the API server's rule. One address that breaks it would cause the whole slice to be rejected.
func allowedInSlice(ip net.IP) bool {
	return ip != nil && !ip.IsUnspecified() && !ip.IsLoopback() && !ip.IsLinkLocalUnicast() && !ip.IsLinkLocalMulticast()
}
