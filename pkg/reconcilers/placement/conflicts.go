package placement

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/placement/archfilter"
)

const (
	// eventLifetime is the API server's default. An older pod has already had its Event, so a new leader skips it.
	eventLifetime = time.Hour
	// After a report to an owner, its other pods cause no request about that owner for this long.
	ownerReportInterval = 10 * time.Minute
	rememberedOwners    = 1024
)

// conflictReporter writes one Event on each pod whose outcome is a conflict, and one on the workload that owns it.
type conflictReporter struct {
	*Gates
	pods     client.Reader
	reported *utilcache.LRUExpireCache
}

type ownerProblem struct {
	namespace string
	owner     types.UID
	problem   string
}

func (g *Gates) setupConflicts(mgr manager.Manager) error {
	// One label selector cannot match both gated pods and these, so they have a cache of their own.
	options := g.CacheOptions()
	options.DefaultLabelSelector = labels.SelectorFromSet(labels.Set{archfilter.ConflictLabel: archfilter.ConflictValue})
	options.DefaultTransform = controllers.Trim(trimConflict)
	pods, err := cache.New(g.options.Config, options)
	if err != nil {
		return fmt.Errorf("making the cache of pods in conflict: %w", err)
	}
	type pod = *metav1.PartialObjectMetadata
	// A pod is created in this cache when it gains the label. A relist shows one that replaced another as an update.
	isNew := predicate.TypedFuncs[pod]{UpdateFunc: func(e event.TypedUpdateEvent[pod]) bool { return e.ObjectOld.UID != e.ObjectNew.UID }}
	reporter := &conflictReporter{Gates: g, pods: pods, reported: utilcache.NewLRUExpireCache(rememberedOwners)}
	c, err := newController("placement-conflict", reporter, ownerReportInterval,
		source.Kind(pods, kube.MetadataOf(corev1.SchemeGroupVersion.WithKind("Pod")), &handler.TypedEnqueueRequestForObject[pod]{}, isNew))
	if err != nil {
		return err
	}
	return errors.Join(mgr.Add(pods), mgr.Add(c))
}

func trimConflict(pod *metav1.PartialObjectMetadata) *metav1.PartialObjectMetadata {
	record := archfilter.Record{Problem: archfilter.RecordOf(&corev1.Pod{ObjectMeta: pod.ObjectMeta}).Problem}
	pod.Annotations, pod.Labels, pod.ManagedFields = map[string]string{archfilter.Annotation: record.String()}, nil, nil
	return pod
}

func (r *conflictReporter) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	pod := kube.MetadataOf(corev1.SchemeGroupVersion.WithKind("Pod"))
	if err := r.pods.Get(ctx, request.NamespacedName, pod); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	problem := archfilter.RecordOf(&corev1.Pod{ObjectMeta: pod.ObjectMeta}).Problem
	if problem == "" || r.now().Sub(pod.CreationTimestamp.Time) > eventLifetime {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, errors.Join(r.reportToOwner(ctx, pod, problem), r.recordOnce(ctx, podReference(pod), "the pod is not placed, because "+problem))
}

func (r *conflictReporter) reportToOwner(ctx context.Context, pod metav1.Object, problem string) error {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return nil
	}
	key := ownerProblem{pod.GetNamespace(), owner.UID, problem}
	if _, reported := r.reported.Get(key); reported {
		return nil
	}
	owner, err := r.workloadOf(ctx, pod, owner)
	if err == nil {
		workload := corev1.ObjectReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: pod.GetNamespace(), Name: owner.Name, UID: owner.UID}
		err = r.recordOnce(ctx, workload, "its pods are not placed, because "+problem)
	}
	if err == nil {
		r.reported.Add(key, struct{}{}, ownerReportInterval)
	}
	return err
}

// workloadOf returns the controller of a ReplicaSet or a Job, because that is the object that people write. Any other owner is
// returned as it is.
func (r *conflictReporter) workloadOf(ctx context.Context, pod metav1.Object, owner *metav1.OwnerReference) (*metav1.OwnerReference, error) {
	if kind := owner.APIVersion + " " + owner.Kind; kind != "apps/v1 ReplicaSet" && kind != "batch/v1 Job" {
		return owner, nil
	}
	above, err := kube.FindOwner(ctx, r.options.Client, pod.GetNamespace(), pod, func(ref *metav1.OwnerReference) bool { return ref.UID != owner.UID })
	if err != nil && !isRejection(err) {
		return nil, err
	}
	return cmp.Or(above, owner), nil
}

// recordOnce names the Event after its content, so that the API server rejects a duplicate, even from a new leader.
func (r *conflictReporter) recordOnce(ctx context.Context, regarding corev1.ObjectReference, note string) error {
	warning := r.newWarning(regarding, "Place", reasonConflict, note)
	warning.Name = fmt.Sprintf("%s%.12x", eventPrefix, sha256.Sum256([]byte(string(regarding.UID)+note)))
	err := r.options.Client.Create(ctx, warning)
	if isRejection(err) {
		log.FromContext(ctx).Error(err, "Cannot write an Event", "reason", reasonConflict, "note", note)
		return nil
	}
	return client.IgnoreAlreadyExists(err)
}
