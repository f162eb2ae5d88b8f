package imagearch

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/usher/usher/internal/testing/testregistry"
)

func expectRequests(t *testing.T, registry *testregistry.Registry, gets, heads int) {
	t.Helper()
	if got := registry.Requests(); got.ManifestGETs != gets || got.ManifestHEADs != heads {
		t.Errorf("the registry saw %+v, want %d GETs and %d HEADs of manifests", got, gets, heads)
	}
}

func TestOneLookupServesAllWhoWaitAndOutlivesThem(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{})
	pod := podOf(registry.PushIndex("web:1", "linux/amd64", "linux/arm64"))
	f := newFixture(t, insecure(registry.Host()), Options{})
	registry.SetFault(testregistry.Hang)
	if image := f.GetPodArchitectures(ended(), pod, nil)[0]; !image.Pending {
		t.Errorf("got %+v, want it pending", image)
	}
	var waiters sync.WaitGroup
	for range 500 {
		waiters.Go(func() { f.expect(pod, "amd64,arm64") })
	}
	registry.SetFault(testregistry.Healthy)
	waiters.Wait()
	expectRequests(t, registry, 1, 0)
}

func TestDigestsNeverExpire(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{})
	built := index("linux/amd64")
	pod := podOf(registry.Push("web:1", built) + "@" + must(built.Digest()).String())
	f := newFixture(t, insecure(registry.Host()), Options{})
	for range 2 {
		f.expect(pod, "amd64")
		f.advance(1000 * time.Hour)
	}
	f.waitUntilIdle()
	expectRequests(t, registry, 1, 0)
}

func TestAskOnceKeepsFailuresToo(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{})
	pod := podOf(registry.PushIndex("web:1", "linux/amd64"), registry.Host()+"/absent")
	f := newFixture(t, insecure(registry.Host()), Options{AskOnce: true})
	for range 2 {
		f.expect(pod, "amd64; not found")
		f.advance(time.Hour)
	}
	f.waitUntilIdle()
	expectRequests(t, registry, 2, 0)
}

func TestFaults(t *testing.T) {
	for fault, want := range map[testregistry.Fault]Failure{
		testregistry.Hang: TimedOut, testregistry.Reset: Unreachable, testregistry.Unauthorized: Unauthorized,
		testregistry.RateLimited: RateLimited, testregistry.ServerError: RegistryError, testregistry.Garbage: BadManifest,
	} {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			registry := startRegistry(t, testregistry.Options{})
			warm, cold := podOf(registry.PushIndex("warm:1", "linux/amd64")), podOf(registry.PushIndex("cold:1", "linux/arm64"))
			f := newFixture(t, Flags{Insecure: []string{registry.Host()}, Timeout: 2 * time.Second}, Options{})
			f.expect(warm, "amd64")

			registry.SetFault(fault)
			f.advance(time.Hour)
			before := registry.Requests().Total
			f.GetPodArchitectures(ended(), cold, nil)
			f.GetPodArchitectures(ended(), warm, nil)
			for range 100 {
				f.expect(warm, "amd64")
				f.expect(cold, string(want))
			}
			f.waitUntilIdle()
			if requests := registry.Requests().Total - before; requests > 10 {
				t.Errorf("200 pods caused %d requests", requests)
			}

			registry.SetFault(testregistry.Healthy)
			f.advance(maxBackoff)
			f.expect(cold, "arm64")
		})
	}
}

func TestRetryAfterBacksOffTheWholeHost(t *testing.T) {
	state, now := health{}, time.Now()
	state = state.after(&overloadedError{status: http.StatusTooManyRequests, retryAfter: 10 * time.Minute}, now)
	if got := state.until.Sub(now); got != 10*time.Minute {
		t.Errorf("the host rests for %s, want 10m", got)
	}
	for header, want := range map[string]time.Duration{
		"7": 7 * time.Second, "999999": maxRetryAfter, "-1": 0, "soon": 0,
		"Thu, 01 Jan 1970 00:01:00 GMT": time.Minute,
	} {
		if got := parseRetryAfter(header, time.Unix(0, 0)); got != want {
			t.Errorf("Retry-After: %s is %s, want %s", header, got, want)
		}
	}

	registry := startRegistry(t, testregistry.Options{})
	f := newFixture(t, insecure(registry.Host()), Options{})
	f.freeze()
	registry.SetFault(testregistry.RateLimited)
	for i := range 19 {
		f.expect(podOf(fmt.Sprint(registry.Host(), "/web:", i)), string(RateLimited))
		f.advance(100 * time.Millisecond)
	}
	if total := registry.Requests().Total; total != 1 {
		t.Errorf("%d requests came within Retry-After, want 1", total)
	}
}

func TestHungHostHasFewRequestsAndDelaysNoOther(t *testing.T) {
	hung, healthy := startRegistry(t, testregistry.Options{}), startRegistry(t, testregistry.Options{})
	hung.SetFault(testregistry.Hang)
	f := newFixture(t, Flags{Insecure: []string{hung.Host(), healthy.Host()}, Timeout: time.Hour}, Options{})
	for i := range 2 * maxFlights {
		f.GetPodArchitectures(ended(), podOf(fmt.Sprint(hung.Host(), "/web:", i)), nil)
	}
	eventually(t, func() bool { return hung.Requests().Total >= maxLoadsPerTenantHost })
	f.expect(podOf(healthy.PushIndex("web:1", "linux/arm64")), "arm64")
	if total := hung.Requests().Total; total != maxLoadsPerTenantHost {
		t.Errorf("the hung host has %d requests, want %d", total, maxLoadsPerTenantHost)
	}
}

func TestRegistryThatTimesOutStopsGatingPods(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{})
	registry.SetFault(testregistry.Hang)
	f := newFixture(t, Flags{Insecure: []string{registry.Host()}, Timeout: 10 * time.Millisecond}, Options{})
	pod := podOf(registry.Host() + "/web:1")
	for try := 1; try <= failuresBeforeGivingUp; try++ {
		if image := f.GetPodArchitectures(t.Context(), pod, nil)[0]; image.Transient != (try < failuresBeforeGivingUp) {
			t.Errorf("try %d: got %+v", try, image)
		}
		f.advance(maxBackoff)
	}
	if image := f.GetPodArchitectures(ended(), pod, nil)[0]; image.Pending || image.Unknown != string(TimedOut) {
		t.Errorf("got %+v, want the last failure at once", image)
	}
}

func TestCacheIsBounded(t *testing.T) {
	f := newFixture(t, Flags{}, Options{})
	const room = answerCacheBytes * 3 / 2 / 512
	for i := range 4 * room {
		f.answers.set(imageKey{image: fmt.Sprint(i)}, &answer{}, fmt.Sprint("tenant", i%(2*shares)))
	}
	f.answers.main.CleanUp()
	f.answers.overflow.CleanUp()
	if size := f.answers.len(); size > room {
		t.Errorf("the cache keeps %d answers, and has room for %d", size, room)
	}
}
