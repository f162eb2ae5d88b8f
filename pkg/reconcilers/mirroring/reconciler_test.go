package mirroring

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/mirroring/slicemirror"
	"github.com/usher/usher/internal/testing/testmirror"
)

func fleet(n int) corev1.EndpointSubset { return testmirror.HTTP(testmirror.Fleet("10.0.0.1", n)) }

func (w *world) labels(e *corev1.Endpoints) map[string]string {
	w.must(w.api.Get(w.t.Context(), client.ObjectKeyFromObject(e), e))
	return e.Labels
}

func (w *world) wantMirrored(e *corev1.Endpoints) {
	w.t.Helper()
	w.must(testmirror.CheckMirrored(w.t.Context(), w.api, e, sliceSize))
}

func (w *world) wantReleased(e *corev1.Endpoints, labels map[string]string) {
	w.t.Helper()
	w.must(testmirror.CheckReleased(w.t.Context(), w.api, e, labels))
}

func (w *world) optOut(e *corev1.Endpoints) {
	w.update(e, func() { delete(e.Labels, slicemirror.OptInLabel) })
}

func (w *world) runBuiltIn(e *corev1.Endpoints) {
	w.must(testmirror.MirrorAsBuiltIn(w.t.Context(), w.api, e))
}

func TestInvalidAddressIsSkippedCountedAndNamed(t *testing.T) {
	w := newWorld(t, false)
	w.create("db", testmirror.HTTP(testmirror.Addresses("10.0.0.1", "10.0.0.300", "100%d")))
	w.sync("db")
	w.sync("db")

	w.must(testmirror.Check([]corev1.EndpointSubset{fleet(1)}, w.slices(testmirror.Usher, "db"), sliceSize))
	w.wantEvent(reasonInvalidAddress, `2 addresses: "10.0.0.300", "100%d"`)
	if skipped := w.metric("addresses_skipped_per_sync"); skipped != 2 {
		t.Errorf("%v addresses are counted as skipped; want 2", skipped)
	}
}

func TestTakeOverWaitsForEverySlice(t *testing.T) {
	w := newWorld(t, false)
	e := w.create("db", fleet(7))
	w.failIn = 3
	if _, err := w.try("db"); err == nil || w.labels(e)[skipMirror] != "" {
		t.Fatalf("after a failed write the error is %v and the labels are %v", err, e.Labels)
	}
	if exist, ideal := w.metric("num_endpoint_slices"), w.metric("desired_endpoint_slices"); exist != 2 || ideal != 3 {
		t.Errorf("the gauges show %v slices of %v; want 2 of 3", exist, ideal)
	}
	w.wantEvent(reasonFailed, "the connection broke")

	w.sync("db")
	w.wantMirrored(e)
	if w.labels(e)[skipMirror] != "true" {
		t.Errorf("the labels are %v", e.Labels)
	}
}

func TestLaggingCacheDoublesNoSlice(t *testing.T) {
	w := newWorld(t, false)
	e := w.create("db", fleet(4))
	w.freezeCache()
	w.sync("db")
	w.update(e, func() { e.Subsets[0] = fleet(5) })
	w.clock.Step(w.sync("db"))
	w.sync("db")
	w.wantMirrored(e)
	if w.writes["create"] != 2 {
		t.Errorf("%v slices were created; want 2", w.writes["create"])
	}
}

func TestSliceThatIsAlreadyGoneIsNotCountedAsRemoved(t *testing.T) {
	w := newWorld(t, false)
	e := w.create("db", fleet(2))
	w.sync("db")
	w.freezeCache()
	w.update(e, func() { e.Subsets = nil })
	for range 2 {
		w.sync("db")
		w.clock.Step(cacheGrace)
	}
	if removed := w.metric("endpoints_removed_per_sync"); removed != 2 {
		t.Errorf("%v endpoints are counted as removed; want 2", removed)
	}
}

func TestHandBackServesUntilTheBuiltInControllerDoes(t *testing.T) {
	w := newWorld(t, false)
	e := w.create("db", fleet(4))
	w.sync("db")
	w.optOut(e)
	w.sync("db")
	w.runBuiltIn(e)

	// The built-in controller is now an edit behind.
	w.update(e, func() { e.Subsets[0].Addresses[0].IP = "10.9.0.1" })
	for range 20 {
		w.clock.Step(w.sync("db"))
	}
	w.wantMirrored(e)
	w.wantEvent(reasonWaiting, "Turn that controller on")

	w.runBuiltIn(e)
	w.sync("db")
	w.wantReleased(e, nil)
	w.wantEvent(reasonHandedBack, "drops 0 addresses")
}

func TestHandBackDistrustsSlicesFromBeforeIt(t *testing.T) {
	w := newWorld(t, false)
	e := w.create("db", fleet(4))
	w.runBuiltIn(e)
	w.sync("db")
	w.optOut(e)
	w.sync("db")
	w.sync("db")
	w.wantMirrored(e)

	w.runBuiltIn(e)
	w.sync("db")
	w.wantReleased(e, nil)
}

func TestOptingInAgainEndsAHandBack(t *testing.T) {
	w := newWorld(t, false)
	e := w.create("db", fleet(4))
	w.sync("db")
	w.optOut(e)
	w.sync("db")
	w.update(e, func() { testmirror.OptIn(e) })
	if again := w.sync("db"); again != 0 || w.labels(e)[skipMirror] != "true" {
		t.Errorf("it waits %s with the labels %v", again, e.Labels)
	}
	w.wantMirrored(e)
}

func TestSkipMirrorOfTheUsersStays(t *testing.T) {
	w := newWorld(t, false)
	e := w.create("db", fleet(4))
	w.update(e, func() { e.Labels[skipMirror] = "true" })
	w.sync("db")
	w.wantMirrored(e)
	w.optOut(e)
	w.sync("db")
	w.wantReleased(e, map[string]string{discoveryv1.LabelSkipMirror: "true"})
	w.wantEvent(reasonAbandoned, "which Usher did not set")
}

func TestModeAllDoesNotRaceARunningBuiltInController(t *testing.T) {
	w := newWorld(t, true)
	e := w.create("db", fleet(4))
	for range 5 {
		w.runBuiltIn(e)
		w.sync("db")
	}
	if w.writes["delete"] != 1 {
		t.Errorf("%v of the built-in controller's slices were deleted; want 1", w.writes["delete"])
	}
	w.wantEvent(reasonBuiltInRunning, "Turn it off")
}

func TestChangeOfModeLeavesNoGap(t *testing.T) {
	w := newWorld(t, true)
	e := w.create("db", fleet(4))
	w.optOut(e)
	w.sync("db")
	w.restart(false)
	w.sync("db")
	w.wantMirrored(e)
	w.runBuiltIn(e)
	w.sync("db")
	w.wantReleased(e, nil)
}

func TestNothingIsRememberedOfADeletedObject(t *testing.T) {
	w := newWorld(t, false)
	e := w.create("db", fleet(4))
	w.sync("db")
	w.must(w.api.Delete(t.Context(), e))
	w.sync("db")
	w.sync("db")
	n := 0
	for range w.r.states.Range {
		n++
	}
	if n != 0 || w.metric("num_endpoint_slices") != 0 {
		t.Errorf("%d objects and %v slices are remembered", n, w.metric("num_endpoint_slices"))
	}
	if !w.r.expected.Matches(client.ObjectKeyFromObject(e), expectations.Versions{"any": "1"}) {
		t.Error("its slices are still expected")
	}
}
