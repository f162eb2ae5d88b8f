package admit_test

import (
	"encoding/json"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/modes"
)

func queuedWith(spec string) json.RawMessage {
	return edit(appWith(spec), asJSON(`metadata: {labels: {kueue.x-k8s.io/queue-name: team}}`))
}

// reserved gives the fields of the executors that Kueue reads.
func reserved(app json.RawMessage) string {
	return gjson.GetBytes(app, "[spec.executor.instances,spec.executor.coreRequest,spec.executor.memory,spec.executor.gpu.quantity]").Raw
}

func TestKueueSeesTheRealSizes(t *testing.T) {
	const gpu = `spark.executor.resource.gpu.amount: "2", spark.executor.resource.gpu.vendor: nvidia.com`
	for name, c := range map[string]struct {
		cluster   *cluster
		own, want string
	}{
		"built-in defaults": {new(cluster), ``, `[1,"1","1g"]`},
		"cores":             {new(cluster), `executor: {cores: 4, coreRequest: ""}`, `[1,"4","1g"]`},
		"own fields":        {new(cluster), `executor: {cores: 4, coreRequest: 500m, memory: 2gb, instances: 3}`, `[3,"500m","2gb"]`},
		"properties": {
			new(cluster), `sparkConf: {spark.executor.instances: "5", spark.executor.memory: 4g, spark.kubernetes.executor.request.cores: "0.5", ` + gpu + `}`, `[5,"500m","4096m",2]`,
		},
		"Spark defaults":          {withDefaults(`executor: {cores: 2}`, `executor: {memory: 3g, instances: 4}`), ``, `[4,"2","3072m"]`},
		"a file of properties":    {new(cluster), `sparkConfigMap: a`, `[1,"1","1024m"]`},
		"a unit in upper case":    {new(cluster), `executor: {memory: 2G}`, `[1,"1","2048m"]`},
		"a size with no unit":     {new(cluster), `executor: {memory: "700"}`, `[1,"1","700m"]`},
		"a mistake is not hidden": {new(cluster), `sparkConf: {spark.executor.memory: 2Gi}`, `[1]`},
	} {
		stored := c.cluster.stores(t, queuedWith(c.own), nil)
		if got := reserved(stored); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if again := c.cluster.stores(t, queuedWith(c.own), stored); reserved(again) != c.want {
			t.Errorf("%s: the same manifest again gave %s, want %s", name, reserved(again), c.want)
		}
	}
}

func TestWhatWasFilledForKueueFollowsAnEdit(t *testing.T) {
	const properties = `sparkConf: {spark.executor.instances: "5", spark.executor.resource.gpu.amount: "2", spark.executor.resource.gpu.vendor: nvidia.com}`
	for _, c := range []struct{ own, change, want string }{
		{properties, `executor: {cores: 2}, sparkConf: {spark.executor.instances: "6", spark.executor.resource.gpu.amount: null}`, `[6,"2","1g"]`},
		{properties, `executor: {instances: 9}`, `[9,"1","1g",2]`},
		{`executor: {cores: 1, coreRequest: "1"}`, `executor: {cores: 2}`, `[1,"1","1g"]`},
	} {
		stored := new(cluster).stores(t, queuedWith(c.own), nil)
		if got := reserved(new(cluster).stores(t, edit(stored, asJSON("spec: {"+c.change+"}")), stored)); got != c.want {
			t.Errorf("{%s} with {%s}: got %s, want %s", c.own, c.change, got, c.want)
		}
	}
}

func TestAQueuedApplicationsSelectorMovesIntoItsRoles(t *testing.T) {
	const selector = `nodeSelector: {pool: etl}`
	stored := new(cluster).stores(t, queuedWith(selector), nil)
	if got := gjson.GetBytes(stored, "[spec.nodeSelector,spec.driver.nodeSelector.pool,spec.executor.nodeSelector.pool]").Raw; got != `["etl","etl"]` {
		t.Errorf("got %s", got)
	}
	if again := new(cluster).stores(t, edit(stored, asJSON("spec: {"+selector+"}")), stored); !jsonpatch.Equal(again, stored) {
		t.Errorf("applying it again gave %s, want %s", again, stored)
	}
}

func TestKueuesPatchesAreNeitherDeniedNorChanged(t *testing.T) {
	const (
		stale = `hadoopConfigMap: Not_A_Name, nodeSelector: {pool: etl}, `
		gated = `template: {spec: {containers: [{name: spark-kubernetes-driver}], schedulingGates: [{name: kueue.x-k8s.io/topology}]}}`
	)
	for name, c := range map[string]struct {
		old, patch string
		want       want
	}{
		"admission":            {`suspend: true`, `suspend: false, driver: {labels: {a: b}, nodeSelector: {flavor: spot}, tolerations: [{operator: Exists}], ` + gated + `}`, want{}},
		"eviction":             {`suspend: false, driver: {` + gated + `}`, `suspend: true, executor: {instances: 0}, driver: {template: {spec: {schedulingGates: null}}}`, want{}},
		"but a user's edit is": {`suspend: false`, `suspend: true, arguments: ["1"]`, denied(field.ErrorTypeInvalid, "spec.hadoopConfigMap")},
	} {
		t.Run(name, func(t *testing.T) {
			old := queuedWith(stale + c.old)
			patched := edit(old, asJSON("spec: {"+c.patch+"}"))
			c.want.check(t, request{path: validateApps, object: patched, old: old}.send(t, new(cluster).webhooks(modes.Full)...))
			if stored := new(cluster).stores(t, patched, old); jsonpatch.Equal(stored, patched) != (c.want.errs == nil) {
				t.Errorf("stored %s", stored)
			}
		})
	}
}

func TestWarningsOfWhatKueueCannotReserve(t *testing.T) {
	const exact = `driver: {memoryOverhead: "0"}, executor: {memoryOverhead: "0"}`
	for spec, warning := range map[string]string{
		exact: "",
		``:    "spec.executor: Kueue reserves only 1Gi of the 1433Mi of memory",
		`driver: {memoryOverhead: "0", sidecars: [{name: proxy, image: proxy, resources: {limits: {cpu: 1}}}]}, executor: {memoryOverhead: "0"}`: "",
		`driver: {memoryOverhead: "0", template: {spec: {initContainers: [{name: fetch, image: fetch, resources: {limits: {cpu: 3}}}]}}}`:        "spec.driver: Kueue reserves only 1 of the 3 of cpu",
		exact + `, sparkConf: {spark.dynamicAllocation.enabled: "true"}`:                                                                         "dynamic allocation can start more",
		`sparkConfigMap: a`: "spec.sparkConfigMap: Kueue cannot read it",
	} {
		want{warning: warning}.check(t, request{path: validateApps, object: queuedWith(spec)}.send(t, new(cluster).webhooks(modes.Full)...))
	}
}
