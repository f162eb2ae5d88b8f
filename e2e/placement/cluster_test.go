package placement_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

// Every installation sees a Node, so this test runs before the parallel ones.
func TestDefaultSetGrowsWithNodesAndAListReplacesIt(t *testing.T) {
	addNode := func(arch string) *corev1.Node {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: arch, Labels: map[string]string{corev1.LabelArchStable: arch}}}
		testenv.Must(t, cluster.Client.Create(t.Context(), node))
		return node
	}
	fits := func(pod *corev1.Pod) string { return fmt.Sprint(archfilter.RecordOf(pod).Fits) }
	s := newFixture(t, longBudget, "--image-override=nginx=amd64,arm64,ppc64le,s390x")
	s.awaitDryRun(s.both, anywhere, fitting)

	mainframe := addNode("s390x")
	s.awaitDryRun(s.both, "amd64,arm64", fitting)
	listed := newFixture(t, longBudget, "--architectures=amd64,arm64")
	expectPlace(t, listed.create(listed.pod(listed.both)), archfilter.Placed, anywhere)

	// The watch is in order, so the second Node shows that the deletion was seen.
	testenv.Must(t, cluster.Client.Delete(t.Context(), mainframe))
	power := addNode("ppc64le")
	s.awaitDryRun("nginx", "[amd64 arm64 ppc64le s390x]", fits)
	testenv.Must(t, cluster.Client.Delete(t.Context(), power))
}

func TestDefaultSetServesWithoutTheRightToListNodes(t *testing.T) {
	t.Parallel()
	// The chart gives no such right for a list, and the empty flag brings the default back.
	s := newFixture(t, longBudget, "--architectures=s390x")
	s.ExpectForbidden("nodes")
	testenv.Must(t, s.Replica().Stop())
	s.Add(t, "--architectures=")
	expectPlace(t, s.create(s.pod(s.both)), archfilter.Placed, anywhere)
	expectPlace(t, s.create(s.pod(s.arm64)), archfilter.Placed, "arm64")
}

func TestAllWritesTheImagesList(t *testing.T) {
	t.Parallel()
	s := newFixture(t, longBudget, "--architectures=all")
	expectPlace(t, s.create(s.pod(s.both)), archfilter.Placed, "amd64,arm64")
}

func TestNamespaceReplacesTheWeights(t *testing.T) {
	t.Parallel()
	s := newFixture(t, longBudget, "--weight=arm64=100")
	preferred := func(pod *corev1.Pod) string { return fmt.Sprint(archfilter.RecordOf(pod).Preferred) }
	for _, step := range []struct{ annotation, want, warning string }{
		{"amd64=20", "[{amd64 20}]", ""},
		{"", "[]", ""},
		{"amd64=0", "[{arm64 100}]", "usher.dev/weight is ignored"},
	} {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace, Annotations: map[string]string{"usher.dev/weight": step.annotation}}}
		testenv.Must(t, cluster.Client.Update(t.Context(), namespace))
		s.awaitDryRun(s.both, step.want, preferred)
		s.expectWarning(step.warning)
	}
}

// It serves every namespace, so this test runs before the parallel ones.
func TestClusterWideServerWatchesOptOuts(t *testing.T) {
	s := newFixtureIn(t, testregistry.Options{}, nil, longBudget, "--watch-opt-outs=true")
	s.Namespace = cluster.Namespace(t)
	// The webhook's selector would hide the server's own check, so the review goes straight to it.
	review := fmt.Sprintf(`{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"kind":{"version":"v1","kind":"Pod"},
		"namespace":%q,"operation":"CREATE","object":{"spec":{"containers":[{"image":%q}]}}}}`, s.Namespace, s.amd64)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: s.Authority.Pool()}}
	defer transport.CloseIdleConnections()
	for _, label := range []string{archfilter.OptOutValue, "on"} {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace, Labels: map[string]string{archfilter.OptOutLabel: label}}}
		testenv.Must(t, cluster.Client.Update(t.Context(), namespace))
		testenv.Eventually(t, func() error {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL()+"/mutate/pods", strings.NewReader(review))
			testenv.Must(t, err)
			request.Header.Set("Content-Type", "application/json")
			response, err := transport.RoundTrip(request)
			testenv.Must(t, err)
			defer response.Body.Close()
			var answer admissionv1.AdmissionReview
			testenv.Must(t, json.NewDecoder(response.Body).Decode(&answer))
			if (answer.Response.Patch == nil) != (label == archfilter.OptOutValue) {
				return fmt.Errorf("in a namespace labelled %s the patch is %s", label, answer.Response.Patch)
			}
			return nil
		})
	}
}
