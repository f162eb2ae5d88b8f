// Package modes defines the modes of Usher's components, and their flags.
package modes

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"
)

// Workload is the mode of the Spark component or the experiments component.
type Workload string

// The values of Workload.
const (
	// Full admits objects and runs them.
	Full Workload = "full"
	// Admission admits objects, and the upstream operator runs them.
	Admission Workload = "admission"
	// Audit only reports what admission would do.
	Audit Workload = "audit"
	Off   Workload = "off"
)

// Placement is the mode of pod placement.
type Placement string

// The values of Placement.
const (
	PlacementOn    Placement = "on"
	PlacementAudit Placement = "audit"
	PlacementOff   Placement = "off"
)

// Mirroring is the mode of EndpointSlice mirroring.
type Mirroring string

// The values of Mirroring.
const (
	MirroringOptIn Mirroring = "opt-in"
	MirroringAll   Mirroring = "all"
	MirroringOff   Mirroring = "off"
)

// Bind adds the flag --name, whose default is Full.
func (m *Workload) Bind(flags *pflag.FlagSet, name, kinds string) {
	flags.Var(oneOf(m, Full, Admission, Audit, Off), name,
		"What to do with "+kinds+": full, admission (the upstream operator runs them), audit or off")
}

// Bind adds the flag --placement, whose default is PlacementOn.
func (m *Placement) Bind(flags *pflag.FlagSet) {
	flags.Var(oneOf(m, PlacementOn, PlacementAudit, PlacementOff), "placement",
		"Whether to keep pods on nodes that can run their images: on, audit or off")
}

// Bind adds the flag --mirroring, whose default is MirroringOptIn.
func (m *Mirroring) Bind(flags *pflag.FlagSet) {
	flags.Var(oneOf(m, MirroringOptIn, MirroringAll, MirroringOff), "mirroring", "Which Endpoints to mirror to EndpointSlices: opt-in, all or off")
}

// oneOf returns a flag value that accepts only the allowed modes. The first is the default.
func oneOf[M ~string](mode *M, allowed ...M) pflag.Value {
	*mode = allowed[0]
	return &value[M]{mode, allowed}
}

type value[M ~string] struct {
	mode    *M
	allowed []M
}

func (v *value[M]) String() string { return string(*v.mode) }
func (*value[M]) Type() string     { return "mode" }

func (v *value[M]) Set(text string) error {
	if !slices.Contains(v.allowed, M(text)) {
		return fmt.Errorf("use one of %q", v.allowed)
	}
	*v.mode = M(text)
	return nil
}
