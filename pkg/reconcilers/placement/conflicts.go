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
	// eventLifetime is the API server's default. An older pod has had its Event, so a new leader passes it over.
	eventLifetime = time.Hour
	// For this long, the further pods of an owner cost no request about that owner.
	ownerQuietTime   = 10 * time.Minute
	rememberedOwners = 1024
)

// conflictReporter writes one Event on each pod whose outcome is a conflict, and one on the workload that owns it.
type conflictReporter struct {
	*Gates
	pods client.Reader
	told *utilcache.LRUExpireCache
}

type ownerProblem struct {
	namespace string
	owner     types.UID
	problem   string
}

func (g *Gates) setupConflicts(mgr manager.Manager) error {
	// A label selector cannot ask for gated pods or these, so they have a cache of their own.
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
	reporter := &conflictReporter{Gates: g, pods: pods, told: utilcache.NewLRUExpireCache(rememberedOwners)}
	c, err := newController("placement-conflict", reporter, ownerQuietTime,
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
	return reconcile.Result{}, errors.Join(r.tellOwner(ctx, pod, problem), r.tellOnce(ctx, podReference(pod), "the pod is not placed, as "+problem))
}

func (r *conflictReporter) tellOwner(ctx context.Context, pod metav1.Object, problem string) error {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return nil
	}
	key := ownerProblem{pod.GetNamespace(), owner.UID, problem}
	if _, told := r.told.Get(key); told {
		return nil
	}
	owner, err := r.workloadAbove(ctx, pod, owner)
	if err == nil {
		workload := corev1.ObjectReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: pod.GetNamespace(), Name: owner.Name, UID: owner.UID}
		err = r.tellOnce(ctx, workload, "its pods are not placed, as "+problem)
	}
	if err == nil {
		r.told.Add(key, struct{}{}, ownerQuietTime)
	}
	return err
}

// workloadAbove returns the controller of a ReplicaSet or a Job, which is what people write. Any other owner stands for itself.
func (r *conflictReporter) workloadAbove(ctx context.Context, pod metav1.Object, owner *metav1.OwnerReference) (*metav1.OwnerReference, error) {
	if kind := owner.APIVersion + " " + owner.Kind; kind != "apps/v1 ReplicaSet" && kind != "batch/v1 Job" {
		return owner, nil
	}
	above, err := kube.FindOwner(ctx, r.options.Client, pod.GetNamespace(), pod, func(ref *metav1.OwnerReference) bool { return ref.UID != owner.UID })
	if err != nil && !isRefusal(err) {
		return nil, err
	}
	return cmp.Or(above, owner), nil
}

// tellOnce names the Event after its content, so that the API server turns a repeat down, whoever leads.
func (r *conflictReporter) tellOnce(ctx context.Context, regarding corev1.ObjectReference, note string) error {
	warning := r.newWarning(regarding, "Place", reasonConflict, note)
	warning.Name = fmt.Sprintf("%s%.12x", eventPrefix, sha256.Sum256([]byte(string(regarding.UID)+note)))
	err := r.options.Client.Create(ctx, warning)
	if isRefusal(err) {
		log.FromContext(ctx).Error(err, "Cannot write an Event", "reason", reasonConflict, "note", note)
		return nil
	}
	return client.IgnoreAlreadyExists(err)
}
