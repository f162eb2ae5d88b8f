//go:build browser

package ui

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/testing/browser"
	"github.com/usher/usher/internal/testing/samples"
	"github.com/usher/usher/internal/testing/testenv"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// cluster has no Usher, so what a test stores there stays as it is.
var cluster *testenv.Cluster

var screenshots = flag.String("screenshots", "", "a `folder` to save a picture of each page in, for review")

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{}) }

var must = testenv.Must

// open shows a path of a new dashboard for a namespace of cluster.
func open(t *testing.T, namespace, path string) (page *browser.Page, address string) {
	t.Helper()
	address, _ = browser.Dashboard(t, cluster.Kubeconfig, "--offline", "-n", namespace)
	page = browser.Open(t)
	page.Load(address + "#" + path)
	return page, address
}

func section(title string) string { return fmt.Sprintf("section[aria-label=%q]", title) }

// storeExperiment stores a running experiment and its ended trials.
func storeExperiment(t *testing.T, exp *katib.Experiment, count int, curve samples.Curve) []*katib.Trial {
	t.Helper()
	katib.SetExperimentDefaults(exp)
	exp.Status.Trials, exp.Status.TrialsRunning = int32(count), min(int32(count), 1)
	exp.Status.Conditions.Set(katib.ExperimentRunning, corev1.ConditionTrue, "", "", time.Now())
	samples.Store(t, cluster, exp)
	trials := samples.Trials(exp, count, curve)
	samples.Store(t, cluster, trials...)
	return trials
}

var leaked = regexp.MustCompile(`undefined|\bnull\b|\[object|Invalid Date|NaN[^ ]|Infinity`)

// review checks the page in light and dark, wide and narrow: it fits the window, and shows no value that the code has lost.
func review(t *testing.T, page *browser.Page, name string) {
	t.Helper()
	if found := leaked.FindString(page.Text("body")); found != "" {
		t.Errorf("%s shows %q", name, found)
	}
	for _, width := range []int64{390, 1360} {
		page.Resize(width, 900)
		if over := browser.Eval[int](page, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
			t.Errorf("%s is %d pixels too wide for a window of %d", name, over, width)
		}
		// A plot is drawn only while it is in sight.
		page.Resize(width, min(browser.Eval[int64](page, "Math.ceil(document.querySelector('main').getBoundingClientRect().bottom + scrollY)"), 6000))
		browser.Eval[bool](page, "(scrollTo(0, 0), true)")
		for _, scheme := range []string{"dark", "light"} {
			page.UseScheme(scheme)
			if page.Frames(); *screenshots != "" {
				file := fmt.Sprintf("%s-%d-%s.png", strings.ReplaceAll(name, " ", "-"), width, scheme)
				must(t, os.WriteFile(filepath.Join(*screenshots, file), browser.Run(page, chromedp.CaptureScreenshot()), 0o644))
			}
		}
	}
	page.Resize(1360, 900)
}
