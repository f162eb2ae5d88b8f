package mirroring

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	endpointsliceutil "k8s.io/endpointslice/util"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/mirroring/slicemirror"
	"github.com/usher/usher/pkg/reconcilers/mirroring/metrics"
)

const skipMirror = discoveryv1.LabelSkipMirror

// mirror carries out a plan, up to the first write that fails. Its metrics count what was done, not what was planned.
func (r *reconciler) mirror(ctx context.Context, in *input, desired slicemirror.Desired, plan slicemirror.Plan) error {
	if len(desired.Invalid) > 0 {
		r.warn(in, reasonInvalidAddress, "Skipped %s: %s. Use IP addresses that are not loopback, link-local or unspecified",
			countAddresses(len(desired.Invalid)), quoteSome(desired.Invalid))
	}
	exist := groupsOf(in.own)
	done, err := r.writeAll(ctx, in, plan, exist)

	changes := done.Changes()
	r.metrics.EndpointsAddedPerSync.Observe(float64(changes.Added))
	r.metrics.EndpointsUpdatedPerSync.Observe(float64(changes.Updated))
	r.metrics.EndpointsRemovedPerSync.Observe(float64(changes.Removed))
	r.metrics.AddressesSkippedPerSync.Observe(float64(len(desired.Invalid)))
	r.setGauges(in.key, desired, exist)
	return err
}

// writeAll updates exist and the expected slices after each write, and returns those that succeeded.
func (r *reconciler) writeAll(ctx context.Context, in *input, plan slicemirror.Plan, exist map[types.UID]slicemirror.GroupKey) (slicemirror.Plan, error) {
	done := make(slicemirror.Plan, 0, len(plan))
	for _, write := range plan {
		slice, err := r.write(ctx, write)
		in.wroteAt = r.Clock.Now()
		switch {
		case err == nil:
			done = append(done, write)
		case write.Operation == slicemirror.Delete && apierrors.IsNotFound(err):
			slice = write.Slice // It was gone already, so its endpoints are not counted as removed again.
		default:
			in.unsure = true
			return done, err
		}
		if write.Operation == slicemirror.Delete {
			delete(exist, slice.UID)
			r.expected.Deleted(in.key, slice)
		} else {
			exist[slice.UID] = slicemirror.KeyOf(slice)
			r.expected.Wrote(in.key, slice)
		}
	}
	return done, nil
}

func (r *reconciler) write(ctx context.Context, write slicemirror.Write) (*discoveryv1.EndpointSlice, error) {
	// The client decodes its answer into the slice, which shares memory with the cache.
	slice := write.Slice.DeepCopy()
	var err error
	switch write.Operation {
	case slicemirror.Create:
		err = r.Client.Create(ctx, slice)
	case slicemirror.Update:
		err = r.Client.Update(ctx, slice)
	case slicemirror.Delete:
		err = r.Client.Delete(ctx, slice, client.Preconditions{UID: &slice.UID})
	}
	if err != nil {
		return nil, fmt.Errorf("%s an EndpointSlice: %w", write.Operation, err)
	}
	r.metrics.EndpointSliceChanges.WithLabelValues(string(write.Operation)).Inc()
	return slice, nil
}

func groupsOf(slices []discoveryv1.EndpointSlice) map[types.UID]slicemirror.GroupKey {
	groups := make(map[types.UID]slicemirror.GroupKey, len(slices))
	for i := range slices {
		groups[slices[i].UID] = slicemirror.KeyOf(&slices[i])
	}
	return groups
}

func (r *reconciler) setGauges(key types.NamespacedName, desired slicemirror.Desired, exist map[types.UID]slicemirror.GroupKey) {
	infos := make(map[slicemirror.GroupKey]metrics.EfficiencyInfo, len(desired.Groups))
	for _, group := range desired.Groups {
		infos[group.Key()] = metrics.EfficiencyInfo{Endpoints: len(group.Endpoints)}
	}
	for _, group := range exist {
		info := infos[group]
		info.Slices++
		infos[group] = info
	}
	ports := metrics.NewEndpointPortCache()
	for group, info := range infos {
		ports.Set(endpointsliceutil.PortMapKey(group), info)
	}
	r.metrics.Cache.UpdateEndpointPortCache(key, ports)
}

// relabel gives the Endpoints the labels, provided that it is still the version that they were computed from.
func (r *reconciler) relabel(ctx context.Context, in *input, labels map[string]string) error {
	if maps.Equal(labels, in.endpoints.Labels) {
		return nil
	}
	before := &corev1.Endpoints{ObjectMeta: metav1.ObjectMeta{
		Namespace: in.key.Namespace, Name: in.key.Name, ResourceVersion: in.endpoints.ResourceVersion, Labels: in.endpoints.Labels,
	}}
	after := before.DeepCopy()
	after.Labels = labels
	if err := r.Client.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("label the Endpoints: %w", err)
	}
	in.endpoints = after
	return nil
}
