package main

import (
	"github.com/spf13/pflag"

	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/placement/placer"
)

// lookupFlags are for the commands that look up images and place nothing.
type lookupFlags struct {
	placement placer.Flags
	offline   bool
}

func (f *lookupFlags) bind(flags *pflag.FlagSet) {
	f.placement.Bind(flags)
	// These do not affect a lookup. They are accepted so that the server and all commands can share one list of flags.
	for _, name := range []string{"weight", "fallback-arch", "tolerate-arm", "gke-autopilot", "tag-ttl"} {
		flags.Lookup(name).Hidden = true
	}
	flags.BoolVar(&f.offline, "offline", false, "Contact no registry: every image without an override is unknown")
}

func (f *lookupFlags) newPlacer(secrets imagearch.SecretGetter) (*placer.Placer, error) {
	return f.placement.ForCommandLine(f.offline, secrets)
}
