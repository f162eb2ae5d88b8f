package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/usher/usher/internal/testing/samples"
	"github.com/usher/usher/internal/testing/testenv"
)

// showDashboard returns when the dashboard has been interrupted.
func showDashboard(ctx context.Context, cluster *testenv.Cluster, mirrorFlags []string) (err error) {
	program, err := testenv.UsherProgram()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	s := &stage{ctx: ctx}
	defer func() {
		stop()
		for _, cleanup := range slices.Backward(s.cleanups) {
			cleanup()
		}
	}()
	samples.Prepare(s, cluster)
	usher, err := cluster.Install(ctx, nil, slices.Concat(mirrorFlags, testenv.AllComponents)...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, usher.Uninstall(context.WithoutCancel(ctx))) }()
	if _, err := usher.StartReplica(ctx); err != nil {
		return err
	}
	samples.Create(s, cluster)

	fmt.Printf(`
Usher is running sample work on stand-in pods. In another terminal:

  export KUBECONFIG=%s
  alias kubectl=%s usher=%s
  usher why deploy/telemetry -n shop --offline

`, cluster.Kubeconfig, cluster.Kubectl, program)
	ui := exec.CommandContext(ctx, program, slices.Concat([]string{"ui", "--all-namespaces"}, mirrorFlags, flag.Args())...)
	ui.Env, ui.Stdout, ui.Stderr = append(os.Environ(), "KUBECONFIG="+cluster.Kubeconfig), os.Stdout, os.Stderr
	if err := ui.Run(); ctx.Err() == nil {
		return err
	}
	return nil
}

// stage gives the samples what a test would.
type stage struct {
	ctx      context.Context
	cleanups []func()
}

func (s *stage) Context() context.Context          { return s.ctx }
func (s *stage) Cleanup(cleanup func())            { s.cleanups = append(s.cleanups, cleanup) }
func (s *stage) Helper()                           {}
func (s *stage) Errorf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// Fatalf panics, so that the control plane is still stopped.
func (s *stage) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
