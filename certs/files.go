package certs

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"path/filepath"
	"slices"

	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
)

// FromFiles serves tls.crt and tls.key in dir, and reloads them when they
// change. If dir also holds the ca.crt that signed them, its expiry is reported.
func FromFiles(dir string) (*Source, error) {
	watcher, err := certwatcher.New(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
	if err != nil {
		return nil, fmt.Errorf("load tls.crt and tls.key from %s: %w", dir, err)
	}
	source := &Source{run: watcher.Start, serving: func() *tls.Certificate {
		current, _ := watcher.GetCertificate(nil) // It never fails.
		return current
	}}
	source.ca = func() *x509.Certificate { return signerIn(filepath.Join(dir, "ca.crt"), source.serving()) }
	return source, nil
}

// signerIn returns the certificate in the file that signed the top of the
// chain, or nil: serving does not depend on it.
func signerIn(file string, chain *tls.Certificate) *x509.Certificate {
	roots, err := cert.CertsFromFile(file)
	if err != nil {
		return nil
	}
	top, err := x509.ParseCertificate(chain.Certificate[len(chain.Certificate)-1])
	if err != nil {
		return nil
	}
	i := slices.IndexFunc(roots, func(root *x509.Certificate) bool { return top.CheckSignatureFrom(root) == nil })
	if i < 0 {
		return nil
	}
	return roots[i]
}
