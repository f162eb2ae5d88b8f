package placer

import (
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/placement/archfilter"
)

// Namespaces holds the placement settings of each namespace. The zero value is empty, and so is nil.
type Namespaces struct {
	settings sync.Map // of namespaceSettings, by name
}

type namespaceSettings struct {
	optedOut bool
	// weight is nil if the cluster's weights apply.
	weight    archfilter.WeightArgs
	badWeight bool
}

// Set records the label and the annotation of a namespace, in place of its earlier ones.
func (n *Namespaces) Set(namespace metav1.Object) {
	settings := namespaceSettings{optedOut: namespace.GetLabels()[archfilter.OptOutLabel] == archfilter.OptOutValue}
	if text, ok := namespace.GetAnnotations()[archfilter.WeightAnnotation]; ok {
		if weight := (archfilter.WeightArgs{}); weight.Set(text) == nil {
			settings.weight = weight
		} else {
			settings.badWeight = true
		}
	}
	n.settings.Store(namespace.GetName(), settings)
}

func (n *Namespaces) forget(name string) { n.settings.Delete(name) }

func (n *Namespaces) of(name string) namespaceSettings {
	if n != nil {
		if settings, found := n.settings.Load(name); found {
			return settings.(namespaceSettings)
		}
	}
	return namespaceSettings{}
}

// OptedOut reports whether a namespace has the label that turns placement off.
func (n *Namespaces) OptedOut(name string) bool { return n.of(name).optedOut }
