package mirroring

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testmirror"
)

// history is a random life of two Endpoints objects, with faults.
type history struct {
	*world
	endpoints [2]*corev1.Endpoints
	selects   [2]bool
	// unseen is the endpoints in slices that this process's histograms do not account for. It is known until a
	// write's answer is lost or someone else edits a slice.
	unseen      float64
	unseenKnown bool
}

func TestSlicesAndMetricsComeToEqualTheEndpoints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := &history{world: newWorld(t, rapid.Bool().Draw(t, "all")), unseenKnown: true}
		h.endpoints = [2]*corev1.Endpoints{h.create("a"), h.create("b")}
		pick := func(t *rapid.T) int { return rapid.IntRange(0, 1).Draw(t, "object") }
		edit := func(t *rapid.T) {
			e := h.endpoints[pick(t)]
			subsets := testmirror.Edit(t, e.Subsets)
			h.update(e, func() { e.Subsets = subsets })
			_, _ = h.try(e.Name) // A fault may be waiting for it.
		}
		t.Repeat(map[string]func(*rapid.T){
			"edit": edit, "edit again": edit, "edit once more": edit,
			"toggle the selector": func(t *rapid.T) { h.toggleSelector(pick(t)) },
			"recreate":            func(t *rapid.T) { h.recreate(pick(t)) },
			"lag":                 func(*rapid.T) { h.freezeCache() },
			"wait":                func(*rapid.T) { h.clock.Step(cacheGrace) },
			"fail a write": func(t *rapid.T) {
				h.failIn, h.landsAnyway = rapid.IntRange(1, 4).Draw(t, "write"), rapid.Bool().Draw(t, "lands")
				h.unseenKnown = h.unseenKnown && !h.landsAnyway
			},
			"tamper": h.tamper,
			"restart": func(*rapid.T) {
				h.restart(h.r.all)
				h.unseen, h.unseenKnown = h.recount()["endpoints_desired"], !h.landsAnyway
			},
			"settle": func(*rapid.T) { h.settleAndCheck() },
		})
		h.settleAndCheck()
	})
}

func (h *history) toggleSelector(i int) {
	h.selects[i] = !h.selects[i]
	service := testmirror.Service(h.endpoints[i])
	h.update(service, func() {
		service.Spec.Selector = nil
		if h.selects[i] {
			service.Spec.Selector = map[string]string{"app": "db"}
		}
	})
}

func (h *history) recreate(i int) {
	old := h.endpoints[i]
	h.must(h.api.Delete(h.t.Context(), old))
	_, _ = h.try(old.Name) // A fault may be waiting for it.
	h.endpoints[i] = testmirror.OptIn(testmirror.Endpoints(namespace, old.Name, old.Subsets...))
	h.must(h.api.Create(h.t.Context(), h.endpoints[i]))
}

func (h *history) tamper(t *rapid.T) {
	own := h.slices(testmirror.Usher, "")
	if len(own) == 0 {
		t.Skip("no slice to tamper with")
	}
	h.unseenKnown = false
	slice := &own[rapid.IntRange(0, len(own)-1).Draw(t, "slice")]
	switch rapid.SampledFrom([]string{"delete", "copy", "truncate"}).Draw(t, "how") {
	case "delete":
		h.must(h.api.Delete(t.Context(), slice))
	case "copy":
		slice.Name, slice.ResourceVersion = "", ""
		h.must(h.api.Create(t.Context(), slice))
	case "truncate":
		slice.Endpoints = slice.Endpoints[:len(slice.Endpoints)/2]
		h.must(h.api.Update(t.Context(), slice))
	}
}

func (h *history) recount() map[string]float64 {
	return testmirror.Gauges(h.slices(testmirror.Usher, ""), sliceSize)
}

func (h *history) settleAndCheck() {
	h.frozen, h.failIn, h.landsAnyway = false, 0, false
	h.clock.Step(cacheGrace)
	for i, e := range h.endpoints {
		if again := h.sync(e.Name); again != 0 {
			h.t.Fatalf("%s asks for another sync with no fault left", e.Name)
		}
		h.must(h.api.Get(h.t.Context(), client.ObjectKeyFromObject(e), e))
		subsets := e.Subsets
		if h.selects[i] {
			subsets = nil
		}
		h.must(testmirror.Check(subsets, h.slices(testmirror.Usher, e.Name), sliceSize))
	}

	recount := h.recount()
	for name, want := range recount {
		if got := h.metric(name); got != want {
			h.t.Fatalf("%s is %v; a recount gives %v", name, got, want)
		}
	}
	for _, operation := range []string{"create", "update", "delete"} {
		if got, want := h.metric("changes", operation), h.writes[operation]; got != want {
			h.t.Fatalf("%v %ss are counted; %v were made", got, operation, want)
		}
	}
	net := h.unseen + h.metric("endpoints_added_per_sync") - h.metric("endpoints_removed_per_sync")
	if h.unseenKnown && net != recount["endpoints_desired"] {
		h.t.Fatalf("added less removed is %v; a recount gives %v", net, recount["endpoints_desired"])
	}
}
