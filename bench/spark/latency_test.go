package spark_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testenv"
)

const (
	idleTime      = 10 * time.Second
	probeInterval = 50 * time.Millisecond
)

var errNotPlaced = errors.New("the pod was not placed")

// probes time the admission of an ordinary pod: by Usher alone, and as a dry run through the API server.
type probes struct {
	b     *testing.B
	calls map[string]func() error
}

func newProbes(b *testing.B, cluster *testenv.Cluster, usher *testenv.Usher) probes {
	pod := &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: usher.Namespace, Name: "bystander"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: image}}},
	}
	p := probes{b, map[string]func() error{
		"review": reviewer(b, usher, pod),
		"create": func() error {
			created := pod.DeepCopy()
			if err := cluster.Client.Create(b.Context(), created, client.DryRunAll); err != nil || archfilter.RecordOf(created).Outcome == archfilter.Placed {
				return err
			}
			return errNotPlaced
		},
	}}
	// The first call looks the image up.
	for _, call := range p.calls {
		testenv.Eventually(b, call)
	}
	return p
}

func reviewer(b *testing.B, usher *testenv.Usher, pod *corev1.Pod) func() error {
	review, err := json.Marshal(admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"},
		Request: &admissionv1.AdmissionRequest{
			UID: "probe", Kind: metav1.GroupVersionKind{Version: "v1", Kind: "Pod"}, Namespace: pod.Namespace,
			Operation: admissionv1.Create, Object: runtime.RawExtension{Object: pod},
		},
	})
	testenv.Must(b, err)
	caller := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: usher.Authority.Pool()}}}
	b.Cleanup(caller.CloseIdleConnections)
	return func() error {
		response, err := caller.Post("https://"+usher.Replica().Address+"/mutate/pods", "application/json", bytes.NewReader(review))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		var answer admissionv1.AdmissionReview
		if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || len(answer.Response.Patch) > 0 {
			return err
		}
		return errNotPlaced
	}
}

// during reports the latencies while work runs.
func (p probes) during(label string, work func()) {
	working, done := context.WithCancel(p.b.Context())
	defer done()
	var group errgroup.Group
	latencies := map[string]*[]time.Duration{}
	for name, call := range p.calls {
		taken := new([]time.Duration)
		latencies[name] = taken
		group.Go(func() (err error) {
			for tick := time.Tick(probeInterval); err == nil && working.Err() == nil; <-tick {
				start := time.Now()
				err = call()
				*taken = append(*taken, time.Since(start))
			}
			return err
		})
	}
	work()
	done()
	testenv.Must(p.b, group.Wait())
	for name, taken := range latencies {
		sorted := slices.Sorted(slices.Values(*taken))
		for _, percentile := range []int{50, 99} {
			p.b.ReportMetric(sorted[len(sorted)*percentile/100].Seconds()*1000, fmt.Sprintf("%s-%s-p%d-ms", name, label, percentile))
		}
	}
}
