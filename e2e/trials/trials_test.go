// Package trials_test runs the real `usher trials` on experiments that the real server runs.
package trials_test

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/cli/leaderboard"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{}) }

var must = testenv.Must

type result struct {
	stdout, stderr string
	exit           int
}

// trials runs the command to its end. It calls started, if that is given, at the first line on stderr.
func trials(t *testing.T, namespace string, started func(*os.Process), args ...string) result {
	t.Helper()
	program, err := testenv.UsherProgram()
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), testenv.Timeout)
	defer cancel()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, program, append([]string{"trials", "--kubeconfig", cluster.Kubeconfig, "-n", namespace}, args...)...)
	command.Stdout = &stdout
	pipe, err := command.StderrPipe()
	must(t, err)
	must(t, command.Start())
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		if stderr.Len() == 0 && started != nil {
			started(command.Process)
		}
		stderr.WriteString(lines.Text() + "\n")
	}
	if err := command.Wait(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func TestWatchingAnExperimentToItsEnd(t *testing.T) {
	t.Parallel()
	namespace := cluster.Usher(t, "--experiments=full").Namespace
	exp := builders.Experiment(namespace, "tune", 5, 2)
	must(t, cluster.Client.Create(t.Context(), exp))

	page := filepath.Join(t.TempDir(), "tune.html")
	watched := trials(t, namespace, func(*os.Process) { testnode.Start(t, cluster.Config, namespace, testnode.Bowl) }, "tune", "--watch", "-o", "json", "--html", page)
	if watched.exit != 0 || strings.Count(watched.stderr, "Succeeded with loss") != 5 ||
		!strings.Contains(watched.stderr, "[--------------------] 0/5") || !strings.Contains(watched.stderr, "[####################] 5/5") {
		t.Fatalf("got %+v", watched)
	}
	var board leaderboard.Board
	must(t, json.Unmarshal([]byte(watched.stdout), &board))
	must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(exp), exp))
	best := exp.Status.CurrentOptimalTrial.BestTrialName
	if len(board.Trials) != 5 || board.Trials[0].Name != best || board.State != v1beta1.ExperimentSucceeded {
		t.Errorf("the status names %s as the best, and the board is %+v", best, board)
	}

	html, err := os.ReadFile(page)
	must(t, err)
	if strings.Count(string(html), `"state":"Succeeded","ended":true`) != 5 || !strings.Contains(string(html), "\n1     "+best) || trials(t, namespace, nil, "tune", "--html").stdout != string(html) {
		t.Errorf("the file differs from stdout, or lacks the trials:\n%s", html)
	}
	records, err := csv.NewReader(strings.NewReader(trials(t, namespace, nil, "tune", "-o", "csv").stdout)).ReadAll()
	if err != nil || len(records) != 6 || records[1][1] != best {
		t.Errorf("got %q, %v", records, err)
	}
	if table := trials(t, namespace, nil, "tune"); !strings.Contains(table.stdout, "\n1     "+best) || !strings.Contains(table.stderr, "too few trials") {
		t.Errorf("got %+v", table)
	}
	curves := trials(t, namespace, nil, "tune", "--history", "-o", "csv", "--top=2", "--state=succeeded").stdout
	if !strings.HasPrefix(curves, "trial,metric,step,time,value\n"+best+",loss,1,") || strings.Count(curves, "\n") != 3 {
		t.Errorf("got %s", curves)
	}
	testenv.Contains(t, trials(t, namespace, nil, "tune", "--sort=lr", "--watch").stderr, `--sort is "lr"`, `"loss" "x" "y"`)
}

func TestOneTrial(t *testing.T) {
	t.Parallel()
	namespace := cluster.Usher(t, "--experiments=full").Namespace
	var runs atomic.Int32
	testnode.Start(t, cluster.Config, namespace, func(ctx context.Context, c *testnode.Container) error {
		if runs.Add(1) == 1 {
			c.Printf("No module named torch")
			return errors.New("exit")
		}
		c.Printf("loss=0.5 and still going")
		<-ctx.Done()
		return nil
	})
	must(t, cluster.Client.Create(t.Context(), builders.Experiment(namespace, "tune", 2, 1)))
	var board leaderboard.Board
	testenv.Eventually(t, func() error {
		got := trials(t, namespace, nil, "tune", "-o", "json")
		if err := json.Unmarshal([]byte(got.stdout), &board); err != nil || len(board.Trials) < 2 || len(board.Trials[1].Metrics) == 0 {
			return fmt.Errorf("got %+v", got)
		}
		return nil
	})
	testenv.Contains(t, trials(t, namespace, nil, board.Trials[0].Name).stdout, "Failed,Error", "exit code 1", "LAST LINES\nNo module named torch")
	testenv.Contains(t, trials(t, namespace, nil, "tune", board.Trials[1].Name).stdout, "Running", "LAST LINES\nloss=0.5 and still going")
}

func TestOtherEndsOfAWatch(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	for name, c := range map[string]struct {
		end   func(*v1beta1.Experiment, *os.Process) error
		exit  int
		words string
	}{
		"failed": {func(exp *v1beta1.Experiment, _ *os.Process) error {
			exp.Status.Conditions.Set(v1beta1.ExperimentFailed, corev1.ConditionTrue, "", "too many failures", exp.CreationTimestamp.Time)
			return cluster.Client.Status().Update(t.Context(), exp)
		}, 1, "Failed: too many failures"},
		"deleted":     {func(exp *v1beta1.Experiment, _ *os.Process) error { return cluster.Client.Delete(t.Context(), exp) }, 2, "was deleted"},
		"interrupted": {func(_ *v1beta1.Experiment, p *os.Process) error { return p.Signal(os.Interrupt) }, 2, "stopped watching"},
	} {
		exp := builders.Experiment(namespace, name, 5, 2)
		must(t, cluster.Client.Create(t.Context(), exp))
		got := trials(t, namespace, func(p *os.Process) { must(t, c.end(exp, p)) }, name, "-w")
		if got.exit != c.exit || !strings.Contains(got.stderr, c.words) || !strings.HasPrefix(got.stdout, "RANK") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestMistakes(t *testing.T) {
	t.Parallel()
	for args, words := range map[string]string{
		"absent":                   "namespace default has no Experiment absent",
		"absent --watch":           "has no Experiment absent",
		"--html page.html absent":  "has no Experiment absent",
		"":                         "name one Experiment",
		"one two three":            "name one Experiment",
		"tune --top -1":            "--top is -1",
		"tune --history --html":    "give --html a file",
		"tune -o yaml":             "use table, csv or json",
		"tune --html --output=csv": "give --html a file",
	} {
		if got := trials(t, "default", nil, strings.Fields(args)...); got.exit != 2 || got.stdout != "" || !strings.Contains(got.stderr, words) {
			t.Errorf("%q: got %+v", args, got)
		}
	}
}
