package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/usher/usher/internal/cli/dashboard"
	"github.com/usher/usher/internal/cli/why"
)

type uiFlags struct {
	kube          *kubeFlags
	lookups       lookupFlags
	port          uint16
	allNamespaces bool
	noBrowser     bool
}

func newUICommand() *cobra.Command {
	f := &uiFlags{}
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Open a dashboard of experiments, Spark applications and architectures",
		Long: `Serve a dashboard from this machine, with your own kubeconfig and permissions, and open it in the browser.
Nothing is installed in the cluster, and nothing is changed there.

It listens on 127.0.0.1 and prints its address. Whoever has that address on this machine sees what you can.`,
		Example: `  usher ui -n team-a
  usher ui --all-namespaces --port 8400 --no-browser`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.kube = bindKubeFlags(flags, "The namespace to show first (default the context's namespace)")
	f.lookups.bind(flags)
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Show every namespace first")
	flags.Uint16Var(&f.port, "port", 0, "The `port` to listen on (default a free one)")
	flags.BoolVar(&f.noBrowser, "no-browser", false, "Only print the address")
	return cmd
}

func (f *uiFlags) run(cmd *cobra.Command, _ []string) error {
	config, namespace, err := f.kube.load()
	if err != nil {
		return err
	}
	if f.allNamespaces {
		namespace = ""
	}
	// The commands on the pages name the context, because the current one may change while the dashboard runs.
	f.kube.pinContext()
	handler, err := dashboard.New(cmd.Context(), dashboard.Options{
		Config: config, Context: cmp.Or(f.kube.overrides.CurrentContext, config.Host), Namespace: namespace,
		Commands: why.Commands{Flags: f.kube.forCommands()}, NewPlacer: f.lookups.newPlacer,
	})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", f.port))
	if err != nil {
		return fmt.Errorf("%w: choose another --port", err)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(cmd.Context(), func() { _ = server.Close() })

	handler.Preload()
	origin := "http://" + listener.Addr().String()
	fmt.Fprintln(cmd.OutOrStdout(), origin+handler.Path())
	cmd.PrintErrln("The dashboard is at that address. Press Ctrl-C to stop it.")
	if !f.noBrowser {
		go func() {
			if browser.Stdout, browser.Stderr = io.Discard, io.Discard; browser.OpenURL(origin+handler.LaunchPath()) != nil {
				cmd.PrintErrln("No browser could be started, so open the address yourself.")
			}
		}()
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
