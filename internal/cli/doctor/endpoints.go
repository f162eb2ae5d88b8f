package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// endpoint is a process that answers a webhook.
type endpoint struct {
	name string
	dial func(context.Context) (net.Conn, error)
}

// endpoints returns the servers behind a webhook's URL or Service, or findings that say why there are none.
func (c *checker) endpoints(ctx context.Context, w webhook) ([]endpoint, []Finding) {
	if w.target.Service != nil {
		return c.replicas(ctx, w.target.Service)
	}
	address := net.JoinHostPort(w.url().Hostname(), cmp.Or(w.url().Port(), "443"))
	return []endpoint{{address, func(ctx context.Context) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}}}, nil
}

func (c *checker) replicas(ctx context.Context, ref *registration.ServiceReference) ([]endpoint, []Finding) {
	var service corev1.Service
	key := client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
	if err := c.client.Get(ctx, key, &service); apierrors.IsNotFound(err) {
		return nil, []Finding{failed("no certificate is served: the webhooks call the Service %s, which does not exist", key).fix(reapply)}
	} else if err != nil {
		return nil, []Finding{unknown("read Usher's Service", err)}
	}
	port := ptr.Deref(ref.Port, 443)
	i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port })
	if i < 0 {
		return nil, []Finding{failed("no certificate is served: the Service %s has no port %d", key, port).fix(reapply)}
	}
	var pods corev1.PodList
	if err := c.client.List(ctx, &pods, client.InNamespace(ref.Namespace), client.MatchingLabels(service.Spec.Selector)); err != nil {
		return nil, []Finding{unknown("list Usher's pods", err)}
	}
	var ready []endpoint
	for _, pod := range pods.Items {
		target := containerPort(&pod, service.Spec.Ports[i].TargetPort)
		if target != 0 && pod.DeletionTimestamp == nil && condition(&pod, corev1.PodReady).Status == corev1.ConditionTrue {
			ready = append(ready, endpoint{pod.Name, func(ctx context.Context) (net.Conn, error) { return c.forward(ctx, &pod, target) }})
		}
	}
	if len(ready) == 0 {
		return nil, []Finding{failed("no certificate is served: the Service %s selects no ready pod", key).
			fix("start a replica; if one is ready, the Service was edited: %s", reapply)}
	}
	return ready, nil
}

// containerPort returns 0 if the pod has no port of the target's name.
func containerPort(pod *corev1.Pod, target intstr.IntOrString) int32 {
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if target.Type == intstr.String && port.Name == target.StrVal {
				return port.ContainerPort
			}
		}
	}
	return target.IntVal
}

// forward connects to a pod's port through its kubelet, as kubectl port-forward does, but opens no local port.
// The connection lasts until ctx ends.
func (c *checker) forward(ctx context.Context, pod *corev1.Pod, port int32) (net.Conn, error) {
	transport, upgrader, err := spdy.RoundTripperFor(c.config)
	if err != nil {
		return nil, err
	}
	url := c.clientset.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("portforward").URL()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url.String(), nil)
	if err != nil {
		return nil, err
	}
	tunnel, _, err := spdy.NegotiateStreaming(upgrader, &http.Client{Transport: transport}, request, portforward.PortForwardProtocolV1Name)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = tunnel.Close() })

	// The kubelet connects once it has both streams.
	var stream io.ReadWriter
	for _, kind := range []string{corev1.StreamTypeError, corev1.StreamTypeData} {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, strconv.Itoa(int(port)))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		if stream, err = tunnel.CreateStream(headers); err != nil {
			return nil, err
		}
	}
	near, far := net.Pipe()
	// A copy that fails shows as the end of the connection.
	go func() { _, _ = io.Copy(stream, far) }()
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, stream)
	}()
	return near, nil
}

// chain returns the certificates that the endpoint presents, its own first.
func (p endpoint) chain(ctx context.Context, host string) (chain []*x509.Certificate, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn, err := p.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	err = tls.Client(conn, &tls.Config{
		ServerName: host,
		// Nothing is sent. The caller verifies the chain, and can then say what is wrong with it.
		InsecureSkipVerify: true,
		// A server that wants a client certificate ends the handshake, but only after this.
		VerifyConnection: func(state tls.ConnectionState) error {
			chain = state.PeerCertificates
			return nil
		},
	}).HandshakeContext(ctx)
	if len(chain) == 0 {
		return nil, fmt.Errorf("the TLS handshake failed: %w", err)
	}
	return chain, nil
}
