package trials_test

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
)

func TestWhyOfAnExperimentAndOfMistakes(t *testing.T) {
	t.Parallel()
	namespace := cluster.Usher(t, "--experiments=full").Namespace
	testnode.Start(t, cluster.Config, namespace, func(_ context.Context, c *testnode.Container) error {
		c.Printf("No module named torch")
		return errors.New("exit")
	})
	must(t, cluster.Client.Create(t.Context(), builders.Experiment(namespace, "tune", 1, 1)))
	for args, want := range map[string]struct {
		exit  int
		words string
	}{
		"experiment/tune":                       {1, "  | No module named torch\nWhat to do: "},
		"Experiment tune":                       {1, " -n " + namespace + " --kubeconfig="},
		"experiments.kubeflow.org/tune -o json": {1, `"kind": "Pod"`},
		"serviceaccount/absent":                 {2, `has no ServiceAccount "absent"`},
		"experimant/tune":                       {2, `the cluster has no kind "experimant"`},
		"tune":                                  {2, "as KIND/NAME"},
		"experiment/tune -o yaml":               {2, "use text or json"},
		"experiment/tune --as=stranger":         {2, `User "stranger" cannot get resource "experiments"`},
		"namespace/" + namespace:                {2, "is not known"},
	} {
		testenv.Eventually(t, func() error {
			command := exec.CommandContext(t.Context(), builders.Must(testenv.UsherProgram()), strings.Fields("why --offline -n "+namespace+" "+args)...)
			command.Args = append(command.Args, "--kubeconfig", cluster.Kubeconfig)
			if output, err := command.CombinedOutput(); command.ProcessState.ExitCode() != want.exit || !strings.Contains(string(output), want.words) {
				return errors.Join(err, fmt.Errorf("%s: want %+v, got:\n%s", args, want, output))
			}
			return nil
		})
	}
}
