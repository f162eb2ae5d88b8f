//go:build live

package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/admission/probe"
	"github.com/usher/usher/internal/testing/testenv"
)

func TestNoAdmissionFails(t *testing.T) {
	installUsher(t, nil)
	namespace := newNamespace(t, "stream")
	next, err := pushUsherImage(t.Context(), ".", "live-next")
	noError(t, err)
	across := func(name string, disturb func(*testing.T)) {
		t.Run(name, func(t *testing.T) { underLoad(t, namespace, func() { disturb(t) }) })
	}

	across("an upgrade to a new image", func(t *testing.T) {
		installUsher(t, values{"image.tag": next.tag})
		wantImageTag(t, next.tag)
	})
	across("a rollback", func(t *testing.T) {
		helm(t, "rollback", "usher", "--wait")
		awaitUsher(t)
		wantImageTag(t, usherImage.tag)
	})
	across("a renewal under cert-manager", func(t *testing.T) {
		awaitRenewal(t, func() { renewWithCertManager(t) })
	})
	across("a change of provider", func(t *testing.T) {
		installUsher(t, values{"certs.provider": "self", "certs.lifetime": "30s"})
	})
	across("a renewal under self", func(t *testing.T) { awaitRenewal(t, func() {}) })
	across("the deletion of the leader", func(t *testing.T) {
		noError(t, kube.Delete(t.Context(), leaderPod(t)))
		awaitUsher(t)
	})
	across("a change of provider back", func(t *testing.T) { installUsher(t, nil) })
}

func wantImageTag(t *testing.T, tag string) {
	t.Helper()
	for _, pod := range usherPods(t) {
		if image := pod.Spec.Containers[0].Image; !strings.HasSuffix(image, ":"+tag) {
			t.Errorf("%s runs %s, want the tag %s", pod.Name, image, tag)
		}
	}
}

// usherMetric adds up a pod's series of that name that have the labels, each written "name=value".
func usherMetric(t *testing.T, pod *corev1.Pod, name string, labels ...string) float64 {
	t.Helper()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(usherMetrics(t, pod)))
	noError(t, err)
	return testenv.Metrics(families).Sum(name, labels...)
}

// awaitRenewal waits until each pod serves a newer certificate than it did before renew, with no restart.
func awaitRenewal(t *testing.T, renew func()) {
	t.Helper()
	expiry := func(pod *corev1.Pod) float64 {
		return usherMetric(t, pod, "usher_certificate_expiry_timestamp_seconds", "certificate=serving")
	}
	pods, before := usherPods(t), map[string]float64{}
	for _, pod := range pods {
		before[pod.Name] = expiry(&pod)
	}
	renew()
	for _, pod := range pods {
		eventually(t, "a renewed certificate is served", func(context.Context) error {
			if expiry(&pod) <= before[pod.Name] {
				return fmt.Errorf("%s has the old one", pod.Name)
			}
			return nil
		})
	}
	wantNoRestart(t, pods)

	// The stream's connections outlive a renewal. So many calls at once need new ones, and so handshakes.
	var burst errgroup.Group
	for range 100 {
		burst.Go(func() error { return probe.Call(t.Context(), clientset.CoreV1(), usherNamespace) })
	}
	noError(t, burst.Wait())
}

func wantNoRestart(t *testing.T, pods []corev1.Pod) {
	t.Helper()
	for _, pod := range pods {
		restarts := pod.Status.ContainerStatuses[0].RestartCount
		noError(t, kube.Get(t.Context(), client.ObjectKeyFromObject(&pod), &pod))
		if pod.Status.ContainerStatuses[0].RestartCount != restarts {
			t.Errorf("%s has restarted", pod.Name)
		}
	}
}

// renewWithCertManager does what `cmctl renew` does.
func renewWithCertManager(t *testing.T) {
	t.Helper()
	var old, renewed corev1.Secret
	key := client.ObjectKey{Namespace: usherNamespace, Name: "usher-tls"}
	noError(t, kube.Get(t.Context(), key, &old))
	certificate := &unstructured.Unstructured{}
	certificate.SetAPIVersion("cert-manager.io/v1")
	certificate.SetKind("Certificate")
	noError(t, kube.Get(t.Context(), usherKey, certificate))
	issuing := fmt.Appendf(nil, `[{"op": "add", "path": "/status/conditions/-", "value":
		{"type": "Issuing", "status": "True", "reason": "ManuallyTriggered", "lastTransitionTime": %q}}]`, time.Now().UTC().Format(time.RFC3339))
	noError(t, kube.Status().Patch(t.Context(), certificate, client.RawPatch(types.JSONPatchType, issuing)))
	eventually(t, "cert-manager has renewed the certificate", func(ctx context.Context) error {
		if err := kube.Get(ctx, key, &renewed); err != nil || !bytes.Equal(renewed.Data[corev1.TLSCertKey], old.Data[corev1.TLSCertKey]) {
			return err
		}
		return errors.New("the Secret is unchanged")
	})
	// The kubelet refreshes a pod's Secrets about once a minute, or when the pod changes.
	touch := fmt.Appendf(nil, `{"metadata": {"annotations": {"example.com/certificate": %q}}}`, renewed.ResourceVersion)
	for _, pod := range usherPods(t) {
		noError(t, kube.Patch(t.Context(), &pod, client.RawPatch(types.MergePatchType, touch)))
	}
}
