package why

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/cli/inventory"
)

// maxOwners is more than the longest chain known, and ends a cycle.
const maxOwners = 8

// key has the namespace because anyone can write another namespace's UID into an owner reference.
type key struct {
	namespace string
	uid       types.UID
}

func keyOf(object client.Object) key { return key{object.GetNamespace(), object.GetUID()} }

// listing is the answer to a query. gap says why there is none.
type listing struct {
	objects []client.Object
	byKey   map[key]client.Object
	gap     []string
}

func (e *Explainer) list(ctx context.Context, query inventory.Query) *listing {
	if e.listings[query] != nil {
		return e.listings[query]
	}
	objects, err := e.Lister.List(ctx, query)
	l := &listing{objects: objects, byKey: make(map[key]client.Object, len(objects))}
	if err != nil && !inventory.NotInstalled(err) {
		l.gap = []string{query.Gap(err)}
	}
	for _, object := range objects {
		l.byKey[keyOf(object)] = object
	}
	if e.listings == nil {
		e.listings = map[inventory.Query]*listing{}
	}
	e.listings[query] = l
	return l
}

// Pods selects the pods that an Explainer reads.
func Pods(scope string) inventory.Query {
	return inventory.Query{Kind: inventory.Pod, Namespace: scope, Fields: "status.phase!=Succeeded"}
}

func (e *Explainer) listWarnings(ctx context.Context) *listing {
	return e.list(ctx, inventory.Query{Kind: inventory.Event, Namespace: e.Scope, Fields: "type=Warning"})
}

// Owner is one of the controllers above an object.
type Owner struct {
	Ref
	UID types.UID
}

// below is an object, with the owners between it and the one that it is filed under, highest first.
type below[T client.Object] struct {
	object  T
	through []Ref
}

// tree files what is at fault under each of its owners.
type tree struct {
	pods map[key][]below[*corev1.Pod]
	// refusals are the Events of controllers that could not create a pod.
	refusals map[key][]below[*corev1.Event]
}

func (e *Explainer) warningsByObject(ctx context.Context) map[key][]*corev1.Event {
	if e.warnings != nil {
		return e.warnings
	}
	e.warnings = map[key][]*corev1.Event{}
	for _, object := range e.listWarnings(ctx).objects {
		event := object.(*corev1.Event)
		about := key{event.Namespace, event.InvolvedObject.UID}
		e.warnings[about] = append(e.warnings[about], event)
	}
	for _, events := range e.warnings {
		slices.SortFunc(events, NewestFirst)
	}
	return e.warnings
}

func (e *Explainer) faults(ctx context.Context) *tree {
	if e.tree != nil {
		return e.tree
	}
	t := &tree{pods: map[key][]below[*corev1.Pod]{}, refusals: map[key][]below[*corev1.Event]{}}
	e.tree = t
	for _, object := range e.list(ctx, Pods(e.Scope)).objects {
		// A pod that is being deleted is what a rollout or a scale-down leaves.
		if pod := object.(*corev1.Pod); pod.DeletionTimestamp.IsZero() && e.Summarize(pod).Verdict != Healthy {
			file(t.pods, pod, e.Owners(ctx, pod))
		}
	}
	for _, events := range e.warningsByObject(ctx) {
		if event := events[0]; event.Reason == failedCreate {
			about := event.InvolvedObject
			file(t.refusals, event, e.ownersFrom(ctx, event.Namespace, &metav1.OwnerReference{APIVersion: about.APIVersion, Kind: about.Kind, Name: about.Name, UID: about.UID}))
		}
	}
	return t
}

func file[T client.Object](under map[key][]below[T], object T, owners []Owner) {
	var through []Ref
	for _, owner := range owners {
		at := key{object.GetNamespace(), owner.UID}
		under[at] = append(under[at], below[T]{object, through})
		through = slices.Concat([]Ref{owner.Ref}, through)
	}
}

// Owners returns the controllers above an object, nearest first.
func (e *Explainer) Owners(ctx context.Context, object client.Object) []Owner {
	return e.ownersFrom(ctx, object.GetNamespace(), metav1.GetControllerOfNoCopy(object))
}

func (e *Explainer) ownersFrom(ctx context.Context, namespace string, ref *metav1.OwnerReference) (owners []Owner) {
	for ref != nil && len(owners) < maxOwners {
		owners = append(owners, Owner{Ref{ref.Kind, ref.Name}, ref.UID})
		query := inventory.Query{Kind: schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind), Form: inventory.Metadata, Namespace: e.Scope}
		switch query.Kind {
		case inventory.Pod:
			query = Pods(e.Scope)
		case inventory.Experiment, inventory.Schedule, inventory.Connect:
			return owners
		}
		kin := e.list(ctx, query)
		if len(kin.gap) > 0 && !slices.Contains(e.ownerGaps, kin.gap[0]) {
			e.ownerGaps = append(e.ownerGaps, kin.gap[0])
		}
		owner := kin.byKey[key{namespace, ref.UID}]
		if owner == nil {
			break
		}
		ref = metav1.GetControllerOfNoCopy(owner)
	}
	return owners
}

// podBelow explains the worst of the pods that an object owns, directly or not. It returns nil if none has one of the verdicts,
// which are given worst first.
func (e *Explainer) podBelow(ctx context.Context, a *Answer, object client.Object, verdicts ...Verdict) (through []Ref, worst *Answer) {
	t := e.faults(ctx)
	var pod *corev1.Pod
	rank := len(verdicts)
	for _, found := range t.pods[keyOf(object)] {
		at := slices.Index(verdicts, e.judgePod(ctx, found.object).Verdict)
		if at >= 0 && (at < rank || at == rank && byAge(found.object, pod) > 0) {
			pod, through, rank = found.object, found.through, at
		}
	}
	if pod == nil {
		a.Unchecked = slices.Concat(a.Unchecked, e.list(ctx, Pods(e.Scope)).gap, e.ownerGaps)
		return nil, nil
	}
	return through, e.Explain(ctx, pod)
}

// blameRefusal reports whether a controller at or below the object has been refused a pod.
func (e *Explainer) blameRefusal(ctx context.Context, a *Answer, object client.Object) bool {
	found := e.faults(ctx).refusals[keyOf(object)]
	if len(found) == 0 {
		a.Unchecked = append(a.Unchecked, e.listWarnings(ctx).gap...)
		return false
	}
	last := slices.MinFunc(found, func(x, y below[*corev1.Event]) int { return NewestFirst(x.object, y.object) })
	about := last.object.InvolvedObject
	a.Path, a.Reason, a.Fix = last.through, failedCreate, fixes[failedCreate]
	a.Details = []string{sentence(about.Kind + " " + about.Name + " cannot create a pod: " + last.object.Message)}
	return true
}

// owned returns the objects of a kind that an object controls, oldest first.
func (e *Explainer) owned(ctx context.Context, a *Answer, owner client.Object, kind schema.GroupVersionKind) (objects []client.Object) {
	all := e.list(ctx, inventory.Query{Kind: kind, Namespace: e.Scope})
	a.Unchecked = append(a.Unchecked, all.gap...)
	for _, object := range all.objects {
		if metav1.IsControlledBy(object, owner) && object.GetNamespace() == owner.GetNamespace() {
			objects = append(objects, object)
		}
	}
	slices.SortFunc(objects, byAge)
	return objects
}

func byAge[T client.Object](a, b T) int {
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName()))
}

// LastSeen is when an Event last happened, by whichever of the two Event APIs wrote it.
func LastSeen(event *corev1.Event) metav1.Time {
	if event.Series != nil {
		return metav1.Time(event.Series.LastObservedTime)
	}
	return cmp.Or(event.LastTimestamp, metav1.Time(event.EventTime), event.CreationTimestamp)
}

// NewestFirst orders Events.
func NewestFirst(a, b *corev1.Event) int {
	return cmp.Or(LastSeen(b).Compare(LastSeen(a).Time), byAge(b, a))
}
