package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/pkg/reconcilers/mirroring"
	"github.com/usher/usher/pkg/reconcilers/mirroring/metrics"
)

type mirroringFlags struct {
	mode       modes.Mirroring
	namespaces []string
	sliceSize  int32
}

func (f *mirroringFlags) bind(flags *pflag.FlagSet) {
	f.mode.Bind(flags)
	flags.StringSliceVar(&f.namespaces, "mirroring-namespaces", nil, "Limit mirroring to these namespaces; the default is all")
	flags.Int32Var(&f.sliceSize, "mirroring-slice-size", 100, fmt.Sprintf("The maximum number of addresses in one EndpointSlice, up to %d", mirroring.MaxSliceSize))
}

func (f *mirroringFlags) component(env server.Env) (server.Component, error) {
	component := server.Component{Name: "mirroring"}
	if f.sliceSize < 1 || f.sliceSize > mirroring.MaxSliceSize {
		return component, fmt.Errorf("--mirroring-slice-size is %d: use 1 to %d", f.sliceSize, mirroring.MaxSliceSize)
	}
	if f.mode == modes.MirroringOff {
		return component, nil
	}
	registered, err := metrics.RegisterMetrics(env.Metrics, f.sliceSize)
	if err != nil {
		return component, fmt.Errorf("registering the metrics of mirroring: %w", err)
	}
	options := mirroring.Options{All: f.mode == modes.MirroringAll, Namespaces: f.namespaces, SliceSize: f.sliceSize, Metrics: registered}
	component.Leader = &server.Reconcilers{Cache: options.Cache(), Setup: options.Setup}
	return component, nil
}
