package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/usher/usher/internal/cli/dashboard"
	"github.com/usher/usher/internal/cli/leaderboard"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// toStdout is the value of --html when it names no file.
const toStdout = "-"

type boardWriter func(*leaderboard.Board, io.Writer) error

// boardFormats holds each format's way to write the trials, and to write their curves.
var boardFormats = map[string]struct{ trials, history boardWriter }{
	"table": {(*leaderboard.Board).WriteTable, (*leaderboard.Board).WriteHistoryTable},
	"wide":  {(*leaderboard.Board).WriteWideTable, (*leaderboard.Board).WriteHistoryTable},
	"csv":   {(*leaderboard.Board).WriteCSV, (*leaderboard.Board).WriteHistoryCSV},
	"json":  {(*leaderboard.Board).WriteJSON, (*leaderboard.Board).WriteHistoryJSON},
}

type trialsFlags struct {
	kube           *kubeFlags
	output, html   string
	watch, history bool
	selection      leaderboard.Selection
}

func newTrialsCommand() *cobra.Command {
	f := &trialsFlags{}
	cmd := &cobra.Command{
		Use:   "trials {EXPERIMENT [TRIAL] | TRIAL}",
		Short: "Rank an Experiment's trials, watch them, or plot them",
		Long: `Print an Experiment's trials, best first, with their metrics and parameters, and say which parameters matter.
For one trial, print also why it ended and the last lines of its log.

With --watch, show progress on stderr until the Experiment ends, and then print the trials.
The exit code is then 1 if the Experiment failed.`,
		Example: `  usher trials tune -n team-a
  usher trials tune --state failed,diverged -o wide
  usher trials tune --top 3 --history -o csv > curves.csv
  usher trials tune-x7k2m9qd
  usher trials tune --watch --html tune.html`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.kube = bindKubeFlags(flags, "The Experiment's namespace (default the context's namespace)")
	flags.StringVarP(&f.output, "output", "o", "table", "The format: table, wide, csv or json")
	flags.BoolVar(&f.history, "history", false, "Print the learning curves, with a row for each point")
	flags.IntVar(&f.selection.Top, "top", 0, "Print only the first `N` trials")
	flags.StringVar(&f.selection.Sort, "sort", "", "Sort by this `column`: rank, number, trial, state, duration, a metric or a parameter. A - before it reverses the order")
	flags.StringSliceVar(&f.selection.States, "state", nil, "Print only the trials in one of these `states`, such as running, failed or diverged")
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
	if len(args) == 2 {
		args, f.selection.Name = args[:1], args[1]
	}
	switch {
	case len(args) != 1:
		return "", errors.New("name one Experiment, or one of its trials; see 'usher trials --help'")
	case boardFormats[f.output].trials == nil:
		return "", fmt.Errorf("--output is %q: use table, csv or json, wide for a table with nothing shortened, or --html for a page", f.output)
	case f.selection.Top < 0:
		return "", fmt.Errorf("--top is %d: give the number of trials to print", f.selection.Top)
	case f.html == toStdout && f.history:
		return "", errors.New("--html and --history would both write to stdout: give --html a file")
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
	if f.selection.Name == "" {
		f.selection.Name = source.Resolve(cmd.Context())
	}
	board, err := source.Read(cmd.Context())
	if err != nil {
		return err
	}
	// Before a watch too, which may take hours.
	if err := board.Select(f.selection); err != nil {
		return err
	}
	if f.watch {
		return f.follow(cmd, source)
	}
	if f.isForPeople() && f.selection.Name == "" {
		cmd.PrintErrln(board.Status())
	}
	return f.write(cmd, source, board)
}

func (f *trialsFlags) isForPeople() bool { return f.output == "table" || f.output == "wide" }

// follow watches the Experiment, and then prints the last state of its trials, even if the watch failed.
func (f *trialsFlags) follow(cmd *cobra.Command, source *leaderboard.Source) error {
	progress := leaderboard.Progress{Out: cmd.ErrOrStderr()}
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil {
		progress.Width = width
	}
	board, err := source.Watch(cmd.Context(), progress.Show)
	progress.End()
	if board != nil {
		err = errors.Join(err, board.Select(f.selection), f.write(cmd, source, board))
	}
	if err == nil && board.State == v1beta1.ExperimentFailed {
		return errFindings
	}
	return err
}

func (f *trialsFlags) write(cmd *cobra.Command, source *leaderboard.Source, board *leaderboard.Board) error {
	if f.html != "" || (!f.history && f.selection.Name == "" && f.output != "csv") {
		// The trials are printed after an interrupted watch too.
		if err := board.Analyse(context.WithoutCancel(cmd.Context())); err != nil {
			return err
		}
	}
	if f.html == toStdout {
		return dashboard.WriteSaved(cmd.OutOrStdout(), board)
	}
	write, footnote := boardFormats[f.output].trials, board.Matters()
	switch {
	case f.history:
		write, footnote = boardFormats[f.output].history, ""
	case f.selection.Name != "" && len(board.Trials) == 1:
		if footnote = ""; f.isForPeople() {
			write = (*leaderboard.Board).WriteDetails
		}
		if err := source.ReadLastLines(cmd.Context(), &board.Trials[0]); err != nil {
			footnote = "The log cannot be read: " + err.Error()
		}
	}
	if err := write(board, cmd.OutOrStdout()); err != nil {
		return err
	}
	if footnote != "" && f.isForPeople() {
		cmd.PrintErrln(footnote)
	}
	if f.html == "" {
		return nil
	}
	var page bytes.Buffer
	if err := dashboard.WriteSaved(&page, board); err != nil {
		return err
	}
	return os.WriteFile(f.html, page.Bytes(), 0o666)
}
