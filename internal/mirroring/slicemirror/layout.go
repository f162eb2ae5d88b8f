package slicemirror

import (
	"cmp"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	endpointsliceutil "k8s.io/endpointslice/util"
)

// layout assigns each desired endpoint to a slice.
type layout struct {
	size   int
	groups []*group
	drafts []*draft
	// moving holds the IPs that leave one slice for another.
	moving sets.Set[string]
}

type group struct {
	Group
	entries    []entry
	byIdentity map[identity]*entry
	drafts     []*draft
}

// entry is one desired endpoint.
type entry struct {
	endpoint *discoveryv1.Endpoint
	placed   bool
	// existed is set if a slice of its group already holds it. differs is set if its state in that slice is different.
	existed, differs bool
}

func (e *entry) ip() string { return e.endpoint.Addresses[0] }

// draft is a slice as it will be.
type draft struct {
	old     *discoveryv1.EndpointSlice // nil for a slice to create
	group   *group                     // nil for a slice whose ports are gone, until it is reused
	entries []*entry
	// dropped holds the IPs of old that no entry has replaced.
	dropped []string
	// removed counts the endpoints of old that are not desired, or that an earlier slice holds too.
	removed int
	changed bool
	// A donor drops an IP that is moving. It is written after the others and takes no moving IP itself, so
	// every such IP arrives before it leaves.
	donor bool
}

func (d *draft) add(entries ...*entry) {
	for _, e := range entries {
		e.placed = true
	}
	d.entries = append(d.entries, entries...)
}

func (d *draft) join(g *group) {
	d.group = g
	g.drafts = append(g.drafts, d)
}

func newLayout(desired Desired, existing []discoveryv1.EndpointSlice, metadata *metav1.ObjectMeta, size int) *layout {
	l := &layout{size: size, moving: sets.New[string]()}
	byKey := make(map[GroupKey]*group, len(desired.Groups))
	for _, from := range desired.Groups {
		g := &group{Group: from, entries: make([]entry, len(from.Endpoints)), byIdentity: make(map[identity]*entry, len(from.Endpoints))}
		for i := range from.Endpoints {
			g.entries[i].endpoint = &from.Endpoints[i]
			g.byIdentity[identityOf(&from.Endpoints[i])] = &g.entries[i]
		}
		l.groups = append(l.groups, g)
		byKey[from.Key()] = g
	}

	for i := range existing {
		l.drafts = append(l.drafts, &draft{old: &existing[i], changed: !hasMetadata(&existing[i], metadata)})
	}
	slices.SortFunc(l.drafts, func(a, b *draft) int { return cmp.Compare(a.old.Name, b.old.Name) })
	for _, d := range l.drafts {
		if g := byKey[KeyOf(d.old)]; g != nil {
			d.join(g)
		} else {
			d.changed = true
		}
	}
	return l
}

// keepAddresses leaves in each existing slice what can stay there: first the endpoints that are still desired,
// then IPs that now have another hostname, target or set of ports.
func (l *layout) keepAddresses() {
	for _, d := range l.drafts {
		l.keepByIdentity(d)
	}
	waiting := newWaitingList(l.groups)
	for _, d := range l.drafts {
		if d.group != nil {
			l.keepByIP(d, waiting)
		}
	}
	for _, d := range l.drafts {
		if d.group != nil {
			continue
		}
		if g := waiting.groupFor(d.dropped); g != nil && g.Family == d.old.AddressType {
			d.join(g)
			l.keepByIP(d, waiting)
		}
	}
	for _, d := range l.drafts {
		for _, ip := range d.dropped {
			if waiting.groupFor([]string{ip}) != nil {
				d.donor = true
				l.moving.Insert(ip)
			}
		}
	}
}

func (l *layout) keepByIdentity(d *draft) {
	for i := range d.old.Endpoints {
		old := &d.old.Endpoints[i]
		id := identityOf(old)
		var e *entry
		if d.group != nil {
			e = d.group.byIdentity[id]
		}
		if e == nil || e.existed {
			d.removed++
		}
		if e != nil && !e.placed {
			e.existed, e.differs = true, !sameState(old, e.endpoint)
			if len(d.entries) < l.size {
				d.add(e)
				d.changed = d.changed || e.differs
				continue
			}
		}
		d.dropped = append(d.dropped, id.ip)
		d.changed = true
	}
}

func sameState(old, desired *discoveryv1.Endpoint) bool {
	return len(old.Addresses) == 1 && old.Hints == nil && endpointsliceutil.EndpointsEqualBeyondHash(old, desired)
}

func (l *layout) keepByIP(d *draft, waiting *waitingList) {
	d.dropped = slices.DeleteFunc(d.dropped, func(ip string) bool {
		if len(d.entries) == l.size {
			return false
		}
		e := waiting.take(d.group, ip)
		if e != nil {
			d.add(e)
		}
		return e != nil
	})
}

// placeTheRest finds room for the endpoints that are in no slice yet, with as few writes as possible. It first
// fills the slices that will be written anyway, and then adds one write for each full slice of the rest.
func (l *layout) placeTheRest() {
	spares := map[discoveryv1.AddressType][]*draft{}
	for _, d := range l.drafts {
		if d.group == nil && !d.donor {
			spares[d.old.AddressType] = append(spares[d.old.AddressType], d)
		}
	}
	for _, g := range l.groups {
		for chunk := range slices.Chunk(l.fillChanged(g), l.size) {
			d := l.fullestWithRoom(g, len(chunk))
			if d == nil {
				if spare := spares[g.Family]; len(spare) > 0 {
					d, spares[g.Family] = spare[0], spare[1:]
				} else {
					d = &draft{}
					l.drafts = append(l.drafts, d)
				}
				d.group = g
			}
			d.add(chunk...)
			d.changed = true
		}
	}
}

// fillChanged fills the group's changed slices, and returns the entries that did not fit.
func (l *layout) fillChanged(g *group) []*entry {
	var moving, fresh []*entry
	for i := range g.entries {
		switch e := &g.entries[i]; {
		case e.placed:
		case l.moving.Has(e.ip()):
			moving = append(moving, e)
		default:
			fresh = append(fresh, e)
		}
	}
	fill := func(d *draft, from []*entry) []*entry {
		n := min(len(from), l.size-len(d.entries))
		d.add(from[:n]...)
		return from[n:]
	}
	for _, d := range g.drafts {
		if d.changed && !d.donor {
			moving = fill(d, moving)
		}
		if d.changed {
			fresh = fill(d, fresh)
		}
	}
	return append(moving, fresh...)
}

func (l *layout) fullestWithRoom(g *group, room int) *draft {
	if room == l.size {
		return nil
	}
	var best *draft
	for _, d := range g.drafts {
		if !d.donor && len(d.entries)+room <= l.size && (best == nil || len(d.entries) > len(best.entries)) {
			best = d
		}
	}
	return best
}
