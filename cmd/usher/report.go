package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/usher/usher/internal/cli/archreport"
	"github.com/usher/usher/internal/cli/table"
	"github.com/usher/usher/internal/cli/workloads"
	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/placement/imagearch"
)

var reportFormats = []string{"table", "json", "csv"}

type reportFlags struct {
	kube          *kubeFlags
	lookups       lookupFlags
	arch          archfilter.Architecture
	output        string
	defaultsFile  string
	allNamespaces bool
	blockersOnly  bool
	failOnBlocked bool
	failOnUnknown bool
}

func newReportCommand() *cobra.Command {
	f := &reportFlags{arch: "arm64"}
	cmd := &cobra.Command{
		Use:   "report [FILE|DIR|-]...",
		Short: "Show what can move to Arm, and which images block the rest",
		Long: `Show, for each workload of a cluster or of some manifests, the architectures that all its images
support, the images that do not support --arch, and the CPU that it requests. Then rank the blocking
images by the CPU of the workloads that each one blocks alone.

Without files, it reads the cluster and writes nothing there. Usher does not need to be installed.`,
		Example: `  usher report --all-namespaces
  usher report -n shop -o csv > shop.csv
  helm template ./chart | usher report --fail-on-blocked -`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.kube = bindKubeFlags(flags, "Namespace to report on (default the context's namespace, or all namespaces in the files)")
	f.lookups.bind(flags)
	flags.Var(&f.arch, "arch", "Architecture to move to")
	flags.StringVarP(&f.output, "output", "o", "table", "Output `FORMAT`: table, json or csv")
	flags.StringVar(&f.defaultsFile, "spark-defaults", "", "A `file` with the cluster's partial application spec (default that of the installed Usher, or none for files)")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Report on every namespace")
	flags.BoolVar(&f.blockersOnly, "blockers", false, "In a table or CSV, list the blocking images instead of the workloads")
	flags.BoolVar(&f.failOnBlocked, "fail-on-blocked", false, "Exit with 1 if a workload is blocked")
	flags.BoolVar(&f.failOnUnknown, "fail-on-unknown", false, "Exit with 1 if a workload is unknown")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(reportFormats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, paths []string) error {
	if !slices.Contains(reportFormats, f.output) {
		return fmt.Errorf("--output is %q: use table, json or csv", f.output)
	}
	if f.arch == "" {
		return errors.New("--arch is empty: name an architecture, such as arm64")
	}
	found, secrets, err := f.find(cmd, paths)
	if err != nil {
		return err
	}
	images := archreport.ImagesOf(found.Workloads)
	if err := f.resolve(cmd.Context(), images, secrets); err != nil {
		return err
	}

	report := archreport.New(string(f.arch), found, images)
	for _, warning := range report.Warnings {
		cmd.PrintErrln("Warning:", table.Printable(warning))
	}
	if err := f.write(cmd.OutOrStdout(), report); err != nil {
		return err
	}
	if f.failOnBlocked && report.Summary[archreport.Blocked].Workloads > 0 || f.failOnUnknown && report.Summary[archreport.Unknown].Workloads > 0 {
		return errFindings
	}
	return nil
}

// find also returns a getter for the workloads' pull secrets, if the workloads come from a cluster.
func (f *reportFlags) find(cmd *cobra.Command, paths []string) (found workloads.Found, secrets imagearch.SecretGetter, err error) {
	sparkDefaults, err := loadSparkDefaults(f.defaultsFile)
	if err != nil {
		return found, nil, err
	}
	if len(paths) > 0 {
		objects, err := manifest.Read(paths, cmd.InOrStdin())
		return workloads.InManifests(cmd.Context(), objects, f.scope(f.kube.overrides.Context.Namespace), sparkDefaults), nil, err
	}
	config, namespace, err := f.kube.load()
	if err != nil {
		return found, nil, fmt.Errorf("%w, or name the files to report on", err)
	}
	lister, err := dynamic.NewForConfig(config)
	if err != nil {
		return found, nil, err
	}
	core, err := typedcorev1.NewForConfig(config)
	if err != nil {
		return found, nil, err
	}
	found, err = workloads.InCluster(cmd.Context(), lister, f.scope(namespace), sparkDefaults)
	return found, imagearch.SecretsFrom(core), err
}

func (f *reportFlags) scope(namespace string) string {
	if f.allNamespaces {
		return metav1.NamespaceAll
	}
	return namespace
}

func (f *reportFlags) resolve(ctx context.Context, images *archreport.Images, secrets imagearch.SecretGetter) error {
	p, err := f.lookups.newPlacer(secrets)
	if err != nil || images.Len() == 0 {
		return err
	}
	bar := progressbar.NewOptions(images.Len(),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription("Looking up images"),
		progressbar.OptionSetWidth(20),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionShowCount(),
		progressbar.OptionClearOnFinish(),
	)
	// An error in drawing the progress bar must not fail the report.
	return images.Resolve(ctx, archreport.LookUpFor(p, string(f.arch)), func() { _ = bar.Add(1) })
}

func (f *reportFlags) write(w io.Writer, report *archreport.Report) error {
	switch f.output {
	case "json":
		return table.JSON(w, report)
	case "csv":
		return report.WriteCSV(w, f.blockersOnly)
	}
	return report.WriteTable(w, f.blockersOnly)
}
