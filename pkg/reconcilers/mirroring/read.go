package mirroring

import (
	"context"
	"errors"
	"fmt"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/mirroring/slicemirror"
)

// cacheGrace is how long the cache has to show Usher's own writes before the API server is asked instead.
const cacheGrace = time.Second

var errCacheBehind = errors.New("the cache is behind")

// mirrors is the slices of one Endpoints object, by who wrote them.
type mirrors struct {
	own, builtIn []discoveryv1.EndpointSlice
}

// gatherSlices reads from the cache only if it agrees with the last sync. A plan made from a cache that lacks a
// slice just created would create it again.
func (r *reconciler) gatherSlices(ctx context.Context, s *subject) (err error) {
	s.mirrors, err = listMirrors(ctx, r.client, client.InNamespace(s.key.Namespace), client.MatchingFields{serviceIndex: s.key.Name})
	switch {
	case err != nil:
		return err
	case s.versions == nil:
		s.learn(s.own)
		return nil
	case !s.unsure && s.matches(s.own):
		return nil
	case !s.unsure && r.clock.Since(s.wroteAt) < cacheGrace:
		return errCacheBehind
	}
	return r.gatherOwnSlicesLive(ctx, s)
}

func (r *reconciler) gatherOwnSlicesLive(ctx context.Context, s *subject) error {
	live, err := listMirrors(ctx, r.live, client.InNamespace(s.key.Namespace), writtenBy(slicemirror.ManagedBy, s.key))
	if err != nil {
		return err
	}
	s.own = live.own
	s.learn(s.own)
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
