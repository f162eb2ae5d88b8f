// Command webhook is Usher's server. As the image's one program it is also the sidecar and the chart's hooks.
package main

import (
	"fmt"
	"os"

	// Schedules name time zones, and the image has no other source of them.
	_ "time/tzdata"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/usher/usher/internal/version"
)

func main() {
	if err := newRootCommand().ExecuteContext(signals.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, "webhook:", err)
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	var (
		logs  logFlags
		serve serveFlags
	)
	root := &cobra.Command{
		Use:               "webhook",
		Short:             "Serve Usher's admission webhooks, and run its reconcilers on the leader",
		Example:           "  webhook --kubeconfig ~/.kube/config --cert-dir ./tls --spark audit --weight arm64=100",
		Version:           version.String(),
		Args:              cobra.NoArgs,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		PersistentPreRunE: func(*cobra.Command, []string) error { return logs.install() },
		RunE:              func(cmd *cobra.Command, _ []string) error { return serve.run(cmd.Context()) },
	}
	logs.bind(root.PersistentFlags())
	serve.bind(root.Flags())
	root.AddCommand(newHookCommand(), newCollectCommand(), newCollectEventsCommand(), newCheckSparkDefaultsCommand())
	return root
}
