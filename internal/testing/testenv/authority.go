package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/usher/usher/internal/testing/builders"
)

// Authority is a CA that issues certificates for the loopback address.
type Authority struct {
	// PEM is its own certificate.
	PEM []byte

	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// NewAuthority makes a CA with a new key.
func NewAuthority() *Authority {
	key := builders.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	certificate := builders.Must(cert.NewSelfSignedCACert(cert.Config{CommonName: "usher-test"}, key))
	return &Authority{PEM: builders.Must(cert.EncodeCertificates(certificate)), certificate: certificate, key: key}
}

// Pool trusts this CA alone.
func (a *Authority) Pool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(a.certificate)
	return pool
}

// Issue writes a new tls.crt and tls.key to dir, good for a server and for a client.
func (a *Authority) Issue(dir string) (*x509.Certificate, error) {
	key := builders.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	der := builders.Must(x509.CreateCertificate(rand.Reader, &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Minute),
		NotAfter:    time.Now().AddDate(0, 3, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}, a.certificate, key.Public(), a.key))
	leaf := builders.Must(x509.ParseCertificate(der))
	return leaf, errors.Join(
		os.WriteFile(filepath.Join(dir, "tls.key"), builders.Must(keyutil.MarshalPrivateKeyToPEM(key)), 0o600),
		os.WriteFile(filepath.Join(dir, "tls.crt"), builders.Must(cert.EncodeCertificates(leaf)), 0o600),
	)
}
