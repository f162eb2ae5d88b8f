// Package sparksubmit_test holds Usher's submission to that of the real spark-submit, and its admission
// of Spark's kinds to a real API server.
package sparksubmit_test

import (
	"testing"

	"github.com/usher/usher/internal/testing/testenv"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{}) }
