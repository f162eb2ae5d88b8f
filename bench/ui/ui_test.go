// Package ui_test measures the dashboard in a real Chromium, beside kubectl.
package ui_test

import (
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/testing/browser"
	"github.com/usher/usher/internal/testing/samples"
	"github.com/usher/usher/internal/testing/testenv"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const runs = 5

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }

// untilShown resolves, with the time since the page was asked for, once a condition holds and the next frame has been drawn.
const untilShown = `(async (holds) => {
	while (!holds()) await new Promise(requestAnimationFrame);
	for (let i = 0; i < 2; i++) await new Promise(requestAnimationFrame);
	return performance.now();
})`

// measureOpening reports the medians for a dashboard that has just started, for a second look, and for kubectl. It leaves the page open.
func measureOpening(b *testing.B, cluster *testenv.Cluster, namespace, resource, path, usable string) *browser.Page {
	page, times, stop := browser.Open(b), map[string][]float64{}, func() {}
	for range runs {
		page.Load("about:blank")
		stop()
		for unit, format := range map[string]string{"kubectl-ms": "", "kubectl-json-ms": "json"} {
			start := time.Now()
			testenv.Must(b, exec.CommandContext(b.Context(), cluster.Kubectl, "--kubeconfig", cluster.Kubeconfig, "get", resource, "-n", namespace, "--output="+format).Run())
			times[unit] = append(times[unit], milliseconds(time.Since(start)))
		}
		var address string
		address, stop = browser.Dashboard(b, cluster.Kubeconfig, "--offline", "-n", namespace)
		for _, unit := range []string{"first-ms", "again-ms"} {
			page.Load(address + "#" + path)
			times[unit] = append(times[unit], browser.Eval[float64](page, untilShown+"(() => "+usable+")"))
		}
	}
	for unit, all := range times {
		b.ReportMetric(median(all), unit)
	}
	return page
}

// measureInput reports the time from each input event to the end of the frame that shows its result.
func measureInput(b *testing.B, page *browser.Page, name, event string, inputs []chromedp.Action[chromedp.Void]) {
	browser.Eval[bool](page, `(addEventListener(%s, (event) => {
		window.answer = new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - event.timeStamp))));
	}), true)`, event)
	var times []float64
	for _, input := range inputs {
		page.Do(input)
		times = append(times, browser.Eval[float64](page, "answer"))
		page.Frames()
	}
	b.ReportMetric(median(times), name+"-ms")
	b.ReportMetric(slices.Max(times), name+"-worst-ms")
}

// BenchmarkExperiment has 2,000 trials of six parameters, each with two curves of 50 points.
func BenchmarkExperiment(b *testing.B) {
	cluster := testenv.New(b, testenv.Options{})
	exp := samples.Tuning(cluster.Namespace(b), "tune", 2000)
	katib.SetExperimentDefaults(exp)
	exp.Status.Conditions.Set(katib.ExperimentSucceeded, corev1.ConditionTrue, "", "", time.Now())
	samples.Store(b, cluster, exp)
	samples.Store(b, cluster, samples.Trials(exp, 2000, samples.Learning(50))...)
	page := measureOpening(b, cluster, exp.Namespace, "trials", "/experiment/"+exp.Namespace+"/tune",
		`document.querySelector(".pager")?.textContent.includes("of 2,000") && document.querySelector(".plot canvas").height > 150`)

	// The window holds the curves, the parallel coordinates and the small plots at once, so a brush draws them all.
	page.Await("main", "by a model of")
	page.Resize(1360, 1400)
	box := page.Reveal(".track", "")
	x, bottom := box.X+box.Width/2, box.Y+box.Height-1
	page.Do(chromedp.MouseEvent(chromedp.MousePressed, x, bottom, chromedp.ButtonLeft))
	var moves []chromedp.Action[chromedp.Void]
	for i := range 20 {
		moves = append(moves, chromedp.MouseEvent(chromedp.MouseMoved, x, bottom-(box.Height-2)*float64(i+1)/20, chromedp.ButtonLeft))
	}
	measureInput(b, page, "brush", "pointermove", moves)
	page.Until(`/^1,9\d\d of 2,000/.test(document.querySelector("[role=status]").innerText)`)
}

// BenchmarkApplications has 5,000 that have ended.
func BenchmarkApplications(b *testing.B) {
	cluster := testenv.New(b, testenv.Options{})
	namespace := cluster.Namespace(b)
	samples.Store(b, cluster, samples.Applications(namespace, 5000)...)
	page := measureOpening(b, cluster, namespace, "sparkapplications", "/spark", `document.querySelector(".pager")?.textContent.includes("of 5,000")`)

	page.Click("th button", "Name")
	page.Do(chromedp.Focus("[type=search]"))
	var keys []chromedp.Action[chromedp.Void]
	for _, key := range "job-7-run-1" {
		keys = append(keys, chromedp.KeyEvent(string(key)))
	}
	measureInput(b, page, "filter", "input", keys)
	page.Until(`document.querySelectorAll("tbody tr").length === 11`)
}
