package mirroring

import (
	"context"
	"slices"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/mirroring/slicemirror"
)

const (
	// The built-in controller's slices are polled for, since a watch would cache those of the whole cluster.
	minHandBackPoll = 100 * time.Millisecond
	maxHandBackPoll = 15 * time.Second
	// slowHandBack is how long the built-in controller may take before an Event says so.
	slowHandBack = 30 * time.Second
)

// handover is the state of one hand-back.
type handover struct {
	since  time.Time
	warned bool
	// doomed has the built-in controller's slices that were there at the start. It may be about to delete them,
	// on account of the skip-mirror label that it last saw.
	doomed sets.Set[types.UID]
}

// handBack lets the built-in controller in, and keeps Usher's slices current until that controller's can replace
// them. It returns how soon to look again, or 0 when nothing of Usher's is left.
func (r *reconciler) handBack(ctx context.Context, s *subject) (time.Duration, error) {
	s.settled = nil
	if _, marked := s.endpoints.Labels[slicemirror.StateLabel]; !marked && len(s.own) == 0 {
		return 0, r.abandon(ctx, s)
	}
	desired, err := slicemirror.Repack(s.endpoints.Subsets)
	if err != nil {
		// Nothing can be compared, and what Usher serves is out of date.
		return 0, r.letGo(ctx, s)
	}
	found, err := listMirrors(ctx, r.live, client.InNamespace(s.key.Namespace), writtenBy(slicemirror.BuiltInManagedBy, s.key))
	if err != nil {
		return 0, err
	}
	if s.handover == nil {
		r.startHandover(s, desired, found.builtIn)
	}
	if err := r.relabel(ctx, s, slicemirror.Releasing(s.endpoints.Labels, rand.String(8))); err != nil {
		return 0, err
	}

	// A doomed slice that bears this hand-back's mark has been written since.
	state := s.endpoints.Labels[slicemirror.StateLabel]
	lasting := slices.DeleteFunc(found.builtIn, func(slice discoveryv1.EndpointSlice) bool {
		return s.handover.doomed.Has(slice.UID) && slice.Labels[slicemirror.StateLabel] != state
	})
	if !desired.CoveredBy(lasting) {
		return r.serveMeanwhile(ctx, s, desired)
	}
	if err := r.letGo(ctx, s); err != nil {
		return 0, err
	}
	s.handover = nil
	r.inform(s, reasonHandedBack, "The built-in controller mirrors this object now; its cap drops %s", countAddresses(desired.OverBuiltInCap))
	return 0, nil
}

func (r *reconciler) startHandover(s *subject, desired slicemirror.Desired, builtIn []discoveryv1.EndpointSlice) {
	s.handover = &handover{since: r.clock.Now(), doomed: sets.New[types.UID]()}
	for i := range builtIn {
		s.handover.doomed.Insert(builtIn[i].UID)
	}
	if desired.OverBuiltInCap > 0 {
		r.warn(s, reasonWillDrop, "The built-in controller will drop %s, which its cap for one set of ports leaves out. "+
			"To keep all, label this object %s=true", countAddresses(desired.OverBuiltInCap), slicemirror.OptInLabel)
	}
}

func (r *reconciler) serveMeanwhile(ctx context.Context, s *subject, desired slicemirror.Desired) (time.Duration, error) {
	// The lost opt-in label is no reason to rewrite slices that are about to go.
	if plan := slicemirror.NewPlan(s.endpoints, desired, s.own, r.size); plan.Changes() != (slicemirror.Changes{}) {
		if err := r.mirror(ctx, s, desired, plan); err != nil {
			return 0, err
		}
	} else {
		r.setGauges(s.key, desired, groupsOf(s.own))
	}

	waited := r.clock.Since(s.handover.since)
	if waited >= slowHandBack && !s.handover.warned {
		s.handover.warned = true
		r.warn(s, reasonWaiting, "Usher keeps its EndpointSlices until the built-in controller has mirrored this object. "+
			"Turn that controller on, or label this object %s=true to have it mirrored by no one", skipMirror)
	}
	return min(max(waited/2, minHandBackPoll), maxHandBackPoll), nil
}
