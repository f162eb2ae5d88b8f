package slicemirror_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/usher/usher/internal/mirroring/slicemirror"
	"github.com/usher/usher/internal/testing/testmirror"
)

// store stands in for the API server.
type store struct {
	slices  []discoveryv1.EndpointSlice
	created int
}

func (s *store) apply(write slicemirror.Write) {
	slice := *write.Slice.DeepCopy()
	if write.Operation == slicemirror.Create {
		s.created++
		slice.Name = fmt.Sprint(slice.GenerateName, s.created)
	}
	s.slices = slices.DeleteFunc(slices.Clone(s.slices), func(old discoveryv1.EndpointSlice) bool { return old.Name == slice.Name })
	if write.Operation != slicemirror.Delete {
		s.slices = append(s.slices, slice)
	}
}

func (s *store) plan(t interface{ Fatal(...any) }, from subsets, size int) slicemirror.Plan {
	return slicemirror.NewPlan(testmirror.Endpoints("team", "db", from...), repack(t, from), s.slices, size)
}

func (s *store) sync(t interface{ Fatal(...any) }, from subsets, size int) slicemirror.Plan {
	plan := s.plan(t, from, size)
	for _, write := range plan {
		s.apply(write)
	}
	return plan
}

func TestPlansConvergeWithNoGap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var current subsets
		s, size := &store{}, 3
		t.Repeat(map[string]func(*rapid.T){
			"edit":   func(t *rapid.T) { current = testmirror.Edit(t, current) },
			"resize": func(t *rapid.T) { size = rapid.IntRange(1, 8).Draw(t, "size") },
			"crash": func(t *rapid.T) {
				plan := s.plan(t, current, size)
				for _, write := range plan[:rapid.IntRange(0, len(plan)).Draw(t, "writes")] {
					s.apply(write)
				}
			},
			"sync": func(t *rapid.T) {
				states := []map[string]string{testmirror.IPs(s.slices)}
				for _, write := range s.plan(t, current, size) {
					s.apply(write)
					states = append(states, testmirror.IPs(s.slices))
				}
				if err := testmirror.Check(current, s.slices, size); err != nil {
					t.Fatal(err)
				}
				if again := s.plan(t, current, size); len(again) > 0 {
					t.Fatalf("a second plan has %d writes", len(again))
				}
				for ip := range states[0] {
					for i, state := range states {
						if state[ip] == "" && states[len(states)-1][ip] != "" {
							t.Fatalf("%s is in no slice after write %d", ip, i)
						}
					}
				}
			},
		})
	})
}

func TestAddressesKeepTheirSlices(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, pool := &store{}, testmirror.Fleet("10.0.0.1", 30)
		for range 10 {
			hosts := rapid.Permutation(pool).Draw(t, "order")[:rapid.IntRange(1, len(pool)).Draw(t, "hosts")]
			ready := rapid.IntRange(0, len(hosts)).Draw(t, "ready")
			before := testmirror.IPs(s.slices)
			s.sync(t, subsets{{Addresses: hosts[:ready], NotReadyAddresses: hosts[ready:], Ports: ports{http}}}, 4)
			for ip, home := range testmirror.IPs(s.slices) {
				if before[ip] != "" && before[ip] != home {
					t.Fatalf("%s moved from %s to %s", ip, before[ip], home)
				}
			}
		}
	})
}

func TestWritesForAnEditOfFiveThousandAddresses(t *testing.T) {
	for name, test := range map[string]struct {
		edit    func(*corev1.EndpointSubset)
		writes  int
		changes slicemirror.Changes
	}{
		"reorder":  {func(s *corev1.EndpointSubset) { slices.Reverse(s.Addresses) }, 0, slicemirror.Changes{}},
		"add":      {func(s *corev1.EndpointSubset) { s.Addresses = append(addresses("10.9.0.1"), s.Addresses...) }, 1, slicemirror.Changes{Added: 1}},
		"remove":   {func(s *corev1.EndpointSubset) { s.Addresses = s.Addresses[1:] }, 1, slicemirror.Changes{Removed: 1}},
		"replace":  {func(s *corev1.EndpointSubset) { s.Addresses[2500].IP = "10.9.0.1" }, 1, slicemirror.Changes{Added: 1, Removed: 1}},
		"hostname": {func(s *corev1.EndpointSubset) { s.Addresses[2500].Hostname = "db" }, 1, slicemirror.Changes{Added: 1, Removed: 1}},
		"node":     {func(s *corev1.EndpointSubset) { s.Addresses[2500].NodeName = new("n") }, 1, slicemirror.Changes{Updated: 1}},
		"not ready": {
			func(s *corev1.EndpointSubset) { s.NotReadyAddresses, s.Addresses = s.Addresses[:1], s.Addresses[1:] },
			1, slicemirror.Changes{Updated: 1},
		},
		"port": {func(s *corev1.EndpointSubset) { s.Ports[0].Port++ }, 50, slicemirror.Changes{Added: 5000, Removed: 5000}},
	} {
		t.Run(name, func(t *testing.T) {
			s, fleet := &store{}, subsets{testmirror.HTTP(testmirror.Fleet("10.0.0.1", 5000))}
			s.sync(t, fleet, 100)
			test.edit(&fleet[0])
			if plan := s.sync(t, fleet, 100); len(plan) != test.writes || plan.Changes() != test.changes {
				t.Errorf("%d writes make %+v; want %d to make %+v", len(plan), plan.Changes(), test.writes, test.changes)
			}
			if err := testmirror.Check(fleet, s.slices, 100); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestSliceMetadata(t *testing.T) {
	endpoints := testmirror.Endpoints("team", "db", testmirror.HTTP(addresses("10.0.0.1")))
	endpoints.UID = "first"
	endpoints.Labels = slicemirror.Held(map[string]string{"app": "db", discoveryv1.LabelManagedBy: "someone"})
	endpoints.Annotations = map[string]string{"note": "kept", corev1.LastAppliedConfigAnnotation: "{}", corev1.EndpointsLastChangeTriggerTime: "now"}
	desired, s := repack(t, endpoints.Subsets), &store{}

	plan := slicemirror.NewPlan(endpoints, desired, nil, 100)
	want := metav1.ObjectMeta{
		Namespace: "team", GenerateName: "db-",
		Labels:      map[string]string{"app": "db", discoveryv1.LabelManagedBy: testmirror.Usher, discoveryv1.LabelServiceName: "db"},
		Annotations: map[string]string{"note": "kept"},
		OwnerReferences: []metav1.OwnerReference{
			{APIVersion: "v1", Kind: "Endpoints", Name: "db", UID: "first", Controller: new(true), BlockOwnerDeletion: new(true)},
		},
	}
	if diff := cmp.Diff(want, plan[0].Slice.ObjectMeta); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	s.apply(plan[0])

	endpoints.UID = "second"
	if plan := slicemirror.NewPlan(endpoints, desired, s.slices, 100); len(plan) != 1 || plan[0].Slice.OwnerReferences[0].UID != "second" {
		t.Errorf("a new owner gave %v; want one write", plan)
	}
	endpoints.DeletionTimestamp = new(metav1.Now())
	if plan := slicemirror.NewPlan(endpoints, desired, nil, 100); len(plan) != 0 {
		t.Errorf("a terminating owner gave %v; want no writes", plan)
	}
}

func TestUnmarkedRestoresTheLabels(t *testing.T) {
	for _, labels := range []map[string]string{
		{"app": "db"},
		{discoveryv1.LabelSkipMirror: "true"},
		{discoveryv1.LabelSkipMirror: "false"},
		{discoveryv1.LabelSkipMirror: ""},
	} {
		held := slicemirror.Held(labels)
		if held[discoveryv1.LabelSkipMirror] != "true" {
			t.Errorf("%v, held, is %v, which the built-in controller mirrors", labels, held)
		}
		releasing := slicemirror.Releasing(held, "token")
		if releasing[discoveryv1.LabelSkipMirror] != labels[discoveryv1.LabelSkipMirror] {
			t.Errorf("%v, releasing, is %v", labels, releasing)
		}
		for _, marked := range []map[string]string{held, releasing, slicemirror.Held(releasing), slicemirror.Held(held)} {
			if diff := cmp.Diff(labels, slicemirror.Unmarked(marked)); diff != "" {
				t.Errorf("%v, unmarked (-want +got):\n%s", marked, diff)
			}
		}
	}
}

func BenchmarkPlanOneChange(b *testing.B) {
	for _, n := range []int{500, 5000, 50000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s, fleet := &store{}, subsets{testmirror.HTTP(testmirror.Fleet("10.0.0.1", n))}
			s.sync(b, fleet, 100)
			fleet[0].Addresses[n/2].IP = "10.9.0.1"
			for b.Loop() {
				s.plan(b, fleet, 100)
			}
		})
	}
}
