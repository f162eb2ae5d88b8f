package mirroring

import (
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/usher/usher/internal/kube/expectations"
)

// syncState is what one sync of an Endpoints object leaves for the next. If it is lost, more is read, and the result is the same.
// The queue gives a key to one worker at a time, so it needs no lock.
type syncState struct {
	wroteAt time.Time
	// unsure is set by a write that failed, since it may still have been stored.
	unsure bool
	// settled has the versions of the Endpoints that Usher's slices are known to be right for.
	settled []string

	handover *handover // nil unless a hand-back is under way

	// cleared has the built-in controller's slices that were deleted at clearedAt.
	cleared         sets.Set[types.UID]
	clearedAt       time.Time
	warnedOfBuiltIn bool
}

func versionsOf(slices []discoveryv1.EndpointSlice) expectations.Versions {
	versions := make(expectations.Versions, len(slices))
	for i := range slices {
		versions[slices[i].Name] = slices[i].ResourceVersion
	}
	return versions
}

func (r *reconciler) stateOf(key types.NamespacedName) *syncState {
	state, _ := r.states.LoadOrStore(key, &syncState{})
	return state.(*syncState)
}
