package doctor

import (
	"context"
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/client-go/util/cert"

	"github.com/usher/usher/internal/admission/probe"
)

// expiryWarning is how long before its expiry the doctor warns about a certificate that nothing renews.
const expiryWarning = 30 * 24 * time.Hour

// provider describes the certificate provider that the value certs.provider selects.
type provider struct {
	renews       bool
	trust, renew string // the fixes for a wrong caBundle and for a wrong certificate
}

func (c *checker) provider() provider {
	switch {
	case c.selfManaged:
		fix := fmt.Sprintf("Usher fixes this itself within seconds: if it has not, %s says why", c.logs())
		return provider{renews: true, trust: fix, renew: fix}
	case c.injected:
		describe := fmt.Sprintf("`kubectl -n %s describe certificates`", c.Namespace)
		return provider{
			renews: true,
			trust:  "check that cert-manager's cainjector runs, and that " + describe + " shows them ready; a pod takes a minute or two to see a new Secret",
			renew:  "check that cert-manager runs; " + describe + " shows why it does not renew the certificate",
		}
	}
	return provider{
		trust: "give the chart the root that signed the certificate: `helm upgrade --set-file certs.caBundle=ca.crt`",
		renew: "put a new certificate in the Secret that certs.secretName names, and its root in certs.caBundle",
	}
}

func (c *checker) checkCertificates(ctx context.Context) []Finding {
	if len(c.ours) == 0 {
		return nil
	}
	endpoints, findings := c.endpoints(ctx, c.ours[0])
	for _, endpoint := range endpoints {
		chain, err := endpoint.chain(ctx, c.ours[0].url().Hostname())
		if err != nil {
			findings = append(findings, unknown("read the certificate of "+endpoint.name, err))
			continue
		}
		finding := c.provider().evaluate(chain, c.ours, time.Now())
		finding.Message = endpoint.name + " " + finding.Message
		findings = append(findings, finding)
	}
	return findings
}

// evaluate verifies a served chain as the API server does for each webhook. The caller puts the server's name before its message.
func (p provider) evaluate(chain []*x509.Certificate, webhooks []webhook, now time.Time) Finding {
	leaf := chain[0]
	switch {
	case now.After(leaf.NotAfter):
		return failed("serves a certificate that expired %s ago", duration.HumanDuration(now.Sub(leaf.NotAfter))).fix("%s", p.renew)
	case now.Before(leaf.NotBefore):
		return failed("serves a certificate that is not valid until %s", leaf.NotBefore.Format(time.RFC3339)).fix("check the clocks of the issuer and of this machine")
	}
	var authorities []*x509.Certificate
	for _, w := range webhooks {
		if host := w.url().Hostname(); leaf.VerifyHostname(host) != nil {
			return failed("serves a certificate that is not for %s", host).fix("%s; otherwise %s", probe.MovePort, p.renew)
		}
		roots, err := cert.NewPoolFromBytes(w.target.CABundle)
		if err != nil {
			return failed("cannot be trusted: the caBundle of %s in the %s holds no certificate", w.name, w.kind).fix("%s", p.trust)
		}
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool(), CurrentTime: now}
		for _, intermediate := range chain[1:] {
			options.Intermediates.AddCert(intermediate)
		}
		paths, err := leaf.Verify(options)
		if err != nil {
			return failed("serves a certificate that the caBundle of %s in the %s does not trust: %v", w.name, w.kind, err).fix("%s", p.trust)
		}
		// A bundle can hold both the old and the renewed version of a root. The path that lasts longest counts.
		authorities = append(authorities, firstToExpire(slices.MaxFunc(paths, func(a, b []*x509.Certificate) int {
			return firstToExpire(a).NotAfter.Compare(firstToExpire(b).NotAfter)
		})))
	}
	return p.evaluateExpiry(leaf, firstToExpire(authorities), now)
}

func (p provider) evaluateExpiry(leaf, first *x509.Certificate, now time.Time) Finding {
	left := func(c *x509.Certificate) string { return duration.HumanDuration(c.NotAfter.Sub(now)) }
	overdue := expiryWarning
	if p.renews {
		// Renewal is due with a third of the lifetime left.
		overdue = min(expiryWarning, leaf.NotAfter.Sub(leaf.NotBefore)/5)
	}
	switch {
	case first.NotAfter.Before(leaf.NotAfter) && first.NotAfter.Sub(now) < expiryWarning:
		return warning("serves a certificate whose CA, %q, expires in %s", first.Subject.CommonName, left(first)).fix("%s", p.renew)
	case leaf.NotAfter.Sub(now) < overdue:
		return warning("serves a certificate that expires in %s and has not been renewed", left(leaf)).fix("%s", p.renew)
	}
	return passed("serves a certificate that every caBundle trusts, good for %s", left(first))
}

func firstToExpire(certificates []*x509.Certificate) *x509.Certificate {
	return slices.MinFunc(certificates, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
}

func (c *checker) checkCertManager(ctx context.Context) []Finding {
	switch err := c.clientset.Discovery().RESTClient().Get().AbsPath("/apis/cert-manager.io/v1").Do(ctx).Error(); {
	case apierrors.IsNotFound(err):
		return []Finding{warning("cert-manager, the chart's default provider, is not installed").fix("install it, or set certs.provider=self")}
	case err != nil:
		return []Finding{unknown("look for cert-manager", err)}
	}
	return []Finding{passed("cert-manager is installed")}
}
