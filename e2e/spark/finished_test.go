package spark

import (
	"fmt"
	"maps"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/usher/usher/internal/testing/samples"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// The cache keeps little of a finished application. It is filled by a stream or, from an older API server, page by page.
func TestAFinishedApplicationStaysWhole(t *testing.T) {
	for _, streamed := range []bool{true, false} {
		t.Run(fmt.Sprint("streamed ", streamed), func(t *testing.T) {
			t.Setenv("KUBE_FEATURE_WatchListClient", fmt.Sprint(streamed))
			namespace := newNamespace(t)
			samples.Store(t, cluster, samples.Applications(namespace, 50)...)
			usher := cluster.UsherIn(t, []string{namespace}, "--spark=full")
			app := submit(t, namespace, "pi", func(spec *v1beta2.SparkApplicationSpec) { spec.SparkConf = map[string]string{"spark.team": "data"} })
			app.patch(`{"metadata": {"labels": {"team": "data"}, "annotations": {"ticket": "42"}}}`)
			driver := app.awaitDriver()
			exit(t, driver, 1)
			app.await(v1beta2.FailedState)
			testenv.Must(t, usher.Replica().Stop())
			before := get[v1beta2.SparkApplication](t, app.Namespace, app.Name)

			usher.Add(t, "--spark-history-url-format=https://history.example/{{$appId}}").AwaitMetric(t, 51, "usher_spark_applications")
			app.until("a link", func(s v1beta2.SparkApplicationStatus) bool { return s.HistoryURL != "" })
			before.Status.HistoryURL = app.Status.HistoryURL
			if !equality.Semantic.DeepEqual(app.Status, before.Status) || !equality.Semantic.DeepEqual(app.Spec, before.Spec) ||
				!maps.Equal(app.Labels, before.Labels) || !maps.Equal(app.Annotations, before.Annotations) {
				t.Errorf("got %+v, want %+v", app.SparkApplication, before)
			}

			app.patch(fmt.Sprintf(`{"metadata": {"annotations": {%q: "again"}}}`, v1beta2.AnnotationRerun))
			next := app.awaitDriver(driver)
			expect(t, "the next driver's label", next.Labels["team"], "data")
			exit(t, next, 0)
			app.await(v1beta2.CompletedState)
			app.patch(`{"spec": {"timeToLiveSeconds": 1}}`)
			awaitGone(t, app.SparkApplication)
		})
	}
}
