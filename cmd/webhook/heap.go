package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// minGarbage is how much may be allocated between two collections, however small the heap is.
const minGarbage = 16 << 20

// paceCollector replaces Go's rule that the heap doubles between collections, unless GOGC is set. Under that rule, a replica's small heap
// is collected many times a second in a burst of pods, and a leader needs twice the memory of its caches.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	// Nothing refers to this object, so its cleanup runs after the next collection.
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}

// gcPercent lets the heap grow by a quarter, or by minGarbage if that is more.
func gcPercent(liveBytes uint64) int {
	const smallestHeap = 4 << 20
	return int(max(25, 100*minGarbage/max(liveBytes, smallestHeap)))
}
