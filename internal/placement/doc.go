// Package placement holds the folders that keep a pod on nodes whose CPU architecture its images support: reading the
// pod, looking up its images, and deciding on its affinity. The webhook is in pkg/mutate, and the reconciler in pkg/reconcilers.
package placement
