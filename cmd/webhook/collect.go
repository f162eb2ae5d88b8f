package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/usher/usher/internal/katib/sidecar"
)

func newCollectCommand() *cobra.Command {
	var skipExisting bool
	cmd := &cobra.Command{
		Use:   "collect FILE",
		Short: "Copy a trial's metrics file to standard output as it grows",
		Long: "Copy a trial's metrics file to standard output as it grows, until told to stop.\n" +
			"This is the sidecar of the File collector, whose log the server reads.",
		Example: "  webhook collect /var/log/katib/metrics.log",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return sidecar.Follow(cmd.Context(), args[0], skipExisting, cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&skipExisting, "skip-existing", false, "Leave out what the file holds at the start")
	return cmd
}

func newCollectEventsCommand() *cobra.Command {
	var events sidecar.Events
	cmd := &cobra.Command{
		Use:   "collect-events DIR",
		Short: "Print the metrics in TensorBoard's event files as they grow",
		Long: "Print the metrics in TensorBoard's event files as they grow, until told to stop.\n" +
			"This is the sidecar of the TensorFlowEvent collector, whose log the server reads.",
		Example: "  webhook collect-events logs --metric test/accuracy",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			events.Dir, events.KnownAs = args[0], cmp.Or(events.KnownAs, args[0])
			return events.Follow(cmd.Context(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringArrayVar(&events.Metrics, "metric", nil, "The `name` of a metric to look for; repeat it for each")
	cmd.Flags().StringVar(&events.KnownAs, "known-as", "", "The `path` of DIR in the container that writes the files")
	cmd.Flags().BoolVar(&events.SkipExisting, "skip-existing", false, "Leave out the files that exist at the start")
	return cmd
}
