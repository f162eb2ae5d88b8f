//go:build browser

package ui

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/testing/browser"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/samples"
	"github.com/usher/usher/internal/testing/testnode"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const markup = `</script></pre><img src=x onerror="window.hit=1"><script>window.hit=1</script>&amp;`

func staysText(t *testing.T, page *browser.Page) {
	t.Helper()
	if browser.Eval[bool](page, `Boolean(window.hit || document.querySelector("main :is(img, script), a:not([href^='#'])"))`) {
		t.Errorf("text has become markup or a link on %s", browser.Eval[string](page, "location.href"))
	}
}

func TestHostileNamesAndValuesStayText(t *testing.T) {
	namespace := cluster.Namespace(t)
	exp := builders.Experiment(namespace, "tune", 5, 1)
	exp.Spec.Algorithm.AlgorithmName, exp.Spec.Objective.ObjectiveMetricName, exp.Spec.Objective.AdditionalMetricNames = markup, "__proto__", []string{markup}
	for name, value := range map[string]string{markup: markup, "constructor~,": `=HYPERLINK("x")`} {
		exp.Spec.Parameters = append(exp.Spec.Parameters, katib.ParameterSpec{
			Name: name, ParameterType: katib.ParameterTypeCategorical, FeasibleSpace: katib.FeasibleSpace{List: []string{value}},
		})
	}
	storeExperiment(t, exp, 3, slope)
	page, address := open(t, namespace, "/trial/"+namespace+"/tune-1")
	page.Await(section("Values"), markup+"\n"+markup)
	staysText(t, page)
	for _, address := range []string{address + "#/experiment/" + namespace + "/tune", saved(t, namespace, "tune")} {
		page.Load(address)
		page.Await("main", "by "+markup, "__proto__")
		if row := exported(t, page)[1]; !slices.Contains(row, markup) || !slices.Contains(row, `'=HYPERLINK("x")`) {
			t.Errorf("the export changes a value, or keeps a formula: %q", row)
		}
		staysText(t, page)
	}
}

func TestHostileLogsAndLinksStayText(t *testing.T) {
	namespace := cluster.Namespace(t)
	node := testnode.Start(t, cluster.Config, namespace, testnode.Bowl)
	app := samples.Applications(namespace, 1)[0]
	app.Status.AppState, app.Status.Attempts[0].Cause = spark.ApplicationState{State: spark.RunningState, ErrorMessage: markup}, markup
	app.Status.HistoryURL, app.Status.ExecutorState[markup] = " JavaScript:window.hit=1", markup
	app.Status.DriverInfo.WebUIIngressAddress, app.Status.DriverInfo.WebUIServiceName = "data:text/html,"+markup, "ui; rm -rf $HOME"
	samples.Store(t, cluster, app)
	driver := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: app.Status.DriverInfo.PodName, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(app, inventory.Application)}},
		Spec:       corev1.PodSpec{NodeName: node.Name(), Containers: []corev1.Container{{Name: "driver", Image: markup}}},
		Status:     corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{{Name: "driver", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}},
	}
	log := node.LogOf(driver.Name)
	log.Printf("\x1b[31mred\x1b[0m %s \xff", markup)
	samples.Store(t, cluster, driver)
	must(t, cluster.Client.Create(t.Context(), &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "event"}, Reason: markup, Message: markup,
		InvolvedObject: corev1.ObjectReference{Namespace: namespace, Kind: "Pod", Name: driver.Name, UID: driver.UID},
	}))

	page, address := open(t, namespace, "/sparkapplication/"+namespace+"/"+app.Name)
	for _, title := range []string{"Cause", "Attempts", "Events"} {
		page.Await(section(title), markup)
	}
	page.Await("[role=log]", "red "+markup+" \uFFFD")
	page.Await(section("Commands"), `kubectl port-forward 'service/ui; rm -rf $HOME'`)
	staysText(t, page)
	review(t, page, "hostile")

	// The log follows its end, until the reader scrolls up.
	const pre = `document.querySelector("[role=log]")`
	for i := range 200 {
		log.Printf("line %d", i)
	}
	page.Await("[role=log]", "line 199")
	page.Until(pre + ".scrollTop > 1000")
	browser.Eval[int](page, pre+".scrollTop = 100")
	log.Printf("one more")
	page.Await("[role=log]", "one more")
	page.Until(pre + ".scrollTop === 100")
	log.Printf("%s", strings.Repeat("x", 3<<20))
	log.Printf("after a line of 3 MiB")
	page.Until(pre + `.textContent.endsWith("after a line of 3 MiB\n") && ` + pre + ".textContent.length <= 1e6")

	for _, path := range []string{"/", "/spark", "/architectures"} {
		page.Load(address + "#" + path)
		page.Await("main", app.Name)
		staysText(t, page)
	}
	page.Load(address + "#/spark?state=" + url.QueryEscape(markup) + "&ns=" + url.QueryEscape("../"+markup))
	page.Await("main", "../"+markup, "Not found")
	staysText(t, page)
}
