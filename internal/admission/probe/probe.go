// Package probe proves that the API server trusts and reaches Usher, whichever components are on.
//
// Each of the chart's two webhook configurations has a webhook that matches only a labelled
// ConfigMap in Usher's own namespace. A dry run of one brings back a warning from each.
package probe

import (
	"context"
	"fmt"
	"path"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/net"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/admission/routes"
)

const label = "usher.dev/probe"

// WrongName is part of the error when a call gets a certificate for another host. MovePort is the usual fix.
const (
	WrongName = "x509: certificate is valid for"
	MovePort  = "if the certificate is a node's, as on EKS Fargate, the kubelet has Usher's port: set the value `port: 9443`"
)

func answer(route string) string {
	return "Usher answered its " + path.Base(route) + " probe"
}

// Webhooks returns the routes that answer the probes.
func Webhooks() []review.Webhook {
	var webhooks []review.Webhook
	for _, route := range routes.Probes {
		webhooks = append(webhooks, review.Webhook{
			Route: route,
			Kind:  corev1.SchemeGroupVersion.WithKind("ConfigMap"),
			Decide: func(context.Context, *admissionv1.AdmissionRequest) (review.Result, error) {
				return review.Result{Warnings: []string{answer(route)}}, nil
			},
		})
	}
	return webhooks
}

// Call fails unless both configurations lead to the Usher in namespace. It stores nothing,
// but needs the right to create ConfigMaps there.
func Call(ctx context.Context, core coreclient.CoreV1Interface, namespace string) error {
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "usher-probe-", Labels: map[string]string{label: "true"}}}
	result := core.RESTClient().Post().Namespace(namespace).Resource("configmaps").Param("dryRun", metav1.DryRunAll).Body(object).Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	for _, route := range routes.Probes {
		if !slices.ContainsFunc(result.Warnings(), func(warning net.WarningHeader) bool { return warning.Text == answer(route) }) {
			return fmt.Errorf("the API server did not call Usher: the %s webhook configuration is missing or not yet loaded", path.Base(route))
		}
	}
	return nil
}
