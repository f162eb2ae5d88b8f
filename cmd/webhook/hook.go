package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/usher/usher/internal/server"
)

const hookInterval = 500 * time.Millisecond

// hookFlags are the flags that both of the chart's hooks take.
type hookFlags struct {
	cluster clusterFlags
	timeout time.Duration
}

func newHookCommand() *cobra.Command {
	var flags hookFlags
	hook := &cobra.Command{
		Use:     "hook",
		Short:   "Run one of the chart's hooks",
		Example: "  webhook hook await --namespace usher-system",
		Args:    cobra.NoArgs,
		// Without a RunE, cobra would exit with success for a misspelt subcommand.
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	flags.cluster.bind(hook.PersistentFlags())
	hook.PersistentFlags().DurationVar(&flags.timeout, "timeout", 4*time.Minute, "How long to keep trying")
	hook.AddCommand(newAwaitCommand(&flags), newCleanupCommand(&flags))
	return hook
}

// runE gives a hook its cluster and its deadline.
func (f *hookFlags) runE(run func(context.Context, server.Env) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		env, err := f.cluster.env()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), f.timeout)
		defer cancel()
		return run(ctx, env)
	}
}

// keepTrying calls try until it succeeds. If ctx ends first, it returns the last error that ctx did not cause.
func keepTrying(ctx context.Context, goal string, try func(context.Context) error) error {
	var last error
	for {
		err := try(ctx)
		if err == nil {
			return nil
		}
		if last == nil || (ctx.Err() == nil && err.Error() != last.Error()) {
			last = err
			slog.InfoContext(ctx, "Waiting", "to", goal, "because", err.Error())
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("could not %s in time: %w", goal, last)
		case <-time.After(hookInterval):
		}
	}
}
