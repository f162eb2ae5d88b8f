package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/admission/probe"
	"github.com/usher/usher/internal/server"
)

// requiredProbes is how many probes in a row must pass. They are spread over time, because each of a cluster's API servers loads
// a new caBundle at a different moment.
const requiredProbes = 4

func newAwaitCommand(flags *hookFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "await",
		Short:   "Wait until Usher has rolled out and the API server gets answers from it",
		Example: "  webhook hook await --namespace usher-system --timeout 2m",
		Args:    cobra.NoArgs,
		RunE:    flags.runE(awaitAdmission),
	}
}

func awaitAdmission(ctx context.Context, env server.Env) error {
	if err := keepTrying(ctx, "roll out Usher", func(ctx context.Context) error { return checkRolledOut(ctx, env) }); err != nil {
		return fmt.Errorf("%w; `kubectl -n %s describe pods` shows why", err, env.Namespace)
	}
	passed := 0
	err := keepTrying(ctx, "reach Usher through the API server", func(ctx context.Context) error {
		if err := probe.Call(ctx, env.Clientset.CoreV1(), env.Namespace); err != nil {
			passed = 0
			return err
		}
		if passed++; passed < requiredProbes {
			return errors.New("it has only just started to answer")
		}
		return nil
	})
	switch {
	case err == nil:
		slog.InfoContext(ctx, "Admission works")
		return nil
	case strings.Contains(err.Error(), probe.WrongName):
		return fmt.Errorf("%w; %s", err, probe.MovePort)
	default:
		return fmt.Errorf("%w; `usher doctor` names the fix", err)
	}
}

func checkRolledOut(ctx context.Context, env server.Env) error {
	deployment, err := env.Clientset.AppsV1().Deployments(env.Namespace).Get(ctx, installationName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	want, status := ptr.Deref(deployment.Spec.Replicas, 1), deployment.Status
	if status.ObservedGeneration < deployment.Generation || status.UpdatedReplicas < want ||
		status.Replicas > status.UpdatedReplicas || status.AvailableReplicas < want {
		return fmt.Errorf("of %d replicas wanted, %d are up to date and %d available, and %d old ones are left",
			want, status.UpdatedReplicas, status.AvailableReplicas, status.Replicas-status.UpdatedReplicas)
	}
	return nil
}
