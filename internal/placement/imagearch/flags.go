package imagearch

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/spf13/pflag"
)

const (
	defaultTimeout = 20 * time.Second
	defaultTagTTL  = 5 * time.Minute
)

// Flags says how to reach registries. The server and the command line share it. The zero value is usable.
type Flags struct {
	// Insecure lists the HOST:PORT of registries that may be on loopback or speak plain HTTP.
	Insecure []string
	// Allowed lists globs of the only registries to ask. Empty is all.
	Allowed []string
	// Mirrors lists REGISTRY=MIRROR[/PATH].
	Mirrors []string
	// CAFiles lists PEM files of certificate authorities to trust in addition to the system's.
	CAFiles []string
	// CADirs lists directories of more such files. Those files may appear or change later, and need not hold a certificate.
	CADirs []string
	// Timeout bounds one lookup on one registry.
	Timeout time.Duration
	// TagTTL is how long a tag's answer is used before it is checked again.
	TagTTL time.Duration
}

// Bind registers the flags.
func (f *Flags) Bind(flags *pflag.FlagSet) {
	flags.StringSliceVar(&f.Insecure, "insecure-registry", nil, "Registry, as `HOST:PORT`, that may be on loopback or speak plain HTTP (repeatable)")
	flags.StringSliceVar(&f.Allowed, "allowed-registry", nil, "Ask only registries whose `HOST` matches, with * for part of a name; the default is to ask any (repeatable)")
	flags.StringSliceVar(&f.Mirrors, "registry-mirror", nil, "Mirror to ask before a registry, as `REGISTRY=MIRROR[/PATH]` (repeatable)")
	flags.StringSliceVar(&f.CAFiles, "registry-ca-file", nil, "PEM `FILE` of certificate authorities to trust for registries, in addition to the system's (repeatable)")
	flags.StringSliceVar(&f.CADirs, "registry-ca-dir", nil, "Trust for registries the PEM certificates in every file of this `DIR`, which is read again when it changes (repeatable)")
	flags.DurationVar(&f.Timeout, "registry-timeout", defaultTimeout, "Timeout of one lookup on one registry")
	flags.DurationVar(&f.TagTTL, "tag-ttl", defaultTagTTL, "Age at which the cached answer for a tag is checked in the background; at twice this age a pod waits for the check")
}

// settings is Flags, checked and parsed.
type settings struct {
	insecure []string
	allowed  []string
	// mirrors maps a registry to the MIRROR[/PATH] prefixes of its mirrors.
	mirrors map[string][]string
	// caFiles holds the contents of the files.
	caFiles [][]byte
	caDirs  []string
	timeout time.Duration
	tagTTL  time.Duration
}

func (f *Flags) parse() (*settings, error) {
	if f.Timeout < 0 || f.TagTTL < 0 {
		return nil, fmt.Errorf("--registry-timeout %s and --tag-ttl %s must be positive", f.Timeout, f.TagTTL)
	}
	s := &settings{mirrors: map[string][]string{}, caDirs: f.CADirs, timeout: cmp.Or(f.Timeout, defaultTimeout), tagTTL: cmp.Or(f.TagTTL, defaultTagTTL)}
	var insecureErr, allowedErr error
	s.insecure, insecureErr = parseHosts("--insecure-registry", f.Insecure...)
	s.allowed, allowedErr = parseHosts("--allowed-registry", f.Allowed...)
	if err := cmp.Or(insecureErr, allowedErr); err != nil {
		return nil, err
	}
	for _, text := range f.Mirrors {
		if err := s.addMirror(text); err != nil {
			return nil, err
		}
	}
	for _, file := range f.CAFiles {
		certificates, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("--registry-ca-file %q: %w", file, err)
		}
		if !x509.NewCertPool().AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("--registry-ca-file %q: its %d bytes hold no PEM certificate", file, len(certificates))
		}
		s.caFiles = append(s.caFiles, certificates)
	}
	for _, dir := range f.CADirs {
		if _, err := os.ReadDir(dir); err != nil {
			return nil, fmt.Errorf("--registry-ca-dir %q: %w", dir, err)
		}
	}
	return s, nil
}

func parseHosts(flag string, texts ...string) (hosts []string, err error) {
	for _, text := range texts {
		registry, err := name.NewRegistry(strings.ToLower(text), name.StrictValidation)
		if err != nil {
			return nil, fmt.Errorf("%s %q: write HOST or HOST:PORT, with no scheme and no path", flag, text)
		}
		hosts = append(hosts, registry.RegistryStr())
	}
	return hosts, nil
}

func (s *settings) addMirror(text string) error {
	from, prefix, _ := strings.Cut(text, "=")
	prefix = strings.TrimSuffix(prefix, "/")
	if _, err := name.NewRepository(prefix+"/image", name.StrictValidation); err != nil {
		return fmt.Errorf("--registry-mirror %q: write REGISTRY=MIRROR[/PATH] with no scheme, as in docker.io=mirror.example.com/hub", text)
	}
	hosts, err := parseHosts("--registry-mirror", from)
	if err != nil {
		return err
	}
	s.mirrors[hosts[0]] = append(s.mirrors[hosts[0]], prefix)
	return nil
}

func (s *settings) allows(host string) bool {
	return len(s.allowed) == 0 || slices.ContainsFunc(s.allowed, func(glob string) bool { return hostMatches(glob, host) })
}
