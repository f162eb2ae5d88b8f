package placer

import (
	"github.com/spf13/pflag"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/placement/imagearch"
)

// Flags are the placement flags that the command line shares with the server.
type Flags struct {
	Policy     archfilter.Policy
	Registries imagearch.Flags
}

// Bind registers the flags.
func (f *Flags) Bind(flags *pflag.FlagSet) {
	f.Policy.Bind(flags)
	f.Registries.Bind(flags)
}

// ForCommandLine returns a Placer that logs in with the Docker config and looks each image up once. If offline is true, it makes
// no connection. secrets may be nil.
func (f *Flags) ForCommandLine(offline bool, secrets imagearch.SecretGetter) (*Placer, error) {
	resolver, err := imagearch.New(f.Registries, imagearch.Options{Offline: offline, AskOnce: true, DockerConfig: true, Secrets: secrets})
	if err != nil {
		return nil, err
	}
	return &Placer{Policy: f.Policy, Resolver: resolver}, nil
}
