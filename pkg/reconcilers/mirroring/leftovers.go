package mirroring

import (
	"context"
	"slices"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/usher/usher/internal/mirroring/slicemirror"
)

// leftoverPause spaces out the deletions of one object's built-in slices. If that controller is running after all,
// it replaces each at once, and the two would write as fast as they could.
const leftoverPause = time.Minute

// clearLeftovers deletes the slices that the built-in controller left when it was turned off; only the cache of
// Options.All holds any. It returns how soon to try again, or 0.
func (r *reconciler) clearLeftovers(ctx context.Context, in *input) (time.Duration, error) {
	if in.eligible && r.isOurs(in.endpoints) && len(in.settled) == 0 {
		return 0, nil // Usher has not mirrored it, so they may be all that serves it.
	}
	leftovers := slices.DeleteFunc(in.builtIn, func(slice discoveryv1.EndpointSlice) bool { return in.cleared.Has(slice.UID) })
	if len(leftovers) == 0 {
		return 0, nil
	}
	if pause := leftoverPause - r.Clock.Since(in.clearedAt); pause > 0 {
		if in.endpoints != nil && !in.warnedOfBuiltIn {
			in.warnedOfBuiltIn = true
			r.warn(in, reasonBuiltInRunning, "The built-in controller mirrors this object too. Turn it off, or run Usher with --mirroring=opt-in")
		}
		return pause, nil
	}

	cleared := sets.New[types.UID]()
	for _, write := range slicemirror.Removal(leftovers) {
		if _, err := r.write(ctx, write); err != nil {
			return 0, err
		}
		cleared.Insert(write.Slice.UID)
	}
	in.cleared, in.clearedAt, in.warnedOfBuiltIn = cleared, r.Clock.Now(), false
	return 0, nil
}
