//go:build record

package sparksubmit_test

import (
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/sparkcli"
	"github.com/usher/usher/internal/testing/testenv"
)

// TestRecord rewrites the recordings with the real spark-submit.
func TestRecord(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		submitter := sparkcli.New(t, cluster, s.line)
		// The run is too short to benefit from the optimizing compiler.
		submitter.Env = append(submitter.Env, "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
		_, err := submitter.Submit(t.Context(), s.app)
		testenv.Must(t, err)

		var (
			pods       corev1.PodList
			services   corev1.ServiceList
			configMaps corev1.ConfigMapList
			claims     corev1.PersistentVolumeClaimList
		)
		for _, list := range []client.ObjectList{&pods, &services, &configMaps, &claims} {
			testenv.Must(t, cluster.Client.List(t.Context(), list, client.InNamespace(s.app.Namespace)))
		}
		if len(pods.Items) != 1 || len(services.Items) != 1 {
			t.Fatalf("spark-submit made %d pods and %d Services, want one of each", len(pods.Items), len(services.Items))
		}
		r := recording{s.digest, pods.Items[0], services.Items[0], configMaps.Items, claims.Items}
		testenv.Must(t, os.WriteFile(s.saved, r.steady(t), 0o644))
	})
}
