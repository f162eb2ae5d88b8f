package slicemirror

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Operation is a kind of write, spelled as in the changes metric.
type Operation string

// The writes that a plan can hold.
const (
	Create Operation = "create"
	Update Operation = "update"
	Delete Operation = "delete"
)

// Write is one call to the API server.
type Write struct {
	Operation Operation
	Slice     *discoveryv1.EndpointSlice
	Changes
}

// Changes counts endpoints. One whose ports change is removed and added; one that only moves is not counted.
type Changes struct {
	Added, Updated, Removed int
}

// Plan is the writes that turn the existing slices into the desired ones. It is safe to stop after any write: an address
// that is in a slice both before and after the plan is in a slice at every step.
type Plan []Write

// Changes sums the changes of all the writes.
func (p Plan) Changes() (sum Changes) {
	for _, write := range p {
		sum.Added += write.Added
		sum.Updated += write.Updated
		sum.Removed += write.Removed
	}
	return sum
}

// NewPlan returns the writes that turn existing into the desired slices of endpoints, in slices of at most size
// endpoints. An address stays in its slice, and a slice that is already correct is not written.
func NewPlan(endpoints *corev1.Endpoints, desired Desired, existing []discoveryv1.EndpointSlice, size int) Plan {
	metadata := sliceMetadata(endpoints)
	l := newLayout(desired, existing, &metadata, size)
	l.keepAddresses()
	l.placeTheRest()

	var creates, updates, donorUpdates, deletes Plan
	for _, d := range l.drafts {
		switch {
		case d.old == nil:
			// The garbage collector would delete a new slice of a terminating owner at once.
			if endpoints.DeletionTimestamp == nil {
				creates = append(creates, Write{Create, d.slice(&metadata), d.changes()})
			}
		case len(d.entries) == 0:
			deletes = append(deletes, Write{Delete, d.old, d.changes()})
		case d.donor:
			donorUpdates = append(donorUpdates, Write{Update, d.slice(&metadata), d.changes()})
		case d.changed:
			updates = append(updates, Write{Update, d.slice(&metadata), d.changes()})
		}
	}
	return slices.Concat(creates, updates, donorUpdates, deletes)
}

// Removal returns the plan that deletes all of existing.
func Removal(existing []discoveryv1.EndpointSlice) Plan {
	plan := make(Plan, len(existing))
	for i := range existing {
		plan[i] = Write{Delete, &existing[i], Changes{Removed: len(existing[i].Endpoints)}}
	}
	return plan
}

func (d *draft) changes() Changes {
	changes := Changes{Removed: d.removed}
	for _, e := range d.entries {
		if !e.existed {
			changes.Added++
		} else if e.differs {
			changes.Updated++
		}
	}
	return changes
}

func (d *draft) slice(metadata *metav1.ObjectMeta) *discoveryv1.EndpointSlice {
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta:  *metadata,
		AddressType: d.group.Family,
		Ports:       d.group.Ports,
		Endpoints:   make([]discoveryv1.Endpoint, len(d.entries)),
	}
	for i, e := range d.entries {
		slice.Endpoints[i] = *e.endpoint
	}
	if old := d.old; old != nil {
		slice.Name, slice.UID, slice.ResourceVersion, slice.Finalizers = old.Name, old.UID, old.ResourceVersion, old.Finalizers
	}
	return slice
}
