package mirroring

import (
	"context"
	"slices"

	"github.com/usher/usher/internal/mirroring/slicemirror"
)

// hold mirrors an object and only then, with every address in a slice of ours, tells the built-in controller to skip it.
func (r *reconciler) hold(ctx context.Context, in *input) error {
	in.handover = nil
	version := in.endpoints.ResourceVersion
	if slices.Contains(in.settled, version) {
		return nil
	}
	desired, err := slicemirror.Repack(in.endpoints.Subsets)
	if err != nil {
		r.warn(in, reasonTooLarge, "Its slices are left as they are: %v", err)
		return nil
	}
	if err := r.mirror(ctx, in, desired, slicemirror.NewPlan(in.endpoints, desired, in.own, r.size)); err != nil {
		return err
	}

	takesOver := !r.all && in.endpoints.DeletionTimestamp == nil && in.endpoints.Labels[skipMirror] != "true"
	switch {
	case takesOver:
		if err = r.relabel(ctx, in, slicemirror.Held(in.endpoints.Labels)); err == nil {
			r.inform(in, reasonTakenOver, "Usher mirrors this object now, in place of the built-in controller")
		}
	case r.all:
		err = r.relabel(ctx, in, slicemirror.Unmarked(in.endpoints.Labels))
	}
	if err == nil {
		in.settled = []string{version, in.endpoints.ResourceVersion}
	}
	return err
}

// removeOwn removes Usher's slices and then its marks.
func (r *reconciler) removeOwn(ctx context.Context, in *input) error {
	in.settled = nil
	if len(in.own) > 0 {
		if err := r.mirror(ctx, in, slicemirror.Desired{}, slicemirror.Removal(in.own)); err != nil {
			return err
		}
	}
	r.metrics.Cache.DeleteEndpoints(in.key)
	if in.endpoints == nil {
		return nil
	}
	return r.relabel(ctx, in, slicemirror.Unmarked(in.endpoints.Labels))
}

// abandon stops mirroring an object that no controller should mirror, or that is gone.
func (r *reconciler) abandon(ctx context.Context, in *input) error {
	in.handover = nil
	if err := r.removeOwn(ctx, in); err != nil {
		return err
	}
	if in.eligible && len(in.own) > 0 {
		r.inform(in, reasonAbandoned, "No controller mirrors this object now: it has the label %s=true, which Usher did not set", skipMirror)
	}
	// The deletion of a slice brings one more sync, which needs the state.
	if len(in.own) == 0 && len(in.builtIn) == 0 {
		r.forget(in)
	}
	return nil
}
