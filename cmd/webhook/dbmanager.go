package main

import (
	"context"
	"fmt"
	"net"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/dbmanager"
	"github.com/usher/usher/internal/server"
)

type dbManagerFlags struct {
	enabled bool
	address string
	readers []string
}

func (f *dbManagerFlags) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&f.enabled, "db-manager", false, "Serve Katib's DB manager, which the Push and Custom collectors report to")
	flags.StringVar(&f.address, "db-manager-bind-address", ":6789", "Where the DB manager is served")
	flags.StringSliceVar(&f.readers, "db-manager-readers", nil,
		"Service accounts whose pods may read the metrics of any namespace, each as system:serviceaccount:NAMESPACE:NAME")
}

// serve returns what each replica runs, which is nil if the DB manager is off.
func (f *dbManagerFlags) serve(env server.Env, namespaces []string) (func(context.Context) error, error) {
	if !f.enabled {
		return nil, nil
	}
	options := dbmanager.Options{Namespaces: namespaces}
	for _, reader := range f.readers {
		account, isAccount := strings.CutPrefix(reader, "system:serviceaccount:")
		namespace, name, _ := strings.Cut(account, ":")
		if !isAccount || namespace == "" || name == "" {
			return nil, fmt.Errorf("--db-manager-readers has %q: write system:serviceaccount:NAMESPACE:NAME", reader)
		}
		options.Readers = append(options.Readers, client.ObjectKey{Namespace: namespace, Name: name})
	}
	// With a client of its own, a flood of reports cannot use up admission's share of --kube-api-qps.
	own, err := client.New(env.Config, client.Options{Scheme: env.Scheme, Mapper: env.Client.RESTMapper()})
	if err != nil {
		return nil, fmt.Errorf("making a client: %w", err)
	}
	service := dbmanager.New(own, options, env.Metrics)
	return func(ctx context.Context) error {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.address)
		if err != nil {
			return fmt.Errorf("serving the DB manager: %w", err)
		}
		return service.Serve(ctx, listener)
	}, nil
}
