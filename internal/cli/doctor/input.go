package doctor

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// objectName is what the chart calls the Deployment, the Service and both webhook configurations.
const objectName = "usher"

// The kinds of webhook configuration, as kubectl takes them.
const (
	mutating   = "mutatingwebhookconfiguration"
	validating = "validatingwebhookconfiguration"
)

// input is what is read from the cluster once, before the checks run.
type input struct {
	namespaces   []corev1.Namespace
	ours, others []webhook          // those that have rules
	deployment   *appsv1.Deployment // nil if there is none

	selfManaged, injected bool // whether Usher or cert-manager renews the certificate
	elects                bool
}

// webhook is one entry of a configuration of either kind.
type webhook struct {
	kind, configuration, name string
	target                    registration.WebhookClientConfig
	rules                     []registration.RuleWithOperations
	namespaces, objects       *metav1.LabelSelector
	policy                    *registration.FailurePolicyType
}

func (w webhook) failsClosed() bool {
	return ptr.Deref(w.policy, registration.Fail) == registration.Fail
}

// url is where the API server calls the webhook.
func (w webhook) url() *url.URL {
	if service := w.target.Service; service != nil {
		return &url.URL{Host: service.Name + "." + service.Namespace + ".svc", Path: ptr.Deref(service.Path, "")}
	}
	parsed, err := url.Parse(ptr.Deref(w.target.URL, ""))
	if err != nil { // the API server stores no such URL
		return &url.URL{}
	}
	return parsed
}

func (w webhook) route() string { return w.url().Path }

// covers reports whether the webhook is called for objects in a namespace.
func (w webhook) covers(namespace *corev1.Namespace) bool {
	selector, err := metav1.LabelSelectorAsSelector(w.namespaces)
	return err == nil && selector.Matches(labels.Set(namespace.Labels))
}

func (c *checker) gather(ctx context.Context) error {
	var namespaces corev1.NamespaceList
	if err := c.client.List(ctx, &namespaces); err != nil {
		return fmt.Errorf("listing the namespaces: %w", err)
	}
	c.namespaces = namespaces.Items
	if err := c.gatherWebhooks(ctx); err != nil {
		return fmt.Errorf("listing the webhook configurations: %w", err)
	}
	if c.BeforeInstall {
		return nil
	}
	if err := c.gatherDeployment(ctx); err != nil {
		return fmt.Errorf("reading Usher's Deployment: %w", err)
	}
	return nil
}

func (c *checker) gatherWebhooks(ctx context.Context) error {
	var mutators registration.MutatingWebhookConfigurationList
	if err := c.client.List(ctx, &mutators); err != nil {
		return err
	}
	for _, item := range mutators.Items {
		for _, w := range item.Webhooks {
			c.add(item.ObjectMeta, webhook{mutating, item.Name, w.Name, w.ClientConfig, w.Rules, w.NamespaceSelector, w.ObjectSelector, w.FailurePolicy})
		}
	}
	var validators registration.ValidatingWebhookConfigurationList
	if err := c.client.List(ctx, &validators); err != nil {
		return err
	}
	for _, item := range validators.Items {
		for _, w := range item.Webhooks {
			c.add(item.ObjectMeta, webhook{validating, item.Name, w.Name, w.ClientConfig, w.Rules, w.NamespaceSelector, w.ObjectSelector, w.FailurePolicy})
		}
	}
	return nil
}

func (in *input) add(configuration metav1.ObjectMeta, w webhook) {
	switch {
	case len(w.rules) == 0:
	case configuration.Name == objectName:
		in.ours = append(in.ours, w)
		in.injected = in.injected || metav1.HasAnnotation(configuration, "cert-manager.io/inject-ca-from")
	default:
		in.others = append(in.others, w)
	}
}

// gatherDeployment finds the server by its label, in the namespace that the webhooks point to if there is one.
// It reads the settings from the server's arguments.
func (c *checker) gatherDeployment(ctx context.Context) error {
	filters := []client.ListOption{client.MatchingFields{"metadata.name": objectName}, client.MatchingLabels{"app.kubernetes.io/name": objectName}}
	if i := slices.IndexFunc(c.ours, func(w webhook) bool { return w.target.Service != nil }); i >= 0 {
		c.Namespace = c.ours[i].target.Service.Namespace
		filters = append(filters, client.InNamespace(c.Namespace))
	}
	var deployments appsv1.DeploymentList
	if err := c.client.List(ctx, &deployments, filters...); err != nil || len(deployments.Items) == 0 {
		return err
	}
	c.deployment = &deployments.Items[0]
	c.Namespace = c.deployment.Namespace

	flags := lenientFlags()
	c.Components = BindComponents(flags)
	flags.BoolVar(&c.selfManaged, "self-managed-certs", false, "")
	flags.BoolVar(&c.elects, "leader-elect", true, "")
	containers := c.deployment.Spec.Template.Spec.Containers
	server := max(0, slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == "webhook" }))
	return flags.Parse(containers[server].Args)
}

// namespace returns the namespace with that name. If there is none, it returns the object that creating it would give.
func (in *input) namespace(name string) *corev1.Namespace {
	if i := slices.IndexFunc(in.namespaces, func(n corev1.Namespace) bool { return n.Name == name }); i >= 0 {
		return &in.namespaces[i]
	}
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelMetadataName: name}}}
}
