// Command demo runs Usher behind a real API server, applies examples/ and shows the result for each.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

func main() {
	stay := flag.Bool("stay", false, "keep running until interrupted")
	flag.Parse()
	if err := run(*stay); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(stay bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	fmt.Println("Starting an API server, a registry and Usher...")
	registry, mirrorFlags := testregistry.StartForExamples()
	defer registry.Close()
	cluster, err := testenv.Start(testenv.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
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
