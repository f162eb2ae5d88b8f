package main

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"testing"

	"github.com/usher/usher/internal/testing/testenv"
)

func TestTheCollectorsPaceFollowsTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	paceCollector()
	awaitPercent := func(want string, test func(uint64) bool) {
		testenv.Eventually(t, func() error {
			runtime.GC()
			percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			if metrics.Read(percent); !test(percent[0].Value.Uint64()) {
				return fmt.Errorf("the heap may grow by %d%%, want %s", percent[0].Value.Uint64(), want)
			}
			return nil
		})
	}
	cache := make([]byte, 100<<20)
	awaitPercent("25%", func(percent uint64) bool { return percent == 25 })
	runtime.KeepAlive(cache)
	awaitPercent("more", func(percent uint64) bool { return percent > 25 })
}
