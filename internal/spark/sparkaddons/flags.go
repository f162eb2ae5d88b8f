package sparkaddons

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/spark/sparksubmit"
)

// ExposureFlags are the flags that decide an application's Services and Ingresses, on the server and in `usher check`.
type ExposureFlags struct {
	// Options are valid only after Complete has been called.
	Options     Options
	annotations []string
}

// Bind adds the flags.
func (f *ExposureFlags) Bind(flags *pflag.FlagSet) {
	o := &f.Options
	flags.BoolVar(&o.UIService, "spark-ui-service", true, "Give each driver's web UI a Service")
	flags.StringVar(&o.IngressURLFormat, "spark-ingress-url-format", "", "Give each web UI an Ingress at this URL, such as {{$appName}}.spark.example.com")
	flags.StringVar(&o.IngressClass, "spark-ingress-class", "", "The class of Spark's Ingresses")
	flags.StringArrayVar(&f.annotations, "spark-ingress-annotation", nil, "An annotation of Spark's Ingresses that no application can change, as KEY=VALUE; repeatable")
	flags.StringVar(&o.IngressTLSSecret, "spark-ingress-tls-secret", "", "The TLS Secret of Spark's Ingresses, in the application's namespace")
	flags.BoolVar(&o.DriverIngress, "spark-driver-ingress", false, "Make the Ingresses that applications ask for in driverIngressOptions")
	flags.StringSliceVar(&o.AllowedServiceTypes, "spark-allow-service-types", nil, "The types of Service, besides ClusterIP, that an application may ask for")
	flags.StringSliceVar(&o.AllowedServiceAnnotations, "spark-allow-service-annotations", []string{"*"},
		"The annotation keys that an application may put on its Services; a final * matches any ending")
	flags.StringSliceVar(&o.AllowedIngressAnnotations, "spark-allow-ingress-annotations", nil,
		"The annotation keys that an application may put on its Ingresses; a final * matches any ending")
}

// Complete reports a mistake at start-up, which would otherwise fail every submission.
func (f *ExposureFlags) Complete() error {
	o := &f.Options
	o.IngressAnnotations = map[string]string{}
	for _, annotation := range f.annotations {
		key, value, found := strings.Cut(annotation, "=")
		if !found {
			return fmt.Errorf("--spark-ingress-annotation is %q: write KEY=VALUE", annotation)
		}
		o.IngressAnnotations[key] = value
	}
	for _, kind := range o.AllowedServiceTypes {
		switch corev1.ServiceType(kind) {
		case corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer:
		default:
			return fmt.Errorf("--spark-allow-service-types has %q: use NodePort or LoadBalancer", kind)
		}
	}
	if o.IngressURLFormat == "" {
		return nil
	}
	if !o.UIService {
		return errors.New("--spark-ingress-url-format needs --spark-ui-service: an Ingress leads to a Service")
	}
	if _, err := IngressURL(o.IngressURLFormat, "name", "namespace", sparksubmit.ApplicationID("id")); err != nil {
		return fmt.Errorf("--spark-ingress-url-format %w", err)
	}
	return nil
}
