// Package placement places the pods that admission had to gate, removes every gate by its deadline, and writes Events for pods
// that cannot run on any architecture.
package placement

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/placement/archfilter"
)

const (
	// Workers never wait for a registry, because one hung host could block them all. Instead, a pod is checked again after a tenth
	// of its age, within these limits.
	shortestPoll = 100 * time.Millisecond
	longestPoll  = time.Second

	// prefetchTime is how long before the deadline a follower starts its own lookups, in case there is no leader.
	prefetchTime = 5 * time.Second
)

// The leader's reconciler places a gated pod as soon as it can. A follower's acts only at the deadline.
type reconciler struct {
	*Gates
	pods     client.Reader
	isLeader bool
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	pod := &corev1.Pod{}
	if err := r.pods.Get(ctx, request.NamespacedName, pod); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	after, err := r.step(ctx, pod)
	if client.IgnoreNotFound(err) != nil {
		return controllers.Result(0, fmt.Errorf("removing the gate: %w", err))
	}
	return reconcile.Result{RequeueAfter: after}, nil
}

// step returns how long to wait before the next reconcile, or 0 if none is needed.
func (r *reconciler) step(ctx context.Context, pod *corev1.Pod) (time.Duration, error) {
	if !archfilter.IsGated(pod) {
		if pod.Labels[archfilter.GatedLabel] != archfilter.GatedValue {
			return 0, nil // A cache without CacheOptions holds every pod.
		}
		// Someone else removed the gate and left the label.
		return 0, removeGate(ctx, r.options.Client, pod)
	}
	age := r.now().Sub(pod.CreationTimestamp.Time)
	left := r.options.Deadline - age
	if !r.isLeader && left > prefetchTime {
		return left - prefetchTime, nil
	}
	images := r.imagesNow(ctx, pod)
	if left > 0 && (!r.isLeader || archfilter.MayLearnMore(images)) {
		return min(max(age/10, shortestPoll), longestPoll, left), nil
	}
	return 0, r.placeAndRemoveGate(ctx, pod, images, left <= 0)
}

// imagesNow starts the lookups that the pod needs, and returns what is known without waiting for them.
func (r *reconciler) imagesNow(ctx context.Context, pod *corev1.Pod) []archfilter.ImageArch {
	if r.options.Placer == nil {
		return nil
	}
	ended, cancel := context.WithCancel(ctx)
	cancel()
	return r.options.Placer.Images(ended, pod)
}

// placeAndRemoveGate places the pod and removes its gate in one patch. If that is not possible, it only removes the gate.
func (r *reconciler) placeAndRemoveGate(ctx context.Context, pod *corev1.Pod, images []archfilter.ImageArch, expired bool) error {
	outcome, notes, reason := archfilter.Released, []string(nil), reasonIncomplete
	if r.options.Placer != nil {
		decision := r.options.Placer.Decide(pod, images)
		patch := archfilter.PatchFor(pod, decision.Record).AtVersion(pod.ResourceVersion)
		switch err := r.options.Client.Patch(ctx, named(pod), client.RawPatch(types.JSONPatchType, patch.JSON())); {
		case err == nil:
			outcome, notes = decision.Outcome, decision.Warnings
		case expired || isRejection(err):
			reason, notes = reasonRefused, []string{"the pod is not placed, because the change was refused: " + err.Error()}
		default:
			return err
		}
	}
	if outcome == archfilter.Released {
		if err := removeGate(ctx, r.options.Client, pod); err != nil {
			return err
		}
	}
	r.metrics.countRemoval(outcome, expired, r.now().Sub(pod.CreationTimestamp.Time))
	if expired {
		reason = reasonExpired
		notes = append([]string{fmt.Sprintf("removed the gate %s at its deadline of %s", archfilter.Gate, r.options.Deadline)}, notes...)
	}
	if len(notes) > 0 {
		r.warn(ctx, pod, reason, strings.Join(notes, "; "))
	}
	return nil
}

// isRejection reports whether validation or a policy rejected a request, so that a retry would fail too.
func isRejection(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)
}
