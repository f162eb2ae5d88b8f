// Package testing holds the folders that only tests, benchmarks and the demo import: a real control plane and registry,
// a stand-in for the kubelet, and builders of objects.
package testing
