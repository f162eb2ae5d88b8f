package main

import (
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
