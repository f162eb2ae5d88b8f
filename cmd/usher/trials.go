package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/usher/usher/internal/cli/leaderboard"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// toStdout is the value of --html when it names no file.
const toStdout = "-"

var boardFormats = map[string]func(*leaderboard.Board, io.Writer) error{
	"table": (*leaderboard.Board).WriteTable,
	"csv":   (*leaderboard.Board).WriteCSV,
	"json":  (*leaderboard.Board).WriteJSON,
}

type trialsFlags struct {
	kube         *kubeFlags
	output, html string
	watch        bool
}

func newTrialsCommand() *cobra.Command {
	f := &trialsFlags{}
	cmd := &cobra.Command{
		Use:   "trials EXPERIMENT",
		Short: "Rank an Experiment's trials, watch them, or plot them",
		Long: `Print an Experiment's trials, best first, with their metrics and parameters.

With --watch, show progress on stderr until the Experiment ends, and then print the trials.
The exit code is then 1 if the Experiment failed.`,
		Example: `  usher trials tune -n team-a
  usher trials tune -o csv > tune.csv
  usher trials tune --watch --html tune.html`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.kube = bindKubeFlags(flags, "The Experiment's namespace (default the context's namespace)")
	flags.StringVarP(&f.output, "output", "o", "table", "The format: table, csv or json")
	flags.BoolVarP(&f.watch, "watch", "w", false, "Show a progress bar until the Experiment ends")
	flags.StringVar(&f.html, "html", "", "Write a self-contained page with plots to this `file`, or to stdout if no file is given")
	flags.Lookup("html").NoOptDefVal = toStdout
	return cmd
}

// experiment checks the flags, and returns the Experiment's name.
func (f *trialsFlags) experiment(cmd *cobra.Command, args []string) (string, error) {
	// The value of --html is optional, so pflag treats it as an argument unless it follows an equals sign.
	if f.html == toStdout && len(args) == 2 {
		if strings.ContainsAny(args[0], "./") || args[0] == toStdout {
			args = []string{args[1], args[0]}
		}
		args, f.html = args[:1], args[1]
	}
	switch {
	case len(args) != 1:
		return "", errors.New("name one Experiment; see 'usher trials --help'")
	case boardFormats[f.output] == nil:
		return "", fmt.Errorf("--output is %q: use table, csv or json, or --html for a page", f.output)
	case f.html == toStdout && cmd.Flags().Changed("output"):
		return "", errors.New("--html and --output would both write to stdout: give --html a file")
	}
	return args[0], nil
}

func (f *trialsFlags) run(cmd *cobra.Command, args []string) error {
	name, err := f.experiment(cmd, args)
	if err != nil {
		return err
	}
	config, namespace, err := f.kube.load()
	if err != nil {
		return err
	}
	source, err := leaderboard.NewSource(stored.Guard(config), namespace, name)
	if err != nil {
		return err
	}
	if f.watch {
		return f.follow(cmd, source)
	}
	board, err := source.Read(cmd.Context())
	if err != nil {
		return err
	}
	if f.output == "table" {
		cmd.PrintErrln(board.Status())
	}
	return f.write(board, cmd.OutOrStdout())
}

// follow watches the Experiment, and then prints the last state of its trials, even if the watch failed.
func (f *trialsFlags) follow(cmd *cobra.Command, source *leaderboard.Source) error {
	progress := leaderboard.Progress{Out: cmd.ErrOrStderr()}
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil {
		progress.Width = width
	}
	board, err := source.Watch(cmd.Context(), progress.Show)
	progress.End()
	if board != nil {
		err = errors.Join(err, f.write(board, cmd.OutOrStdout()))
	}
	if err == nil && board.State == v1beta1.ExperimentFailed {
		return errFindings
	}
	return err
}

func (f *trialsFlags) write(board *leaderboard.Board, stdout io.Writer) error {
	if f.html == toStdout {
		return board.WriteHTML(stdout)
	}
	if err := boardFormats[f.output](board, stdout); err != nil || f.html == "" {
		return err
	}
	var page bytes.Buffer
	if err := board.WriteHTML(&page); err != nil {
		return err
	}
	return os.WriteFile(f.html, page.Bytes(), 0o666)
}
