package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

// What an input may cost: a fixed part, and a part for each of its bytes.
const (
	baseAllocation    = 32 << 20
	allocationPerByte = 2000
	baseTime          = 500 * time.Millisecond
	timePerByte       = 5 * time.Microsecond
)

var seedWidth = flag.Uint("width", 100, "How many times each part of each seed of FuzzReviews is repeated")

// checkCost fails if work costs more than an input of that size should. CPU time depends on the machine and on the race detector,
// so it is checked only while fuzzing.
func checkCost(t *testing.T, size int, work func()) {
	t.Helper()
	bytesBefore, timeBefore := spent(t)
	work()
	bytesAfter, timeAfter := spent(t)
	if allocated := bytesAfter - bytesBefore; allocated > uint64(baseAllocation+allocationPerByte*size) {
		t.Errorf("%d bytes allocated %d MiB", size, allocated>>20)
	}
	if took := timeAfter - timeBefore; flag.Lookup("test.fuzz").Value.String() != "" && took > baseTime+timePerByte*time.Duration(size) {
		t.Errorf("%d bytes took %s of CPU", size, took)
	}
}

func spent(t *testing.T) (allocated uint64, cpu time.Duration) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var usage syscall.Rusage
	testenv.Must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return memory.TotalAlloc, time.Duration(usage.Utime.Nano())
}

// widen lets a fuzzer, which changes a few bytes at a time, reach large inputs. It grows the document's
// pick-th list, object or string to that many times its first part, and counts the places that it could grow.
func widen(document []byte, pick, times uint16) (widened []byte, places uint16) {
	var tree any
	if json.Unmarshal(document, &tree) != nil {
		return document, 0
	}
	var visit func(node any) any
	visit = func(node any) any {
		places++
		picked := places == pick
		switch node := node.(type) {
		case string:
			if picked {
				return string(slices.Repeat([]byte(node), copies(node, times)))
			}
		case []any:
			for i := range node {
				node[i] = visit(node[i])
			}
			if picked && len(node) > 0 {
				for i := range copies(node[0], times) {
					node = append(node, renamed(node[0], i))
				}
			}
			return node
		case map[string]any:
			keys := slices.Sorted(maps.Keys(node))
			for _, key := range keys {
				node[key] = visit(node[key])
			}
			if picked && len(keys) > 0 {
				for i := range copies([]any{keys[0], node[keys[0]]}, times) {
					node[fmt.Sprint(keys[0], i)] = node[keys[0]]
				}
			}
		}
		return node
	}
	// A decoded tree can be encoded.
	widened, _ = json.Marshal(visit(tree))
	if pick == 0 {
		return document, places
	}
	return widened, places
}

// copies keeps what is added within the size of an object that etcd stores.
func copies(part any, times uint16) int {
	text, _ := json.Marshal(part)
	return min(int(times), 1<<20/len(text))
}

// renamed gives every other copy a name of its own, since both repeats and distinct names may be expensive.
func renamed(item any, i int) any {
	if object, isObject := item.(map[string]any); isObject && object["name"] != nil && i%2 == 0 {
		object = maps.Clone(object)
		object["name"] = fmt.Sprint("n", i)
		return object
	}
	return item
}

// manifestJSON returns a YAML file as JSON, changed by a merge patch.
func manifestJSON(tb testing.TB, file, merge string) []byte {
	tb.Helper()
	text, err := os.ReadFile(file)
	testenv.Must(tb, err)
	text, err = yaml.YAMLToJSON(text)
	testenv.Must(tb, err)
	text, err = jsonpatch.MergePatch(text, []byte(merge))
	testenv.Must(tb, err)
	return text
}

// newComponents returns the components of a server with default flags, which reads from cluster and asks only a registry of its own.
func newComponents(tb testing.TB, cluster client.WithWatch) (components []server.Component) {
	tb.Helper()
	noCluster := httptest.NewServer(http.NotFoundHandler())
	tb.Cleanup(noCluster.Close)
	env, err := server.NewEnv(&rest.Config{Host: noCluster.URL, QPS: -1}, "usher", "usher", prometheus.NewRegistry())
	testenv.Must(tb, err)
	if cluster != nil {
		env.Client = cluster
	}
	registry, args := testregistry.StartForExamples()
	tb.Cleanup(registry.Close)
	var serve serveFlags
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	serve.bind(flags)
	testenv.Must(tb, flags.Parse(append(args, "--allowed-registry="+registry.Host(), "--authorize-submitter=false", "--collector-image=usher")))
	for _, componentFlags := range serve.components {
		component, err := componentFlags.component(env)
		testenv.Must(tb, err)
		components = append(components, component)
	}
	return components
}
