// Package sparksubmit_test compares Usher's submission with that of the real spark-submit, and tests the admission
// of Spark's kinds on a real API server.
package sparksubmit_test

import (
	"testing"

	"github.com/usher/usher/internal/testing/testenv"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{}) }
