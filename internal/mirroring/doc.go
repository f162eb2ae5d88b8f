// Package mirroring holds the folders that decide which EndpointSlices an Endpoints object should have, and which writes
// lead there. All of it is pure. The reconciler is in pkg/reconcilers.
package mirroring
