package sparkaddons

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	defaultUIPort     = 4040
	defaultUIPortName = "spark-driver-ui-port"

	rewriteTarget = "nginx.ingress.kubernetes.io/rewrite-target"
)

// Exposure is the Service and the Ingress for one port of the driver.
type Exposure struct {
	Service *corev1.Service
	// Ingress serves URL. There is none until it is configured.
	Ingress *networkingv1.Ingress
	URL     string
}

// AsUIOptions returns the options of a driver's port, which mean the same as those of its UI.
func AsUIOptions(port v1beta2.DriverIngressConfiguration) v1beta2.SparkUIConfiguration {
	return v1beta2.SparkUIConfiguration{
		ServicePort: port.ServicePort, ServicePortName: port.ServicePortName, ServiceType: port.ServiceType, ServiceLabels: port.ServiceLabels,
		ServiceAnnotations: port.ServiceAnnotations, IngressAnnotations: port.IngressAnnotations, IngressTLS: port.IngressTLS,
	}
}

// proxyUI returns the UI's URL, if it has one, and tells Spark the path that its links must start with.
func (b builder) proxyUI() (*url.URL, error) {
	if !b.options.UIService || b.options.IngressURLFormat == "" {
		return nil, nil
	}
	address, err := b.url(b.options.IngressURLFormat)
	if err != nil {
		return nil, fmt.Errorf("the format of the UI's URL, %q, %w", b.options.IngressURLFormat, err)
	}
	if address.Path != "" {
		b.app.Spec.SparkConf = labels.Merge(b.app.Spec.SparkConf, map[string]string{
			"spark.ui.proxyBase":        address.Path,
			"spark.ui.proxyRedirectUri": "/",
		})
	}
	return address, nil
}

func (b builder) exposeUI(run *Run, address *url.URL) {
	if !b.options.UIService || run.UIPort == 0 {
		return
	}
	ui := ptr.Deref(b.app.Spec.SparkUIOptions, v1beta2.SparkUIConfiguration{})
	run.UI = &Exposure{Service: b.service("-ui-svc", ui.ServiceType, ui.ServiceLabels, ui.ServiceAnnotations, corev1.ServicePort{
		Name:       ptr.Deref(ui.ServicePortName, defaultUIPortName),
		Port:       ptr.Deref(ui.ServicePort, defaultUIPort),
		TargetPort: intstr.FromInt32(run.UIPort),
	})}
	if address != nil {
		b.route(run.UI, "-ui-ingress", address, ui.IngressAnnotations, ui.IngressTLS)
	}
}

func (b builder) exposePorts(run *Run) error {
	for i, option := range b.app.Spec.DriverIngressOptions {
		path := fmt.Sprintf("spec.driverIngressOptions[%d]", i)
		if option.ServicePort == nil {
			return fmt.Errorf("%s.servicePort is missing: name a port of the driver", path)
		}
		port := *option.ServicePort
		exposure := Exposure{Service: b.service(fmt.Sprintf("-driver-%d", port), option.ServiceType, option.ServiceLabels, option.ServiceAnnotations,
			corev1.ServicePort{
				Name:       ptr.Deref(option.ServicePortName, fmt.Sprintf("driver-ing-%d", port)),
				Port:       port,
				TargetPort: intstr.FromInt32(port),
			})}
		switch {
		case option.IngressURLFormat == "":
		case !b.options.DriverIngress:
			run.Warnings = append(run.Warnings, path+" gets a Service but no Ingress: Usher runs without --spark-driver-ingress")
		default:
			address, err := b.url(option.IngressURLFormat)
			if err != nil {
				return fmt.Errorf("%s.ingressURLFormat %q %w", path, option.IngressURLFormat, err)
			}
			b.route(&exposure, fmt.Sprintf("-ing-%d", port), address, option.IngressAnnotations, option.IngressTLS)
		}
		run.Ports = append(run.Ports, exposure)
	}
	return nil
}

func (b builder) url(format string) (*url.URL, error) {
	return IngressURL(format, b.app.Name, b.app.Namespace, sparksubmit.ApplicationID(b.submissionID))
}

func (b builder) service(suffix string, kind *corev1.ServiceType, userLabels, annotations map[string]string, port corev1.ServicePort) *corev1.Service {
	if !b.options.allowsType(ptr.Deref(kind, "")) {
		kind = nil
	}
	return b.options.keepAllowed(&corev1.Service{
		ObjectMeta: b.meta(sparksubmit.FitName(b.app.Name, suffix), userLabels, annotations),
		Spec: corev1.ServiceSpec{
			Type:     cmp.Or(ptr.Deref(kind, ""), corev1.ServiceTypeClusterIP),
			Selector: b.driverSelector(),
			Ports:    []corev1.ServicePort{port},
		},
	})
}

// route puts an Ingress in front of the exposure's Service.
func (b builder) route(exposure *Exposure, suffix string, address *url.URL, annotations map[string]string, tls []networkingv1.IngressTLS) {
	for key := range annotations {
		// The annotation may set up authentication, so dropping only the annotation could open the port to everyone.
		if !b.options.allowsOnIngress(key) {
			return
		}
	}
	annotations = labels.Merge(annotations, b.options.IngressAnnotations)
	path := address.Path
	if path != "" {
		// The driver serves from its root, so the proxy strips the path.
		path += "(/|$)(.*)"
		annotations = with(annotations, rewriteTarget, "/$2")
	}
	backend := networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{
		Name: exposure.Service.Name,
		Port: networkingv1.ServiceBackendPort{Number: exposure.Service.Spec.Ports[0].Port},
	}}
	rule := networkingv1.IngressRule{Host: address.Hostname()}
	rule.HTTP = &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{
		{Path: path, PathType: new(networkingv1.PathTypeImplementationSpecific), Backend: backend},
	}}
	exposure.URL = address.String()
	exposure.Ingress = &networkingv1.Ingress{
		ObjectMeta: b.meta(sparksubmit.FitName(b.app.Name, suffix), nil, annotations),
		Spec:       networkingv1.IngressSpec{TLS: b.tlsFor(rule.Host, tls), Rules: []networkingv1.IngressRule{rule}},
	}
	if b.options.IngressClass != "" {
		exposure.Ingress.Spec.IngressClassName = &b.options.IngressClass
	}
}

// tlsFor names no host but the Ingress's own, so that an application cannot put its certificate on another's.
func (b builder) tlsFor(host string, asked []networkingv1.IngressTLS) []networkingv1.IngressTLS {
	secret := b.options.IngressTLSSecret
	if secret == "" {
		if len(asked) == 0 {
			return nil
		}
		own := slices.IndexFunc(asked, func(tls networkingv1.IngressTLS) bool { return slices.Contains(tls.Hosts, host) })
		secret = asked[max(0, own)].SecretName
	}
	tls := networkingv1.IngressTLS{SecretName: secret}
	if host != "" {
		tls.Hosts = []string{host}
	}
	return []networkingv1.IngressTLS{tls}
}
