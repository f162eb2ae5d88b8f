//go:build live

package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/usher/usher/internal/testing/testmirror"
)

const mirrorLabel = "usher.dev/mirror"

// twins are two Endpoints objects of one name and content: the built-in controller's, then Usher's.
type twins [2]*corev1.Endpoints

func createTwins(t *testing.T, namespaces [2]string, name string, subsets ...corev1.EndpointSubset) (pair twins) {
	t.Helper()
	for i, namespace := range namespaces {
		pair[i] = testmirror.Endpoints(namespace, name, subsets...).DeepCopy()
		pair[i].Labels = map[string]string{"app": "db", discoveryv1.LabelManagedBy: "someone"}
		pair[i].Annotations = map[string]string{
			"note": "copied", corev1.LastAppliedConfigAnnotation: "{}", corev1.EndpointsLastChangeTriggerTime: "2026-01-01T00:00:00Z",
		}
	}
	testmirror.OptIn(pair[1])
	for _, e := range pair {
		noError(t, testmirror.Create(t.Context(), kube, e))
	}
	return pair
}

func (pair twins) update(t *testing.T, change func(*corev1.Endpoints)) {
	t.Helper()
	for _, e := range pair {
		noError(t, testmirror.Update(t.Context(), kube, e, func() { change(e) }))
	}
}

// awaitSame waits until both controllers serve subsets, in slices that differ only in how the addresses are spread.
func (pair twins) awaitSame(t *testing.T, subsets []corev1.EndpointSubset) {
	t.Helper()
	eventuallyWithin(t, 30*time.Second, "both controllers have mirrored the same", func(ctx context.Context) error {
		theirs, err1 := joinedSlices(ctx, testmirror.BuiltIn, pair[0], subsets)
		ours, err2 := joinedSlices(ctx, testmirror.Usher, pair[1], subsets)
		if diff := cmp.Diff(theirs, ours, cmpopts.EquateEmpty()); diff != "" {
			return errors.Join(err1, err2, fmt.Errorf("(-built-in +Usher):\n%s", diff))
		}
		return errors.Join(err1, err2)
	})
}

// joinedSlices joins the slices that are alike in all but their endpoints, and blanks what must differ between twins.
func joinedSlices(ctx context.Context, manager string, e *corev1.Endpoints, subsets []corev1.EndpointSubset) (map[string][]discoveryv1.Endpoint, error) {
	found, err := testmirror.Slices(ctx, kube, manager, e)
	if err != nil {
		return nil, err
	}
	if err := testmirror.Check(subsets, found, 1000); err != nil {
		return nil, fmt.Errorf("%s: %w", manager, err)
	}
	joined := map[string][]discoveryv1.Endpoint{}
	for _, slice := range found {
		if !metav1.IsControlledBy(&slice, e) {
			return nil, fmt.Errorf("%s is owned by %v", slice.Name, slice.OwnerReferences)
		}
		slice.OwnerReferences[0].UID = ""
		delete(slice.Labels, discoveryv1.LabelManagedBy)
		delete(slice.Labels, mirrorLabel)
		slices.SortFunc(slice.Ports, func(a, b discoveryv1.EndpointPort) int { return strings.Compare(*a.Name, *b.Name) })
		shared := discoveryv1.EndpointSlice{AddressType: slice.AddressType, Ports: slice.Ports, ObjectMeta: metav1.ObjectMeta{
			Name: slice.Name[:strings.LastIndex(slice.Name, "-")], Labels: slice.Labels, Annotations: slice.Annotations, OwnerReferences: slice.OwnerReferences,
		}}
		key, err := json.Marshal(shared)
		if err != nil {
			return nil, err
		}
		joined[string(key)] = append(joined[string(key)], slice.Endpoints...)
	}
	for _, endpoints := range joined {
		slices.SortFunc(endpoints, func(a, b discoveryv1.Endpoint) int { return strings.Compare(a.String(), b.String()) })
	}
	return joined, nil
}

func differentialCases() map[string][]corev1.EndpointSubset {
	type ports = []corev1.EndpointPort
	addresses, http, https := testmirror.Addresses, testmirror.Port("http", 80), testmirror.Port("https", 443)
	return map[string][]corev1.EndpointSubset{
		"dual-stack": {testmirror.HTTP(addresses("192.0.2.1", "2001:db8::1", "192.0.2.2", "2001:DB8:0::2"))},
		"several-subsets": {
			{Addresses: addresses("192.0.2.1", "192.0.2.2"), Ports: ports{http, https}},
			{Addresses: addresses("192.0.2.3"), Ports: ports{http}},
			{Addresses: addresses("192.0.2.2", "192.0.2.1"), Ports: ports{{Name: "dns", Port: 53, Protocol: corev1.ProtocolUDP}}},
		},
		"not-ready": {
			{Addresses: addresses("192.0.2.1", "192.0.2.2"), NotReadyAddresses: addresses("192.0.2.3"), Ports: ports{http, https}},
			{NotReadyAddresses: addresses("192.0.2.1"), Ports: ports{http}},
		},
		"no-ports": {{Addresses: addresses("192.0.2.1"), NotReadyAddresses: addresses("2001:db8::1")}, testmirror.HTTP(addresses("192.0.2.2"))},
		"described": {{
			Addresses: []corev1.EndpointAddress{
				{IP: "192.0.2.1", Hostname: "a", NodeName: new("node"), TargetRef: &corev1.ObjectReference{Kind: "Pod", Namespace: "x", Name: "a", UID: "1"}},
				{IP: "192.0.2.1", TargetRef: &corev1.ObjectReference{Kind: "Pod", Namespace: "x", Name: "b", UID: "2"}},
			},
			Ports: ports{{Port: 9000, Protocol: corev1.ProtocolTCP, AppProtocol: new("kubernetes.io/h2c")}},
		}},
		"at-the-cap": {{Addresses: testmirror.Fleet("10.200.0.1", 600), NotReadyAddresses: testmirror.Fleet("2001:db8::1", 400), Ports: ports{http}}},
	}
}

func TestMirroringEqualsTheBuiltInController(t *testing.T) {
	installUsher(t, nil)
	namespaces := [2]string{newNamespace(t, "built-in"), newNamespace(t, "mirrored")}
	plain := []corev1.EndpointSubset{testmirror.HTTP(testmirror.Fleet("192.0.2.1", 3))}

	for name, subsets := range differentialCases() {
		t.Run(name, func(t *testing.T) { createTwins(t, namespaces, name, subsets...).awaitSame(t, subsets) })
	}
	t.Run("random-edits", func(t *testing.T) {
		pair := createTwins(t, namespaces, "edited")
		for seed := range 30 {
			subsets := rapid.Custom(func(t *rapid.T) []corev1.EndpointSubset { return testmirror.Edit(t, pair[0].Subsets) }).Example(seed)
			pair.update(t, func(e *corev1.Endpoints) { e.Subsets = subsets })
			pair.awaitSame(t, subsets)
		}
	})
	t.Run("election-lock", func(t *testing.T) {
		pair := createTwins(t, namespaces, "lock", plain...)
		pair.awaitSame(t, plain)
		pair.update(t, func(e *corev1.Endpoints) { e.Annotations["control-plane.alpha.kubernetes.io/leader"] = "{}" })
		pair.awaitSame(t, nil)
	})
	t.Run("selector", func(t *testing.T) {
		pair := createTwins(t, namespaces, "selector", plain...)
		pair.awaitSame(t, plain)
		pair.setSelector(t, map[string]string{"app": "none"})
		pair.awaitSame(t, nil)
		eventually(t, "the Endpoints controller has emptied both objects", func(ctx context.Context) error {
			return errors.Join(checkEmptied(ctx, pair[0]), checkEmptied(ctx, pair[1]))
		})
		pair.setSelector(t, nil)
		pair.update(t, func(e *corev1.Endpoints) { e.Subsets = plain })
		pair.awaitSame(t, plain)
	})
}

// setSelector labels the Services too: once they select, their labels replace those of the Endpoints.
func (pair twins) setSelector(t *testing.T, selector map[string]string) {
	t.Helper()
	for i, labels := range []map[string]string{nil, {mirrorLabel: "true"}} {
		service := testmirror.Service(pair[i])
		noError(t, testmirror.Update(t.Context(), kube, service, func() { service.Labels, service.Spec.Selector = maps.Clone(labels), selector }))
	}
}

func checkEmptied(ctx context.Context, e *corev1.Endpoints) error {
	current, err := clientset.CoreV1().Endpoints(e.Namespace).Get(ctx, e.Name, metav1.GetOptions{})
	if err == nil && len(current.Subsets) > 0 {
		return fmt.Errorf("%s still has addresses", e.Name)
	}
	return err
}
