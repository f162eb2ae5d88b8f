package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/usher/usher/internal/admission/admit"
	"github.com/usher/usher/internal/cli/check"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/placement/placer"
	"github.com/usher/usher/internal/spark/defaults"
	"github.com/usher/usher/internal/spark/sparkaddons"
)

type checkFlags struct {
	output        string
	offline       bool
	failOnWarning bool
	defaultsFile  string
	placement     modes.Placement
	placer        placer.Flags
	spark         modes.Workload
	exposure      sparkaddons.ExposureFlags
	experiments   admit.Experiments
}

var checkWriters = map[string]func(io.Writer, []check.Result) error{"yaml": check.WriteYAML, "json": check.WriteJSON}

func newCheckCommand() *cobra.Command {
	f := checkFlags{experiments: admit.Experiments{TrialKinds: trialspec.DefaultKinds(), Algorithms: search.DefaultImages()}}
	cmd := &cobra.Command{
		Use:   "check FILE|DIR|-...",
		Short: "Admit manifests as the server would, without a cluster",
		Long: `Admit manifests as a server with the same flags would, without a cluster.

The admitted objects go to standard output, with their defaults and placement. Denials and warnings
go to standard error. The exit code is 0 if all are admitted, 1 if any is denied, and 2 if the input
cannot be read. A ConfigMap usher-spark-defaults in the input outranks --spark-defaults.`,
		Example: `  usher check --offline manifests/ >/dev/null
  helm template ./chart | usher check --weight arm64=100 -o json -`,
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 && f.defaultsFile == "" {
				return errors.New("name a file, a directory, or - for standard input")
			}
			return nil
		},
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "yaml", "The format of the admitted objects: yaml, or json for one List")
	flags.BoolVar(&f.offline, "offline", false, "Contact no registry: every image without an override is unknown")
	flags.BoolVar(&f.failOnWarning, "fail-on-warning", false, "Exit with 1 if any object gets a warning")
	flags.StringVar(&f.defaultsFile, "spark-defaults", "", "A `file` with the cluster's partial application spec. With no other input, only this is checked")
	flags.Var(&f.experiments.TrialKinds, "trial-kinds", "The kinds that a trial's job may have, each as Kind.group")
	flags.Var(&f.experiments.Algorithms, "algorithms", search.ImagesUsage)
	flags.BoolVar(&f.experiments.DBManager, "db-manager", false, "Admit the Push and Custom collectors, as a server does that serves Katib's DB manager")
	f.placement.Bind(flags)
	f.placer.Bind(flags)
	f.spark.Bind(flags, "spark", "Spark applications")
	f.exposure.Bind(flags)
	f.experiments.Mode.Bind(flags, "experiments", "Katib experiments")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, paths []string) error {
	write, known := checkWriters[f.output]
	if !known {
		return fmt.Errorf("--output is %q: use yaml or json", f.output)
	}
	podPlacer, err := f.placer.ForCommandLine(f.offline, nil)
	if err != nil {
		return err
	}
	if err := f.exposure.Complete(); err != nil {
		return err
	}
	clusterDefaults, err := loadSparkDefaults(f.defaultsFile)
	if err != nil || len(paths) == 0 {
		return err
	}
	objects, err := manifest.Read(paths, cmd.InOrStdin())
	if err != nil {
		return err
	}
	if len(objects) == 0 {
		cmd.PrintErrln("usher: warning: the input contains no objects")
	}
	checker := check.Checker{Placement: f.placement, Placer: podPlacer}
	// As in the server, defaults reach only what Usher itself submits.
	if f.spark == modes.Full {
		checker.SparkDefaults = defaults.Provider{Cluster: clusterDefaults, Reader: check.ConfigMapsAmong(objects)}
	}
	f.experiments.SparkDefaults = checker.SparkDefaults
	checker.Kinds = append(admit.Spark{Mode: f.spark, Addons: f.exposure.Options, Defaults: checker.SparkDefaults}.Kinds(), f.experiments.Kinds()...)
	results, err := checker.Check(cmd.Context(), objects)
	if err != nil {
		return err
	}
	if err := write(cmd.OutOrStdout(), results); err != nil {
		return err
	}
	denied, err := check.WriteMessages(cmd.ErrOrStderr(), results)
	warned := len(objects) == 0 || slices.ContainsFunc(results, func(r check.Result) bool { return len(r.Warnings) > 0 })
	if err == nil && (denied > 0 || warned && f.failOnWarning) {
		return errFindings
	}
	return err
}
