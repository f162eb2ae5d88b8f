package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/usher/usher/internal/cli/doctor"
	"github.com/usher/usher/internal/cli/table"
	"github.com/usher/usher/internal/kube/stored"
)

type doctorFlags struct {
	kube    *kubeFlags
	planned *pflag.FlagSet // the flags that describe a planned installation
	options doctor.Options
	output  string
	timeout time.Duration
}

func newDoctorCommand() *cobra.Command {
	f := &doctorFlags{planned: pflag.NewFlagSet("", pflag.ContinueOnError)}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check an installation, or a cluster before installing",
		Long: `Check an installation: its replicas, CRDs, webhook configurations, certificate and leader,
pods that stay gated, a dry run through each webhook, and upstream operators (the Spark operator
or Katib) in the same namespaces. Nothing is stored in the cluster. Each problem is shown with a fix.

The exit code is 0 if no check failed, 1 if a check failed, and 2 if a check could not run.`,
		Example: `  usher doctor
  usher doctor --before-install --spark-namespaces team-a --experiments admission
  usher doctor -o json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context(), cmd.OutOrStdout()) },
	}
	flags := cmd.Flags()
	f.kube = bindKubeFlags(flags, "Usher's namespace, if it cannot be found in the cluster")
	f.options.Components = doctor.BindComponents(f.planned)
	flags.AddFlagSet(f.planned)
	flags.BoolVar(&f.options.BeforeInstall, "before-install", false, "Check that Usher can be installed with the given modes and namespaces")
	flags.DurationVar(&f.options.GateLimit, "gate-limit", 2*time.Minute, "How long a pod may have been gated")
	flags.DurationVar(&f.timeout, "timeout", time.Minute, "The timeout for all checks together")
	flags.StringVarP(&f.output, "output", "o", "text", "The format: text or json")
	return cmd
}

func (f *doctorFlags) validate() (err error) {
	if f.output != "text" && f.output != "json" {
		return fmt.Errorf("--output is %q: use text or json", f.output)
	}
	f.planned.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !f.options.BeforeInstall {
			err = fmt.Errorf("--%s needs --before-install: the modes and namespaces of an existing installation are read from the cluster", flag.Name)
		}
	})
	return err
}

func (f *doctorFlags) run(ctx context.Context, out io.Writer) error {
	if err := f.validate(); err != nil {
		return err
	}
	config, namespace, err := f.kube.load()
	if err != nil {
		return err
	}
	f.options.Namespace = namespace
	ctx, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	// Discovery takes no context.
	if config.Timeout == 0 {
		config.Timeout = f.timeout
	}
	findings, err := doctor.Run(ctx, stored.Guard(config), f.options)
	if err != nil {
		return err
	}
	if f.output == "json" {
		err = table.JSON(out, findings)
	} else {
		err = doctor.WriteText(out, findings)
	}
	found := func(status doctor.Status) bool {
		return slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == status })
	}
	switch {
	case err != nil:
		return err
	case found(doctor.Failed):
		return errFindings
	case found(doctor.Unknown):
		return errors.New("some checks could not run")
	}
	return nil
}
