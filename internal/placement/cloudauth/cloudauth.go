// Package cloudauth exchanges the pod's workload identity for a login to a cloud's registry. It reads no file and makes no
// connection until an image on a listed host is looked up.
package cloudauth

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/usher/usher/internal/placement/imagearch"
)

type login struct {
	username, password string
	lifetime           time.Duration
}

type provider func(ctx context.Context, host string) (login, error)

var providers = map[string]provider{"ecr": loginToECR, "gar": loginToArtifactRegistry, "acr": loginToACR}

// Logins parses pairs of HOST=PROVIDER. A host is never a pattern: anyone can own a registry in a
// cloud, and it would be sent the token.
func Logins(pairs []string) (map[string]imagearch.Login, error) {
	logins := map[string]imagearch.Login{}
	for _, pair := range pairs {
		host, cloud, _ := strings.Cut(strings.ToLower(pair), "=")
		provider, known := providers[cloud]
		if _, err := name.NewRegistry(host, name.StrictValidation); err != nil || !known || strings.Contains(host, "*") {
			return nil, fmt.Errorf("%q: write HOST=ecr, HOST=gar or HOST=acr, with the registry's exact host", pair)
		}
		if cloud == "ecr" && !ecrHost.MatchString(host) {
			return nil, fmt.Errorf("%q: an ECR host is like 111122223333.dkr.ecr.eu-west-1.amazonaws.com", pair)
		}
		logins[host] = (&session{host: host, provider: provider}).login
	}
	return logins, nil
}
