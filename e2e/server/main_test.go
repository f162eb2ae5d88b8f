// Package server_test tests the process: its election, shutdown and listeners.
package server_test

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/usher/usher/internal/testing/testenv"
)

// The cluster has none of our CRDs, which no test here needs and one needs to be missing.
var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{WithoutCRDs: true}) }

const emptyPodReview = `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"1","operation":"CREATE",
	"kind":{"group":"","version":"v1","kind":"Pod"},"object":{"apiVersion":"v1","kind":"Pod","spec":{"nodeName":"n"}}}}`

// callAdmission sends one review straight to a replica, on a connection of its own.
func callAdmission(ctx context.Context, usher *testenv.Usher, replica *testenv.Replica, identity ...tls.Certificate) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+replica.Address+"/mutate/pods", strings.NewReader(emptyPodReview))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: usher.Authority.Pool(), Certificates: identity}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}
