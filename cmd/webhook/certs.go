package main

import (
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/usher/usher/certs"
	"github.com/usher/usher/internal/server"
)

// The chart's fixed names.
const (
	// installationName is the name of the Deployment, the Service and both webhook configurations.
	installationName = "usher"
	rootSecretName   = "usher-self-ca"
)

type certFlags struct {
	dir         string
	selfManaged bool
	lifetime    time.Duration
}

func (f *certFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&f.dir, "cert-dir", "/tmp/k8s-webhook-server/serving-certs", "The folder of tls.crt and tls.key")
	flags.BoolVar(&f.selfManaged, "self-managed-certs", false,
		"Instead of --cert-dir, keep a CA in the Secret "+rootSecretName+" and publish it in the webhook configurations named "+installationName)
	flags.DurationVar(&f.lifetime, "cert-lifetime", 30*24*time.Hour, "How long each self-managed serving certificate lasts")
}

func (f *certFlags) open(env server.Env) (*certs.Source, error) {
	if !f.selfManaged {
		source, err := certs.FromFiles(f.dir)
		if err != nil {
			return nil, fmt.Errorf("no serving certificate (set --cert-dir or --self-managed-certs): %w", err)
		}
		return source, nil
	}
	source, err := certs.SelfManaged(env.Clientset, certs.SelfOptions{
		Namespace:            env.Namespace,
		Secret:               rootSecretName,
		DNSName:              installationName + "." + env.Namespace + ".svc",
		WebhookConfiguration: installationName,
		Lifetime:             f.lifetime,
	})
	if err != nil {
		return nil, fmt.Errorf("--cert-lifetime: %w", err)
	}
	return source, nil
}
