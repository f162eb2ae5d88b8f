package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/pkg/reconcilers/mirroring"
	"github.com/usher/usher/pkg/reconcilers/placement"
)

const (
	serverPods = "app.kubernetes.io/name=usher,app.kubernetes.io/component=server"
	// handBackTimeout is how long to wait for the built-in mirroring controller before assuming that it is turned off.
	handBackTimeout = 20 * time.Second
)

type cleanupFlags struct {
	placementNamespaces []string
	mirroring           modes.Mirroring
	mirroringNamespaces []string
}

func newCleanupCommand(hook *hookFlags) *cobra.Command {
	var f cleanupFlags
	cmd := &cobra.Command{
		Use:     "cleanup",
		Short:   "Once Usher's pods have stopped, remove its scheduling gates and hand mirrored Endpoints back",
		Example: "  webhook hook cleanup --namespace usher-system",
		Args:    cobra.NoArgs,
		RunE:    hook.runE(f.run),
	}
	cmd.Flags().StringSliceVar(&f.placementNamespaces, "placement-namespaces", nil, "Remove gates only in these namespaces; the default is all")
	f.mirroring.Bind(cmd.Flags())
	cmd.Flags().StringSliceVar(&f.mirroringNamespaces, "mirroring-namespaces", nil, "Hand back Endpoints only in these namespaces; the default is all")
	return cmd
}

func (f *cleanupFlags) run(ctx context.Context, env server.Env) error {
	if err := keepTrying(ctx, "confirm that Usher has stopped", func(ctx context.Context) error { return checkStopped(ctx, env) }); err != nil {
		return err
	}
	err := keepTrying(ctx, "remove the scheduling gates", func(ctx context.Context) error {
		removed, err := placement.LiftGates(ctx, env.Client, f.placementNamespaces)
		slog.InfoContext(ctx, "Removed scheduling gates", "pods", removed)
		return err
	})
	if err != nil || f.mirroring == modes.MirroringOff {
		return err
	}
	return keepTrying(ctx, "hand back the mirrored Endpoints", func(ctx context.Context) error {
		kept, err := mirroring.Release(ctx, env.Config, f.mirroringNamespaces, handBackTimeout)
		for _, endpoints := range kept {
			slog.WarnContext(ctx, "Nothing else mirrors these Endpoints; their slices stay as they are", "endpoints", endpoints.String())
		}
		return err
	})
}

// checkStopped fails while a replica could still gate a pod or take Endpoints.
// A pod on a lost node is never removed, so one past its grace period counts as stopped.
func checkStopped(ctx context.Context, env server.Env) error {
	pods, err := env.Clientset.CoreV1().Pods(env.Namespace).List(ctx, metav1.ListOptions{LabelSelector: serverPods})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		overdue := pod.DeletionTimestamp != nil && pod.DeletionTimestamp.Time.Before(time.Now())
		if !kube.Ended(pod.Status.Phase) && !overdue {
			return fmt.Errorf("pod %s/%s is still there", pod.Namespace, pod.Name)
		}
	}
	return nil
}
