package doctor

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/usher/usher/internal/modes"
)

// The names of the components, which are also the names of their flags and chart values.
const (
	placement   = "placement"
	spark       = "spark"
	experiments = "experiments"
	mirroring   = "mirroring"
)

// Components holds the mode and namespaces of each component, by name.
type Components map[string]*component

type component struct {
	mode       pflag.Value
	namespaces []string // empty for all
}

// BindComponents adds the server's mode and namespace flags, with its defaults.
func BindComponents(flags *pflag.FlagSet) Components {
	new(modes.Placement).Bind(flags)
	new(modes.Workload).Bind(flags, spark, "SparkApplications")
	new(modes.Workload).Bind(flags, experiments, "Experiments")
	new(modes.Mirroring).Bind(flags)
	components := Components{}
	for _, name := range []string{placement, spark, experiments, mirroring} {
		components[name] = &component{mode: flags.Lookup(name).Value}
		flags.StringSliceVar(&components[name].namespaces, name+"-namespaces", nil, "Limit "+name+" to these namespaces (default all)")
	}
	return components
}

func (c *component) is(mode modes.Workload) bool { return c.mode.String() == string(mode) }

// lenientFlags returns a flag set for parsing another program's arguments. It ignores the flags that were not added to it.
func lenientFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	return flags
}
