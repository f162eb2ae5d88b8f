package mirroring

import (
	"context"

	"github.com/usher/usher/internal/mirroring/slicemirror"
)

// hold mirrors an object and only then, with every address in a slice of ours, sends the built-in controller away.
func (r *reconciler) hold(ctx context.Context, s *subject) error {
	s.handover = nil
	version := s.endpoints.ResourceVersion
	if s.isSettledAt(version) {
		return nil
	}
	desired, err := slicemirror.Repack(s.endpoints.Subsets)
	if err != nil {
		r.warn(s, reasonTooLarge, "Its slices are left as they are: %v", err)
		return nil
	}
	if err := r.mirror(ctx, s, desired, slicemirror.NewPlan(s.endpoints, desired, s.own, r.size)); err != nil {
		return err
	}

	takesOver := !r.all && s.endpoints.DeletionTimestamp == nil && s.endpoints.Labels[skipMirror] != "true"
	switch {
	case takesOver:
		if err = r.relabel(ctx, s, slicemirror.Held(s.endpoints.Labels)); err == nil {
			r.inform(s, reasonTakenOver, "Usher mirrors this object now, in place of the built-in controller")
		}
	case r.all:
		err = r.relabel(ctx, s, slicemirror.Unmarked(s.endpoints.Labels))
	}
	if err == nil {
		s.settled = []string{version, s.endpoints.ResourceVersion}
	}
	return err
}

// letGo removes Usher's slices and then its marks.
func (r *reconciler) letGo(ctx context.Context, s *subject) error {
	s.settled = nil
	if len(s.own) > 0 {
		if err := r.mirror(ctx, s, slicemirror.Desired{}, slicemirror.Removal(s.own)); err != nil {
			return err
		}
	}
	r.metrics.Cache.DeleteEndpoints(s.key)
	if s.endpoints == nil {
		return nil
	}
	return r.relabel(ctx, s, slicemirror.Unmarked(s.endpoints.Labels))
}

// abandon lets go of an object that no controller should mirror, or that is gone.
func (r *reconciler) abandon(ctx context.Context, s *subject) error {
	s.handover = nil
	if err := r.letGo(ctx, s); err != nil {
		return err
	}
	if s.eligible && len(s.own) > 0 {
		r.inform(s, reasonAbandoned, "No controller mirrors this object now: it has the label %s=true, which Usher did not set", skipMirror)
	}
	// The deletion of a slice brings one more sync, which needs the memory.
	if len(s.own) == 0 && len(s.builtIn) == 0 {
		r.forget(s)
	}
	return nil
}
