package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/usher/usher/internal/cli/inventory"
)

const tailLines = 2000

// logSource tells a page which log to follow.
type logSource struct {
	// Pod is empty if there is no log to follow. Absent then says why, and Kept has the lines that a status holds.
	Pod       string    `json:"pod,omitempty"`
	UID       types.UID `json:"uid,omitempty"`
	Container string    `json:"container,omitempty"`
	Restarts  int32     `json:"restarts"`
	Running   bool      `json:"running"`
	Absent    string    `json:"absent,omitempty"`
	Kept      string    `json:"kept,omitempty"`
}

// findLog points the page at the newest pod of a query for which choose gives a container.
func (s *Server) findLog(ctx context.Context, p *objectPage, query inventory.Query, choose func(*corev1.Pod) (container string, ok bool)) {
	pods, err := inventory.All[*corev1.Pod](ctx, s.objects, query)
	if err != nil {
		p.Log.Absent = query.Gap(err)
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return newestFirst(a, b) })
	for _, pod := range pods {
		container, ok := choose(pod)
		if !ok {
			continue
		}
		p.Log.UID, p.Log.Absent = pod.UID, fmt.Sprintf("The container %s has not started.", container)
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if state := status.State; status.Name == container && (state.Running != nil || state.Terminated != nil || status.LastTerminationState.Terminated != nil) {
				p.Log.Pod, p.Log.Container, p.Log.Restarts, p.Log.Running = pod.Name, container, status.RestartCount, state.Running != nil
			}
		}
		return
	}
}

// containerAtFault returns the first container that has crashed, or else the first.
func containerAtFault(pod *corev1.Pod) string {
	for _, status := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		if exit := status.State.Terminated; status.RestartCount > 0 || exit != nil && exit.ExitCode != 0 {
			return status.Name
		}
	}
	return pod.Spec.Containers[0].Name
}

// serveLog streams the end of a log, and what follows it. A refusal is an answer too, so it comes in a header.
func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	options := &corev1.PodLogOptions{Container: r.PathValue("container"), Follow: true, TailLines: new(int64(tailLines))}
	log, err := s.core.Pods(r.PathValue("namespace")).GetLogs(r.PathValue("name"), options).Stream(r.Context())
	if err != nil {
		w.Header().Set("Usher-Problem", problemOf(err).State)
		fmt.Fprint(w, err)
		return
	}
	defer log.Close()
	flushing := flushingWriter{w}
	// The headers go at once, even if the log is empty. The page asks again if the stream breaks.
	_, _ = flushing.Write(nil)
	_, _ = io.Copy(flushing, log)
}

type flushingWriter struct{ w http.ResponseWriter }

func (f flushingWriter) Write(data []byte) (int, error) {
	n, err := f.w.Write(data)
	return n, cmp.Or(err, http.NewResponseController(f.w).Flush())
}
