package doctor

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/usher/usher/internal/modes"
)

// The names of the jobs, which are those of their flags and chart values.
const (
	placement   = "placement"
	spark       = "spark"
	experiments = "experiments"
	mirroring   = "mirroring"
)

// Jobs holds each job's mode and namespaces, by its name.
type Jobs map[string]*job

type job struct {
	mode       pflag.Value
	namespaces []string // empty for all
}

// BindJobs adds the server's mode and namespace flags, with its defaults.
func BindJobs(flags *pflag.FlagSet) Jobs {
	new(modes.Placement).Bind(flags)
	new(modes.Workload).Bind(flags, spark, "SparkApplications")
	new(modes.Workload).Bind(flags, experiments, "Experiments")
	new(modes.Mirroring).Bind(flags)
	jobs := Jobs{}
	for _, name := range []string{placement, spark, experiments, mirroring} {
		jobs[name] = &job{mode: flags.Lookup(name).Value}
		flags.StringSliceVar(&jobs[name].namespaces, name+"-namespaces", nil, "Confine "+name+" to these namespaces; without it, all")
	}
	return jobs
}

func (j *job) is(mode modes.Workload) bool { return j.mode.String() == string(mode) }

// someFlags returns a set that reads the flags added to it from another program's arguments, and passes over the others.
func someFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	return flags
}
