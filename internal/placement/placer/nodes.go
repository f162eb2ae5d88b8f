package placer

import (
	"log/slog"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/placement/archfilter"
)

// nodeArchitectures is the default set, with every architecture that was seen on a Node.
// It never shrinks, as a pool that has scaled to zero can come back.
type nodeArchitectures struct {
	set atomic.Pointer[archfilter.ArchitectureSet]
}

func (n *nodeArchitectures) get() archfilter.ArchitectureSet {
	return ptr.Deref(n.set.Load(), archfilter.ArchitectureSet{})
}

// add records the architecture of a Node. Only one goroutine may call it.
func (n *nodeArchitectures) add(node metav1.Object) {
	set, label := n.get(), node.GetLabels()[corev1.LabelArchStable]
	if arch, ok := archfilter.Normalize(label); !ok || arch != label || set.Has(arch) || len(set.Listed) == archfilter.MaxArchitectures {
		return
	}
	n.set.Store(new(set.With(label)))
	slog.Info("Found another architecture on a Node; list it in --architectures to keep it across restarts", "architecture", label)
}
