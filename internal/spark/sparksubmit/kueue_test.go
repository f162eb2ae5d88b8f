package sparksubmit_test

import (
	"errors"
	"testing"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

func TestWhatKueueWritesChangesNoPod(t *testing.T) {
	var app v1beta2.SparkApplication
	var defaults v1beta2.SparkApplicationSpec
	err := errors.Join(
		yaml.UnmarshalStrict([]byte(`{driver: {template: {spec: {runtimeClassName: sandbox}}}}`), &defaults),
		yaml.UnmarshalStrict([]byte(`
metadata: {name: pi, labels: {kueue.x-k8s.io/queue-name: team}}
spec:
  image: spark
  mainApplicationFile: local:///pi.py
  sparkConf: {spark.executor.instances: "3"}
  driver:
    template: {metadata: {}, spec: {containers: [{name: spark-kubernetes-driver, resources: {}}], schedulingGates: [{name: topology}]}}
  executor:
    instances: 0
    labels: {spark-version: mine}
    template: {metadata: {labels: {spark-version: mine}}}
`), &app))
	if err != nil {
		t.Fatal(err)
	}
	submission, err := sparksubmit.Build(sparksubmit.Merge(&app, &defaults, nil), sparksubmit.Input{})
	if err != nil {
		t.Fatal(err)
	}
	if driver := submission.Driver.Spec; submission.InitialExecutors != 3 || ptr.Deref(driver.RuntimeClassName, "") != "sandbox" || len(driver.SchedulingGates) != 1 {
		t.Errorf("got %d executors and the driver %+v, want 3, the default template and the gate", submission.InitialExecutors, driver)
	}
}
