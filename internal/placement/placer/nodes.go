package placer

import (
	"log/slog"
	"sync/atomic"

	"github.com/usher/usher/internal/placement/archfilter"
)

// NodeArchitectures is the default set, with every architecture that was seen on a Node.
// It never shrinks, as a pool that has scaled to zero can come back.
type NodeArchitectures struct {
	set atomic.Pointer[archfilter.ArchitectureSet]
}

// Set returns the set as it is now.
func (n *NodeArchitectures) Set() archfilter.ArchitectureSet {
	if set := n.set.Load(); set != nil {
		return *set
	}
	return archfilter.ArchitectureSet{}
}

// add takes the value of a Node's label. Only one goroutine may call it.
func (n *NodeArchitectures) add(label string) {
	set := n.Set()
	if arch, ok := archfilter.Normalize(label); !ok || arch != label || set.Has(arch) || len(set.Listed) == archfilter.MaxArchitectures {
		return
	}
	n.set.Store(new(set.With(label)))
	slog.Info("Found another architecture on a Node; list it in --architectures to keep it across restarts", "architecture", label)
}
