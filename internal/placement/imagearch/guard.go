package imagearch

import (
	"context"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// A pod's author chooses the host that we dial, and through it any redirect and token realm.
// The guard keeps them away from this pod, its node and the cloud's metadata services.

var (
	forbiddenRanges = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("::/96"),              // IPv4-compatible
		netip.MustParsePrefix("100.100.100.200/32"), // Alibaba Cloud
		netip.MustParsePrefix("168.63.129.16/32"),   // Azure's host agent
		netip.MustParsePrefix("192.0.0.192/32"),     // Oracle Cloud
		netip.MustParsePrefix("fd00:c1::a9fe:a9fe/128"),
		netip.MustParsePrefix("fd00:ec2::/32"),    // AWS, with EKS Pod Identity
		netip.MustParsePrefix("fd20:ce::254/128"), // Google Cloud
	}
	nat64 = netip.MustParsePrefix("64:ff9b::/96")

	// Names that mean something else on a proxy, and numbers such as 0x7f.1 that it may read as addresses.
	forbiddenNames = regexp.MustCompile(`(^|\.)(localhost|[0-9]+|0x[0-9a-f]*)$|^metadata(\.google\.internal|\.goog)?$`)
)

// permitted reports whether an address may be dialled. Private ranges are allowed, because many registries use them.
func permitted(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	// This rules out loopback, link-local, unspecified, multicast and broadcast addresses.
	return addr.IsGlobalUnicast() &&
		!slices.ContainsFunc(forbiddenRanges, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

// guardDial is a net.Dialer's Control. It sees the address after resolution, so a DNS record cannot bypass it.
func guardDial(_, address string, _ syscall.RawConn) error {
	if addrPort, err := netip.ParseAddrPort(address); err != nil || !permitted(addrPort.Addr()) {
		return Forbidden
	}
	return nil
}

type lookupIP func(ctx context.Context, network, host string) ([]netip.Addr, error)

// guardProxied checks a host that a proxy will dial for us.
func guardProxied(ctx context.Context, host string, lookup lookupIP) error {
	var addrs []netip.Addr
	if addr, err := netip.ParseAddr(host); err == nil {
		addrs = append(addrs, addr)
	} else if forbiddenNames.MatchString(strings.TrimSuffix(strings.ToLower(host), ".")) {
		return fmt.Errorf("%s: %w", host, Forbidden)
	} else {
		// Behind a proxy it is common that only the proxy can resolve outside names.
		addrs, _ = lookup(ctx, "ip", host)
	}
	for _, addr := range addrs {
		if !permitted(addr) {
			return fmt.Errorf("%s is %s: %w", host, addr, Forbidden)
		}
	}
	return nil
}
