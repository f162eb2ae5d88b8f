package imagearch

import (
	"context"

	corev1 "k8s.io/api/core/v1"
)

// Command is what an image runs when its container names no command. The cache shares its slices: do not change them.
type Command struct {
	Entrypoint []string `json:"Entrypoint"`
	Cmd        []string `json:"Cmd"`
}

// Command returns the command of the first Linux build of an image. It uses the pull secrets of the pod, whose namespace must be
// set, and waits until ctx ends. The error is a Failure, which is safe to show.
func (r *Resolver) Command(ctx context.Context, pod *corev1.Pod, image string) (Command, error) {
	ref := r.reference(image)
	if ref.failure != "" {
		return Command{}, ref.failure
	}
	if r.options.Offline {
		return Command{}, Offline
	}
	podKeys, ownKeys, ok := r.credentialsOf(ctx, pod)
	if !ok {
		return Command{}, TimedOut
	}
	switch a := r.resolve(pod, query{ref: ref, queryType: commandQuery}, podKeys, ownKeys).wait(ctx); {
	case a == nil:
		return Command{}, TimedOut
	case !a.isKnown():
		return Command{}, a.cause()
	default:
		return a.command, nil
	}
}
