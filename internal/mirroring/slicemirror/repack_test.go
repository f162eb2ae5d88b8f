package slicemirror_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/usher/usher/internal/mirroring/slicemirror"
	"github.com/usher/usher/internal/testing/testmirror"
)

type (
	subsets = []corev1.EndpointSubset
	ports   = []corev1.EndpointPort
)

var (
	addresses   = testmirror.Addresses
	http, https = testmirror.Port("http", 80), testmirror.Port("https", 443)
)

func repack(t interface{ Fatal(...any) }, from subsets) slicemirror.Desired {
	desired, err := slicemirror.Repack(from)
	if err != nil {
		t.Fatal(err)
	}
	return desired
}

// describe gives a line for each group. An address that is not ready has a "!" before it.
func describe(desired slicemirror.Desired) []string {
	var lines []string
	for _, group := range desired.Groups {
		words := []string{string(group.Family)}
		for _, p := range group.Ports {
			words = append(words, fmt.Sprint(*p.Name, ":", *p.Port))
		}
		for _, e := range group.Endpoints {
			words = append(words, map[bool]string{false: "!"}[*e.Conditions.Ready]+e.Addresses[0])
		}
		lines = append(lines, strings.Join(words, " "))
	}
	slices.Sort(lines)
	return lines
}

func TestRepack(t *testing.T) {
	pod := func(name string) corev1.EndpointAddress {
		return corev1.EndpointAddress{IP: "10.0.0.1", TargetRef: &corev1.ObjectReference{Name: name, UID: types.UID(name)}}
	}
	h2c := func() ports { return ports{{Name: "rpc", Port: 90, AppProtocol: new("h2c")}} }
	for name, test := range map[string]struct {
		subsets       subsets
		want, invalid []string
	}{
		"nothing": {},
		"families part": {
			subsets: subsets{testmirror.HTTP(addresses("10.0.0.1", "fd00::1"))},
			want:    []string{"IPv4 http:80 10.0.0.1", "IPv6 http:80 fd00::1"},
		},
		"addresses are written canonically": {
			subsets: subsets{testmirror.HTTP(addresses("010.0.0.1", "10.0.0.1", "::ffff:10.0.0.2", "FD00:0::1"))},
			want:    []string{"IPv4 http:80 10.0.0.1 10.0.0.2", "IPv6 http:80 fd00::1"},
		},
		"not ready beats ready": {
			subsets: subsets{testmirror.HTTP(addresses("10.0.0.1", "10.0.0.2")), {NotReadyAddresses: addresses("10.0.0.1"), Ports: ports{http}}},
			want:    []string{"IPv4 http:80 !10.0.0.1 10.0.0.2"},
		},
		"ports with the same addresses merge": {
			subsets: subsets{testmirror.HTTP(addresses("10.0.0.1")), {Addresses: addresses("10.0.0.1"), Ports: ports{https}}},
			want:    []string{"IPv4 http:80 https:443 10.0.0.1"},
		},
		"ports with other addresses part": {
			subsets: subsets{{Addresses: addresses("10.0.0.1"), Ports: ports{http, https}}, testmirror.HTTP(addresses("10.0.0.2"))},
			want:    []string{"IPv4 http:80 10.0.0.1 10.0.0.2", "IPv4 https:443 10.0.0.1"},
		},
		"two ports of one name never share a slice": {
			subsets: subsets{testmirror.HTTP(addresses("10.0.0.1")), {Addresses: addresses("10.0.0.1"), Ports: ports{testmirror.Port("http", 81)}}},
			want:    []string{"IPv4 http:80 10.0.0.1", "IPv4 http:81 10.0.0.1"},
		},
		"appProtocol compares by value": {
			subsets: subsets{{Addresses: addresses("10.0.0.1"), Ports: h2c()}, {Addresses: addresses("10.0.0.2"), Ports: h2c()}},
			want:    []string{"IPv4 rpc:90 10.0.0.1 10.0.0.2"},
		},
		"no ports": {
			subsets: subsets{{Addresses: addresses("10.0.0.1")}, testmirror.HTTP(addresses("10.0.0.2"))},
			want:    []string{"IPv4 10.0.0.1", "IPv4 http:80 10.0.0.2"},
		},
		"two pods on one IP": {
			subsets: subsets{testmirror.HTTP([]corev1.EndpointAddress{pod("a"), pod("b"), pod("a")})},
			want:    []string{"IPv4 http:80 10.0.0.1 10.0.0.1"},
		},
		"invalid addresses": {
			subsets: subsets{testmirror.HTTP(addresses("db.example", "", "127.0.0.1", "10.0.0.1", "fe80::1", "0.0.0.0", "fd00::1%eth0"))},
			want:    []string{"IPv4 http:80 10.0.0.1"},
			invalid: []string{"db.example", "", "127.0.0.1", "fe80::1", "0.0.0.0", "fd00::1%eth0"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			desired := repack(t, test.subsets)
			if diff := cmp.Diff(test.want, describe(desired)); diff != "" {
				t.Errorf("groups (-want +got):\n%s", diff)
			}
			if !slices.Equal(desired.Invalid, test.invalid) {
				t.Errorf("invalid addresses are %q; want %q", desired.Invalid, test.invalid)
			}
		})
	}
}

func TestBuiltInCapSpansFamiliesAndSubsetsOfOnePortSet(t *testing.T) {
	desired := repack(t, subsets{
		testmirror.HTTP(testmirror.Fleet("10.0.0.1", 700)),
		testmirror.HTTP(testmirror.Fleet("fd00::1", 700)),
		{Addresses: testmirror.Fleet("10.1.0.1", 1000), Ports: ports{https}},
	})
	if desired.OverBuiltInCap != 400 {
		t.Errorf("%d addresses are over the cap; want 400", desired.OverBuiltInCap)
	}
}

func TestRepackRefusesOnlyPortsThatMultiplyAddresses(t *testing.T) {
	wide := corev1.EndpointSubset{Addresses: testmirror.Fleet("10.0.0.1", 5000)}
	var narrow subsets
	for i := range int32(1000) {
		p := testmirror.Port(fmt.Sprint("p", i), i+1)
		wide.Ports = append(wide.Ports, p)
		narrow = append(narrow, corev1.EndpointSubset{Addresses: addresses(fmt.Sprintf("fd00::%d", i)), Ports: ports{p}})
	}
	if groups := repack(t, subsets{wide}).Groups; len(groups) != 1 {
		t.Errorf("one subset gave %d groups", len(groups))
	}
	if _, err := slicemirror.Repack(append(narrow, wide)); !errors.Is(err, slicemirror.ErrTooLarge) {
		t.Errorf("got %v; want ErrTooLarge", err)
	}
}

func TestCoveredBy(t *testing.T) {
	fleet := func(first string, n int) subsets { return subsets{testmirror.HTTP(testmirror.Fleet(first, n))} }
	for name, test := range map[string]struct {
		wanted, builtIn subsets
		want            bool
	}{
		"nothing to cover":        {want: true},
		"no slices":               {wanted: fleet("10.0.0.1", 2)},
		"all":                     {fleet("10.0.0.1", 2), fleet("10.0.0.1", 2), true},
		"as many, but other ones": {fleet("10.0.0.1", 2), fleet("10.0.0.2", 2), false},
		"one family of two":       {append(fleet("10.0.0.1", 2), fleet("fd00::1", 1)...), fleet("10.0.0.1", 2), false},
		"another port":            {fleet("10.0.0.1", 1), subsets{{Addresses: addresses("10.0.0.1"), Ports: ports{https}}}, false},
		"no ports":                {subsets{{Addresses: addresses("10.0.0.1")}}, subsets{{Addresses: addresses("10.0.0.1")}}, true},
		"up to the cap":           {fleet("10.0.0.1", 1500), fleet("10.0.1.1", 1000), true},
		"short of the cap":        {fleet("10.0.0.1", 1500), fleet("10.0.0.1", 999), false},
	} {
		t.Run(name, func(t *testing.T) {
			builtIn := &store{}
			builtIn.sync(t, test.builtIn, slicemirror.BuiltInCap)
			if got := repack(t, test.wanted).CoveredBy(builtIn.slices); got != test.want {
				t.Errorf("got %t; want %t", got, test.want)
			}
		})
	}
}
