package mirroring

import (
	"context"
	"fmt"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/mirroring/slicemirror"
)

// cacheGrace is how long the cache has to show Usher's own writes before the API server is asked instead.
const cacheGrace = time.Second

// mirrors is the slices of one Endpoints object, by who wrote them.
type mirrors struct {
	own, builtIn []discoveryv1.EndpointSlice
}

// gatherSlices reads from the cache only if it agrees with the last sync. A plan made from a cache that lacks a
// slice just created would create it again.
func (r *reconciler) gatherSlices(ctx context.Context, in *input) (err error) {
	in.mirrors, err = listMirrors(ctx, r.Client, client.InNamespace(in.key.Namespace), client.MatchingFields{discoveryv1.LabelServiceName: in.key.Name})
	switch cached := versionsOf(in.own); {
	case err != nil:
		return err
	case in.unsure:
	case r.expected.Matches(in.key, cached):
		r.expected.Expect(in.key, cached)
		return nil
	case r.Clock.Since(in.wroteAt) < cacheGrace:
		return expectations.ErrStale
	}
	return r.gatherOwnSlicesLive(ctx, in)
}

func (r *reconciler) gatherOwnSlicesLive(ctx context.Context, in *input) error {
	live, err := listMirrors(ctx, r.Live, client.InNamespace(in.key.Namespace), writtenBy(slicemirror.ManagedBy, in.key))
	if err != nil {
		return err
	}
	in.own, in.unsure, in.settled = live.own, false, nil
	r.expected.Expect(in.key, versionsOf(in.own))
	return nil
}

func writtenBy(manager string, key types.NamespacedName) client.MatchingLabels {
	return client.MatchingLabels{discoveryv1.LabelManagedBy: manager, discoveryv1.LabelServiceName: key.Name}
}

// listMirrors leaves out a slice that only a finalizer keeps: it may go at any moment.
func listMirrors(ctx context.Context, reader client.Reader, options ...client.ListOption) (mirrors, error) {
	var list discoveryv1.EndpointSliceList
	if err := reader.List(ctx, &list, options...); err != nil {
		return mirrors{}, fmt.Errorf("list EndpointSlices: %w", err)
	}
	var found mirrors
	for _, slice := range list.Items {
		if slice.DeletionTimestamp != nil {
			continue
		}
		switch slice.Labels[discoveryv1.LabelManagedBy] {
		case slicemirror.ManagedBy:
			found.own = append(found.own, slice)
		case slicemirror.BuiltInManagedBy:
			found.builtIn = append(found.builtIn, slice)
		}
	}
	return found, nil
}
