//go:build live

package live

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/cli/doctor"
	"github.com/usher/usher/internal/testing/testenv"
)

// TestDoctor causes the faults that need a kubelet or a Service. The others are in e2e/doctor.
func TestDoctor(t *testing.T) {
	installUsher(t, nil)
	doctorAwait(t, "every check passes", func(findings []doctor.Finding) bool {
		served := 0
		for _, f := range findings {
			if f.Check == "certificate" {
				served++
			}
		}
		return served == len(usherPods(t)) && doctorAllOK(findings)
	})

	t.Run("another CA", func(t *testing.T) {
		other := testenv.NewAuthority()
		configuration := &registration.MutatingWebhookConfiguration{}
		noError(t, kube.Get(t.Context(), client.ObjectKey{Name: usherKey.Name}, configuration))
		// Without its annotation the injector leaves the fault in place.
		staged := configuration.DeepCopy()
		delete(staged.Annotations, "cert-manager.io/inject-ca-from")
		for i := range staged.Webhooks {
			staged.Webhooks[i].ClientConfig.CABundle = other.PEM
		}
		doctorEdit(t, configuration, staged)
		doctorAwaitFailures(t, map[string]string{"certificate": "does not trust", "admission": "x509"})
	})

	t.Run("a Service that selects nothing", func(t *testing.T) {
		service := &corev1.Service{}
		noError(t, kube.Get(t.Context(), usherKey, service))
		staged := service.DeepCopy()
		staged.Spec.Selector["example.com/stray"] = "true"
		doctorEdit(t, service, staged)
		doctorAwaitFailures(t, map[string]string{"certificate": "selects no ready pod"})
	})
	doctorAwait(t, "every check passes again", doctorAllOK)

	installUsher(t, values{"replicas": 0})
	doctorAwaitFailures(t, map[string]string{"server": "scaled to zero", "admission": "failed calling webhook", "leader": "no replica holds the Lease"})

	installUsher(t, values{"certs.provider": "self"})
	doctorAwait(t, "every check passes under Usher's own CA", doctorAllOK)
}

// doctorEdit changes an object until the test ends. It writes as Helm, whose next apply would otherwise conflict with it.
func doctorEdit(t *testing.T, original, staged client.Object) {
	t.Helper()
	apply := func(from, to client.Object) {
		patch, err := client.MergeFrom(from).Data(to)
		noError(t, err)
		noError(t, kube.Patch(context.Background(), to.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, patch), client.FieldOwner("helm")))
	}
	apply(original, staged)
	t.Cleanup(func() { apply(staged, original) })
}

func doctorAllOK(findings []doctor.Finding) bool {
	return !slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status != doctor.OK })
}

// doctorAwaitFailures waits until each named check fails with the given words, and with a fix.
func doctorAwaitFailures(t *testing.T, wanted map[string]string) {
	t.Helper()
	doctorAwait(t, fmt.Sprint(wanted), func(findings []doctor.Finding) bool {
		for check, words := range wanted {
			if !slices.ContainsFunc(findings, func(f doctor.Finding) bool {
				return f.Check == check && f.Status == doctor.Failed && strings.Contains(f.Message, words) && f.Fix != ""
			}) {
				return false
			}
		}
		return true
	})
}

func doctorAwait(t *testing.T, what string, holds func([]doctor.Finding) bool) {
	t.Helper()
	eventuallyWithin(t, 90*time.Second, "the doctor says "+what, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		findings, err := doctor.Run(ctx, restConfig, doctor.Options{Components: doctor.BindComponents(new(pflag.FlagSet)), GateLimit: 2 * time.Minute})
		if err != nil {
			return err
		}
		var report strings.Builder
		noError(t, doctor.WriteText(&report, findings))
		if !holds(findings) {
			return fmt.Errorf("it says:\n%s", &report)
		}
		t.Logf("%s:\n%s", what, &report)
		return nil
	})
}
