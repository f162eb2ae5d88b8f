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
	// obsolete has the built-in controller's slices that were there at the start. It may be about to delete them,
	// because of the skip-mirror label that it last saw.
	obsolete sets.Set[types.UID]
}

// handBack lets the built-in controller mirror the object again, and keeps Usher's slices current until its slices can replace
// them. It returns how soon to look again, or 0 when nothing of Usher's is left.
func (r *reconciler) handBack(ctx context.Context, in *input) (time.Duration, error) {
	in.settled = nil
	if _, marked := in.endpoints.Labels[slicemirror.StateLabel]; !marked && len(in.own) == 0 {
		return 0, r.abandon(ctx, in)
	}
	desired, err := slicemirror.Repack(in.endpoints.Subsets)
	if err != nil {
		// Nothing can be compared, and what Usher serves is out of date.
		return 0, r.removeOwn(ctx, in)
	}
	found, err := listMirrors(ctx, r.Live, client.InNamespace(in.key.Namespace), writtenBy(slicemirror.BuiltInManagedBy, in.key))
	if err != nil {
		return 0, err
	}
	if in.handover == nil {
		r.startHandover(in, desired, found.builtIn)
	}
	if err := r.relabel(ctx, in, slicemirror.Releasing(in.endpoints.Labels, rand.String(8))); err != nil {
		return 0, err
	}

	// An obsolete slice that has this hand-back's mark has been written since.
	state := in.endpoints.Labels[slicemirror.StateLabel]
	lasting := slices.DeleteFunc(found.builtIn, func(slice discoveryv1.EndpointSlice) bool {
		return in.handover.obsolete.Has(slice.UID) && slice.Labels[slicemirror.StateLabel] != state
	})
	if !desired.CoveredBy(lasting) {
		return r.serveMeanwhile(ctx, in, desired)
	}
	if err := r.removeOwn(ctx, in); err != nil {
		return 0, err
	}
	in.handover = nil
	r.inform(in, reasonHandedBack, "The built-in controller mirrors this object now; its cap drops %s", countAddresses(desired.OverBuiltInCap))
	return 0, nil
}

func (r *reconciler) startHandover(in *input, desired slicemirror.Desired, builtIn []discoveryv1.EndpointSlice) {
	in.handover = &handover{since: r.Clock.Now(), obsolete: sets.New[types.UID]()}
	for i := range builtIn {
		in.handover.obsolete.Insert(builtIn[i].UID)
	}
	if desired.OverBuiltInCap > 0 {
		r.warn(in, reasonWillDrop, "The built-in controller will drop %s, which its cap for one set of ports leaves out. "+
			"To keep all, label this object %s=true", countAddresses(desired.OverBuiltInCap), slicemirror.OptInLabel)
	}
}

func (r *reconciler) serveMeanwhile(ctx context.Context, in *input, desired slicemirror.Desired) (time.Duration, error) {
	// The lost opt-in label is no reason to rewrite slices that are about to be deleted.
	if plan := slicemirror.NewPlan(in.endpoints, desired, in.own, r.size); plan.Changes() != (slicemirror.Changes{}) {
		if err := r.mirror(ctx, in, desired, plan); err != nil {
			return 0, err
		}
	} else {
		r.setGauges(in.key, desired, groupsOf(in.own))
	}

	waited := r.Clock.Since(in.handover.since)
	if waited >= slowHandBack && !in.handover.warned {
		in.handover.warned = true
		r.warn(in, reasonWaiting, "Usher keeps its EndpointSlices until the built-in controller has mirrored this object. "+
			"Turn that controller on, or label this object %s=true to have it mirrored by no one", skipMirror)
	}
	return min(max(waited/2, minHandBackPoll), maxHandBackPoll), nil
}
