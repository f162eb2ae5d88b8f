package mirroring

import (
	"slices"
	"sync"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// memory is what one sync of an Endpoints object leaves for the next. Losing it costs reads, never correctness.
// The queue gives a key to one worker at a time, so it needs no lock.
type memory struct {
	// versions has the resource version of each of Usher's slices as last read or written. It is nil at first.
	versions map[types.UID]string
	wroteAt  time.Time
	// unsure is set by a write that failed, since it may have happened all the same.
	unsure bool
	// settled has the versions of the Endpoints that those slices are known to be right for.
	settled []string

	handover *handover // nil unless a hand-back is under way

	// cleared has the built-in controller's slices that were deleted at clearedAt.
	cleared         sets.Set[types.UID]
	clearedAt       time.Time
	warnedOfBuiltIn bool
}

func (m *memory) isSettledAt(version string) bool { return slices.Contains(m.settled, version) }

func (m *memory) matches(own []discoveryv1.EndpointSlice) bool {
	if len(own) != len(m.versions) {
		return false
	}
	for i := range own {
		if m.versions[own[i].UID] != own[i].ResourceVersion {
			return false
		}
	}
	return true
}

func (m *memory) learn(own []discoveryv1.EndpointSlice) {
	m.versions, m.unsure, m.settled = make(map[types.UID]string, len(own)), false, nil
	for i := range own {
		m.versions[own[i].UID] = own[i].ResourceVersion
	}
}

type memories struct {
	mu    sync.Mutex
	byKey map[types.NamespacedName]*memory
}

func (m *memories) recall(key types.NamespacedName) *memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byKey == nil {
		m.byKey = map[types.NamespacedName]*memory{}
	}
	if m.byKey[key] == nil {
		m.byKey[key] = &memory{}
	}
	return m.byKey[key]
}

func (m *memories) forget(key types.NamespacedName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.byKey, key)
}
