package triallogs

import (
	"context"
	"io"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// These bound a read of the end of a log, and what is kept of it.
const (
	lastLinesTimeout = 5 * time.Second
	maxLastLines     = 20
	maxLastBytes     = 2 << 10
	// One line of a progress bar can be this long.
	maxLastRead = 4 << 20
)

// Run names one run of a container.
type Run struct {
	Pod, Container string
	// Previous is set for the run before the one that the kubelet now serves.
	Previous bool
}

// LastLines returns the end of a run's log.
func LastLines(ctx context.Context, open Opener, namespace string, run Run) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, lastLinesTimeout)
	defer cancel()
	log, err := open(ctx, namespace, run.Pod, &corev1.PodLogOptions{
		Container: run.Container, Previous: run.Previous, TailLines: new(int64(maxLastLines)), LimitBytes: new(int64(maxLastRead)),
	})
	if err != nil {
		return "", err
	}
	defer log.Close()
	var end tail
	if _, err := io.Copy(&end, log); err != nil {
		return "", err
	}
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(end), ""), func(r rune) bool { return r == '\n' || r == '\r' })
	return strings.Join(lines[max(0, len(lines)-maxLastLines):], "\n"), nil
}

// tail keeps the last bytes that were written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data[max(0, len(data)-maxLastBytes):]...)
	*t = (*t)[max(0, len(*t)-maxLastBytes):]
	return len(data), nil
}
