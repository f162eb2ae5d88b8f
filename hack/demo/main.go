// Command demo runs Usher behind a real API server, applies examples/ and shows the result for each.
// With -ui it runs sample work instead, and shows that in the dashboard.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/usher/usher/internal/testing/samples"
	"github.com/usher/usher/internal/testing/testenv"
)

func main() {
	stay := flag.Bool("stay", false, "keep running until interrupted")
	ui := flag.Bool("ui", false, "run the samples instead of the examples, and open the dashboard; other arguments go to usher ui")
	flag.Parse()
	if err := run(*stay, *ui); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(stay, ui bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	fmt.Println("Starting an API server, a registry and Usher...")
	registry, mirrorFlags := samples.Registry()
	defer registry.Close()
	cluster, err := testenv.Start(testenv.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	if ui {
		return showDashboard(ctx, cluster, mirrorFlags)
	}
	examples, err := readExamples(ctx, cluster.Client)
	if err != nil {
		return err
	}
	usher, err := cluster.Install(ctx, nil, append(mirrorFlags, testenv.AllComponents...)...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, usher.Uninstall(context.WithoutCancel(ctx))) }()
	replica, err := usher.StartReplica(ctx)
	if err != nil {
		return err
	}

	if err := applyExamples(ctx, cluster, examples); err != nil || !stay {
		return err
	}
	fmt.Printf(`
Usher is running. This cluster has no nodes, so pods stay Pending. In another terminal:

  export KUBECONFIG=%s
  alias kubectl=%s
  kubectl get pods,sparkapplications,experiments,trials,jobs
  kubectl run web --image=registry.example/vendor/agent:3 --dry-run=server -o yaml
  curl http://%s/metrics
  tail -f %s

Press Ctrl-C to stop and clean up.
`, cluster.Kubeconfig, cluster.Kubectl, replica.MetricsAddress, replica.LogFile)
	<-ctx.Done()
	return nil
}
