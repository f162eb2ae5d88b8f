package katib

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/usher/usher/internal/kube/controllers"
)

// ClientsOf returns a manager's clients, which write Events through the core API.
// Only those Events have a firstTimestamp, and Kubeflow's SDK skips any that has none.
func ClientsOf(mgr manager.Manager, name string) controllers.Clients {
	clients := controllers.ClientsOf(mgr, name)
	clients.Events = coreEvents{mgr.GetEventRecorderFor(name)} //nolint:staticcheck // The newer recorder sets no firstTimestamp.
	return clients
}

type coreEvents struct{ recorder record.EventRecorder }

func (e coreEvents) Eventf(regarding, _ runtime.Object, eventType, reason, _, note string, args ...any) {
	e.recorder.Eventf(regarding, eventType, reason, note, args...)
}
