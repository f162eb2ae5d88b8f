package doctor

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	registration "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

const (
	day  = 24 * time.Hour
	host = "usher.system.svc"
)

var now = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

type keyPair struct {
	*x509.Certificate
	key ed25519.PrivateKey
}

// issue makes a certificate that is valid between two distances from now. With no parent it signs itself.
func issue(t *testing.T, parent *keyPair, name string, from, until time.Duration) *keyPair {
	t.Helper()
	public, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	pair := &keyPair{key: key, Certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, NotBefore: now.Add(from), NotAfter: now.Add(until),
		IsCA: !strings.HasSuffix(name, ".svc"), BasicConstraintsValid: true,
	}}
	if parent == nil {
		parent = pair
	}
	der, err := x509.CreateCertificate(rand.Reader, pair.Certificate, parent.Certificate, public, parent.key)
	if err == nil {
		pair.Certificate, err = x509.ParseCertificate(der)
	}
	if err != nil {
		t.Fatal(err)
	}
	return pair
}

func TestCertificates(t *testing.T) {
	root, ending, ended := issue(t, nil, "root", -day, 999*day), issue(t, nil, "ending", -day, 9*day), issue(t, nil, "ended", -9*day, -day)
	middle := issue(t, root, "middle", -day, 999*day)
	for name, c := range map[string]struct {
		chain  []*keyPair
		root   *keyPair
		renews bool
		want   Status
		words  string
	}{
		"good":                   {[]*keyPair{issue(t, root, host, -day, 89*day)}, root, false, OK, "good for 89d"},
		"with an intermediate":   {[]*keyPair{issue(t, middle, host, -day, 89*day), middle}, root, false, OK, ""},
		"no intermediate":        {[]*keyPair{issue(t, middle, host, -day, 89*day)}, root, false, Failed, "does not trust"},
		"expired":                {[]*keyPair{issue(t, root, host, -9*day, -3*day)}, root, true, Failed, "expired 3d ago"},
		"from the future":        {[]*keyPair{issue(t, root, host, day, 9*day)}, root, true, Failed, "not valid until"},
		"another name":           {[]*keyPair{issue(t, root, "other.svc", -day, 89*day)}, root, true, Failed, "not for " + host},
		"short, and renewed":     {[]*keyPair{issue(t, root, host, -time.Hour, time.Hour)}, root, true, OK, ""},
		"short, and not renewed": {[]*keyPair{issue(t, root, host, -time.Hour, time.Hour)}, root, false, Warning, "expires in 60m"},
		"overdue":                {[]*keyPair{issue(t, root, host, -80*day, 10*day)}, root, true, Warning, "has not been renewed"},
		"outlives its CA":        {[]*keyPair{issue(t, ending, host, -day, 89*day)}, ending, true, Warning, `"ending", expires in 9d`},
		"has outlived its CA":    {[]*keyPair{issue(t, ended, host, -2*day, 89*day)}, ended, true, Failed, "expired"},
	} {
		var chain []*x509.Certificate
		for _, pair := range c.chain {
			chain = append(chain, pair.Certificate)
		}
		w := webhook{target: registration.WebhookClientConfig{
			Service:  &registration.ServiceReference{Namespace: "system", Name: "usher"},
			CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.root.Raw}),
		}}
		if got := (provider{renews: c.renews}).evaluate(chain, []webhook{w}, now); got.Status != c.want || !strings.Contains(got.Message, c.words) {
			t.Errorf("%s: got %v, want %s with %q", name, got, c.want, c.words)
		}
	}
}

func TestChainIsReadFromAServerThatWantsAClientCertificate(t *testing.T) {
	pair := issue(t, nil, host, -day, day)
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		_ = tls.Server(far, &tls.Config{
			Certificates: []tls.Certificate{{Certificate: [][]byte{pair.Raw}, PrivateKey: pair.key}},
			ClientAuth:   tls.RequireAnyClientCert,
		}).Handshake()
	}()
	chain, err := endpoint{dial: func(context.Context) (net.Conn, error) { return near, nil }}.chain(t.Context(), host)
	if err != nil || !chain[0].Equal(pair.Certificate) {
		t.Errorf("got %v, %v", chain, err)
	}
}

func TestVersions(t *testing.T) {
	for text, want := range map[string]Status{"v1.29.15": Failed, "v1.30.0-eks-036c24b": OK, "v1.34.3+k3s1": OK, "": Unknown} {
		if got := evaluateVersion(text); got.Status != want {
			t.Errorf("%q: got %v, want %s", text, got, want)
		}
	}
}

func TestFixesOfFailedCalls(t *testing.T) {
	for cause, fix := range map[string]string{
		`Post "https://usher": context deadline exceeded`: "firewall",
		`remote error: tls: certificate required`:         "certs.clientCA",
		`no endpoints available for service "usher"`:      "ready replica",
	} {
		if got := new(checker).explain(errors.New(`failed calling webhook "trials.usher.dev": ` + cause)); got.Status != Failed || !strings.Contains(got.Fix, fix) {
			t.Errorf("%s: got %v, want a fix with %q", cause, got, fix)
		}
	}
}

func TestWhereTheSparkOperatorActs(t *testing.T) {
	const operator = "registry.invalid/kubeflow/spark-operator:2.1.0"
	for _, c := range []struct {
		image, args string
		replicas    int32
		want        []string
	}{
		{operator, `controller start`, 1, []string{"a", "b", "c"}},
		{operator, `controller start --namespaces=""`, 1, []string{"a", "b", "c"}},
		{operator, `controller start --zap-log-level=info --namespaces=a,b --leader-election=true`, 1, []string{"a", "b"}},
		{operator, `controller start --namespaces a --namespace-selector=team=c`, 1, []string{"a", "c"}},
		{operator, `controller start --namespaces=$(WATCHED)`, 1, []string{"a", "b", "c"}},
		{operator, `-v=2 -logtostderr -namespace=b -enable-webhook=true`, 1, []string{"b"}},
		{operator, `-v=2 -namespace=`, 1, []string{"a", "b", "c"}},
		{operator, `webhook start`, 1, nil},
		{operator, `controller start`, 0, nil},
		{"registry.invalid/apache/spark-kubernetes-operator:1", ``, 1, nil},
		{"registry.invalid/spark-operator/spark:3.5.3", ``, 1, nil},
	} {
		d := &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: &c.replicas}}
		d.Spec.Template.Spec.Containers = []corev1.Container{{Image: c.image, Args: strings.Fields(c.args)}}
		e := &checker{Options: Options{Components: Components{spark: {namespaces: []string{"a", "b", "c"}}}}}
		e.namespaces = []corev1.Namespace{*e.namespace("c")}
		e.namespaces[0].Labels["team"] = "c"
		var got []string
		if theirs, runs := operators[0].controllerIn(d); runs {
			got = e.shared(spark, theirs)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s %s: got %v, want %v", c.image, c.args, got, c.want)
		}
	}
}
