// Command usher is Usher's command line for people.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	// Schedules name time zones, which a CI image may lack.
	_ "time/tzdata"

	"github.com/spf13/cobra"

	"github.com/usher/usher/internal/version"
)

// errFindings ends a command that did its work and has already printed what it found wrong.
var errFindings = errors.New("found problems")

const (
	exitFindings = 1
	exitFailure  = 2
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal, the next one ends a command that is blocked on its input.
	context.AfterFunc(ctx, stop)
	switch err := newRootCommand().ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		fmt.Fprintln(os.Stderr, "usher:", err)
		return exitFailure
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "usher",
		Short: "Check manifests, and inspect workloads and an Usher installation",
		Example: `  usher check manifests/
  source <(usher completion bash)`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(newCheckCommand(), newSparkCommand(), newTrialsCommand(), newDoctorCommand(), newReportCommand(), newWhyCommand(), newUICommand())
	return root
}
