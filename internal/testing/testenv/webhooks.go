package testenv

import (
	"context"
	"errors"
	"fmt"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The API server loads a configuration some time after its creation, and says nothing of it.
// A canary has no handler, so a refusal in its name shows that its configuration is in force.
const (
	mutatingCanary   = "mutating.canary.usher.dev"
	validatingCanary = "validating.canary.usher.dev"
)

func (u *Usher) configurations() (*registration.MutatingWebhookConfiguration, *registration.ValidatingWebhookConfiguration) {
	meta := metav1.ObjectMeta{Name: u.OwnNamespace}
	return &registration.MutatingWebhookConfiguration{ObjectMeta: meta}, &registration.ValidatingWebhookConfiguration{ObjectMeta: meta}
}

// register creates the chart's webhook configurations, with a URL in place of the Service.
func (u *Usher) register(ctx context.Context, rendered chart) error {
	mutatings, err := decodeAll[registration.MutatingWebhookConfiguration](rendered, "MutatingWebhookConfiguration")
	if err != nil {
		return err
	}
	validatings, err := decodeAll[registration.ValidatingWebhookConfiguration](rendered, "ValidatingWebhookConfiguration")
	if err != nil {
		return err
	}
	mutating, validating := u.configurations()
	for _, hook := range mutatings[0].Webhooks {
		u.redirect(&hook.ClientConfig)
		mutating.Webhooks = append(mutating.Webhooks, hook)
		if isProbe(hook.Name) {
			hook.Name, hook.ObjectSelector, hook.ClientConfig.URL = mutatingCanary, canarySelector(mutatingCanary), new(u.URL()+"/canary")
			mutating.Webhooks = append(mutating.Webhooks, hook)
		}
	}
	for _, hook := range validatings[0].Webhooks {
		u.redirect(&hook.ClientConfig)
		validating.Webhooks = append(validating.Webhooks, hook)
		if isProbe(hook.Name) {
			hook.Name, hook.ObjectSelector, hook.ClientConfig.URL = validatingCanary, canarySelector(validatingCanary), new(u.URL()+"/canary")
			validating.Webhooks = append(validating.Webhooks, hook)
		}
	}
	if err := errors.Join(u.cluster.Client.Create(ctx, mutating), u.cluster.Client.Create(ctx, validating)); err != nil {
		return fmt.Errorf("registering the webhooks: %w", err)
	}
	return u.awaitCanaries(ctx, true)
}

func isProbe(webhook string) bool { return webhook == "probe.usher.dev" }

func canarySelector(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"canary": name}}
}

func (u *Usher) redirect(target *registration.WebhookClientConfig) {
	*target = registration.WebhookClientConfig{URL: new(u.URL() + *target.Service.Path), CABundle: u.Authority.PEM}
}

func (u *Usher) unregister(ctx context.Context) error {
	mutating, validating := u.configurations()
	if err := errors.Join(u.cluster.Client.Delete(ctx, mutating), u.cluster.Client.Delete(ctx, validating)); err != nil {
		return fmt.Errorf("removing the webhooks: %w", err)
	}
	return u.awaitCanaries(ctx, false)
}

func (u *Usher) awaitCanaries(ctx context.Context, inForce bool) error {
	for _, name := range []string{mutatingCanary, validatingCanary} {
		err := wait.PollUntilContextTimeout(ctx, pollInterval, Timeout, true, func(ctx context.Context) (bool, error) {
			err := u.cluster.Client.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
				Namespace: u.OwnNamespace, Name: "canary", Labels: canarySelector(name).MatchLabels,
			}}, client.DryRunAll)
			return inForce == (err != nil && strings.Contains(err.Error(), name)), nil
		})
		if err != nil {
			return fmt.Errorf("waiting for the API server to load the webhook configurations: %w", err)
		}
	}
	return nil
}
