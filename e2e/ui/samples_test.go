//go:build browser

package ui

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/testing/browser"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/samples"
	"github.com/usher/usher/internal/testing/testenv"
)

// TestTheSamples walks through what `make ui` shows, while the real server runs it.
func TestTheSamples(t *testing.T) {
	cluster := testenv.New(t, testenv.Options{})
	registry, flags := samples.Registry()
	t.Cleanup(registry.Close)
	samples.Prepare(t, cluster)
	cluster.UsherIn(t, nil, slices.Concat(flags, testenv.AllComponents, []string{
		"--spark-history-url-format=https://history.example.com/history/{{$appId}}", "--spark-ingress-url-format={{$appName}}.spark.example.com",
	})...)
	samples.Create(t, cluster)
	address, _ := browser.Dashboard(t, cluster.Kubeconfig, append(flags, "--all-namespaces")...)
	visit := func(t *testing.T, path string) *browser.Page {
		page := browser.Open(t)
		page.Load(address + "#" + path)
		return page
	}

	t.Run("overview", func(t *testing.T) {
		page := visit(t, "/")
		page.Await(section("Needs attention"),
			"of Deployment telemetry in shop", "and 1 more like it", "the image registry.example/vendor/agent:3 is built for amd64", "otherwise use: 2 arm64",
			"wide-join", "Insufficient cpu", "KeyError: 'customer_id'", "bert-finetune", "No module named 'transformers'")
		if order := page.Text(".concerns > li > .badge"); !strings.HasPrefix(order, "Stuck") || !strings.HasSuffix(order, "Failed") {
			t.Errorf("what can still be rescued does not come first: %q", order)
		}
		page.Await(section("Running and waiting"), "clickstream", "resnet", "notebooks", "compaction")
		review(t, page, "overview")
		page.Click(".concerns a", "telemetry")
		page.Await(section("Cause"), "Usher added a node affinity for amd64")
		review(t, page, "pod")
	})

	t.Run("Spark", func(t *testing.T) {
		page := visit(t, "/spark")
		page.Await("tbody", "compaction", "Schedule", "notebooks", "Connect server", "3 of 3", "Completed")
		review(t, page, "spark")
		page.Click(".chips button", "Failed")
		page.Until(`document.querySelectorAll("tbody tr").length === 1 && location.hash.includes("state=FAILED")`)
		page.Click("tbody a", "orders-export")
		page.Await(section("Cause"), "KeyError: 'customer_id'", "usher spark logs orders-export -n data")
		page.Await(section("Driver's log"), "Running Spark version", "Traceback")
		page.Await(section("Events"), "SparkApplicationFailed")
		page.Until(`document.querySelector(".title .tools a")?.href.startsWith("https://history.example.com/history/spark-")`)
		page.Click("summary", "Manifest")
		page.Await(".manifest pre", "kind: SparkApplication", "state: FAILED")
		review(t, page, "application failed")
		page.Do(chromedp.Evaluate[chromedp.Void]("history.back()"))
		page.Await(`.chips [aria-pressed="true"]`, "Failed")

		page.Load(address + "#/sparkapplication/data/churn-features")
		page.Await(".attempts .badge", "OOMKilled\nOOMKilled\nCompleted")
		review(t, page, "application retried")

		page.Load(address + "#/sparkapplication/data/clickstream")
		page.Await(section("Executors"), "exec-3", "Running", "node-data")
		page.Await(section("Figures"), "Requested cores\n13")
		page.Await(section("Commands"), "kubectl port-forward service/clickstream-ui-svc 4040:4040 -n data")
		page.Until(`document.querySelector(".title .tools a")?.host === "clickstream.spark.example.com"`)
		page.Await(".log[role=log]", "ResultStage 0 ")
		lines := strings.Count(page.Text(".log[role=log]"), "ResultStage")
		page.Until(`document.querySelector(".log[role=log]").innerText.split("ResultStage").length > %s`, lines+2)
		review(t, page, "application running")

		page.Load(address + "#/sparkconnect/data/notebooks")
		page.Await("main", "It takes queries", "Going to request 3 executors", "exec-1")
		review(t, page, "server")
		page.Load(address + "#/scheduledsparkapplication/data/compaction")
		page.Await("main", "@every 1m", "usher spark run compaction")
		review(t, page, "schedule")
	})

	t.Run("architectures", func(t *testing.T) {
		page := visit(t, "/architectures?ns=shop")
		page.Await(section("Ready for arm64"), "40% of 15 requested CPU")
		page.Await(section("Blocking images")+" tbody", "registry.example/shop/ledger:7\t\n8\tamd64, s390x\t1\t8\t1\nregistry.example/vendor/agent:3\t\n1\tamd64\t")
		review(t, page, "architectures")
	})

	t.Run("a user with one namespace's rights", func(t *testing.T) {
		meta := metav1.ObjectMeta{Namespace: samples.Shop, Name: "viewer"}
		must(t, cluster.Client.Create(t.Context(), &rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"", "apps", "sparkoperator.k8s.io"}, Resources: []string{"pods", "replicasets", "deployments", "sparkapplications"}, Verbs: []string{"get", "list", "watch"}},
		}}))
		must(t, cluster.Client.Create(t.Context(), &rbacv1.RoleBinding{
			ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: meta.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "shopper"}},
		}))
		kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
		must(t, os.WriteFile(kubeconfig, builders.Must(builders.Must(cluster.User("shopper")).KubeConfig()), 0o600))
		address, _ := browser.Dashboard(t, kubeconfig, append(flags, "-n", samples.Shop)...)
		page := browser.Open(t)
		page.Load(address)
		page.Await(section("Needs attention"), "vendor/agent:3 is built for amd64", "Nodes were not checked, because you may not list them")
		page.Await(section("Experiments"), "You may not list them")
		review(t, page, "tenant")
		page.Click("nav a", "Architectures")
		page.Await(section("Ready for arm64"), "40%", "statefulsets.apps are left out")
		pod := strings.Fields(string(builders.Must(exec.CommandContext(t.Context(), cluster.Kubectl, "--kubeconfig", kubeconfig, "-n", samples.Shop, "get", "pods", "-o", "name").Output())))[0]
		page.Load(address + "#/" + strings.Replace(pod, "/", "/shop/", 1))
		page.Await("main", `cannot get resource "pods/log"`, "Events were not checked")

		page.Load(address + "#/spark")
		page.Await("main", "There is nothing of Spark here", "SparkConnects were not checked")
		page.Do(chromedp.Evaluate[chromedp.Void](`document.querySelector(".picker input").select()`), chromedp.SendKeys(".picker input", samples.Data+"\r"))
		page.Await(".notice", "You may not see this", `in the namespace "data"`)
		review(t, page, "forbidden")
		page.Load(address + "#/?ns=*")
		page.Await(".notice", "You may not see this", "at the cluster scope")
	})

	t.Run("experiments", func(t *testing.T) {
		page := visit(t, "/experiments")
		page.Await("tbody", "baseline", "6 of 6", "Succeeded", "Failed")
		review(t, page, "experiments")
		page.Click("tbody a", "bert-finetune")
		page.Await(section("Cause"), "No module named 'transformers'", "Leads to Trial bert-finetune-")
		review(t, page, "experiment failed")
		page.Click(".cause .note a", "bert-finetune-")
		page.Await(section("Log"), "These lines were kept", "ModuleNotFoundError")
		review(t, page, "trial failed")

		page.Load(address + "#/experiment/research/resnet")
		page.Await(section("Importance"), "by a model of")
		page.Await(".chips", "Running", "Early stopped")
		review(t, page, "experiment")
		page.Click(section("Best trial")+" a", "resnet-")
		page.Await(section("Values"), "optimizer", "loss (min)")
		page.Await(section("Log"), "epoch 12: loss=")
		page.Await(section("Events"), "Trial")
		review(t, page, "trial")
	})
}
