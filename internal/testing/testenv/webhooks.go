package testenv

import (
	"context"
	"fmt"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// canaries maps each kind of webhook configuration to the name of its canary. The API server loads a configuration some
// time after it is created, and does not report when. A canary is a webhook with no handler, so an error that names it
// shows that its configuration is loaded.
var canaries = map[string]string{
	"MutatingWebhookConfiguration":   "mutating.canary.usher.dev",
	"ValidatingWebhookConfiguration": "validating.canary.usher.dev",
}

func (u *Usher) configuration(kind string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(registration.SchemeGroupVersion.WithKind(kind))
	object.SetName(u.OwnNamespace)
	return object
}

// register creates the chart's webhook configurations, with a URL in place of the Service.
func (u *Usher) register(ctx context.Context, rendered chart) error {
	for kind, canary := range canaries {
		var hooks []registration.MutatingWebhook
		// A mutating webhook has every field of a validating one, so its type can hold both.
		for _, hook := range decodeAll[registration.MutatingWebhookConfiguration](rendered, kind)[0].Webhooks {
			hook.ClientConfig = registration.WebhookClientConfig{URL: new(u.URL() + *hook.ClientConfig.Service.Path), CABundle: u.Authority.PEM}
			hooks = append(hooks, hook)
			if hook.Name == "probe.usher.dev" {
				hook.Name, hook.ObjectSelector, hook.ClientConfig.URL = canary, canarySelector(canary), new(u.URL()+"/canary")
				hooks = append(hooks, hook)
			}
		}
		configuration := u.configuration(kind)
		configuration.Object["webhooks"] = hooks
		if err := u.cluster.Client.Create(ctx, configuration); err != nil {
			return fmt.Errorf("registering the webhooks: %w", err)
		}
	}
	return u.awaitCanaries(ctx, true)
}

func canarySelector(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"canary": name}}
}

func (u *Usher) unregister(ctx context.Context) error {
	for kind := range canaries {
		if err := u.cluster.Client.Delete(ctx, u.configuration(kind)); err != nil {
			return fmt.Errorf("removing the webhooks: %w", err)
		}
	}
	return u.awaitCanaries(ctx, false)
}

func (u *Usher) awaitCanaries(ctx context.Context, loaded bool) error {
	for _, name := range canaries {
		err := wait.PollUntilContextTimeout(ctx, pollInterval, Timeout, true, func(ctx context.Context) (bool, error) {
			err := u.cluster.Client.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
				Namespace: u.OwnNamespace, Name: "canary", Labels: canarySelector(name).MatchLabels,
			}}, client.DryRunAll)
			return loaded == (err != nil && strings.Contains(err.Error(), name)), nil
		})
		if err != nil {
			return fmt.Errorf("waiting for the API server to load the webhook configurations: %w", err)
		}
	}
	return nil
}
