//go:build browser

package ui

import (
	"encoding/csv"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/usher/usher/internal/testing/browser"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/samples"
	"github.com/usher/usher/internal/testing/testenv"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var trialRows = section("Trials") + " tbody tr"

func track(axis string) string { return fmt.Sprintf(".track[aria-label=%q]", "Filter by "+axis) }

// namesWhere returns the sorted names of the trials whose x passes a test.
func namesWhere(trials []*katib.Trial, test func(x float64) bool) (names []string) {
	for _, trial := range trials {
		if test(builders.Must(strconv.ParseFloat(trial.Spec.ParameterAssignments[0].Value, 64))) {
			names = append(names, trial.Name)
		}
	}
	slices.Sort(names)
	return names
}

func awaitRows(page *browser.Page, names []string) {
	page.Until(`[...document.querySelectorAll(%s)].map((row) => row.cells[0].innerText).sort().join() === %s`, trialRows, strings.Join(names, ","))
}

// ink counts the painted pixels of one layer of a plot: 0 has all trials, and 1 those that pass the filters.
func ink(page *browser.Page, plot string, layer int) int {
	page.Reveal(section(plot), "")
	page.Frames()
	return browser.Eval[int](page, `((c) => {
		const copy = new OffscreenCanvas(c.width || 1, c.height || 1).getContext("2d");
		if (c.width) copy.drawImage(c, 0, 0);
		return copy.getImageData(0, 0, c.width || 1, c.height || 1).data.filter((v, i) => i % 4 === 3 && v).length;
	})(document.querySelectorAll(%s)[%s])`, section(plot)+" canvas", layer)
}

// slope ends at x, so the trials rank by it.
func slope(_ int, value func(string) string) []float64 {
	x := builders.Must(strconv.ParseFloat(value("x"), 64))
	return []float64{x + 1, x + 0.5, x}
}

func brushLowerHalfOfX(page *browser.Page) {
	box := page.Reveal(track("x"), "")
	page.Do(chromedp.DragAndDropXY(box.X+box.Width/2, box.Y+box.Height/2, box.X+box.Width/2, box.Y+box.Height+20, 4))
}

func TestBrushesFilterTheTableAndTheCurves(t *testing.T) {
	namespace := cluster.Namespace(t)
	trials := storeExperiment(t, builders.Experiment(namespace, "tune", 50, 2), 30, slope)
	page, _ := open(t, namespace, "/experiment/"+namespace+"/tune")
	page.Click(".pager button", "Next")
	page.Await(".pager", "26 to 30 of 30")
	page.Until(`document.querySelectorAll(%s).length === 5`, trialRows)
	page.Await(section("Importance"), "x\n100%")

	brushLowerHalfOfX(page)
	lower := namesWhere(trials, func(x float64) bool { return x <= 0.5 })
	awaitRows(page, lower)
	page.Await("[role=status]", fmt.Sprintf("%d of 30 trials", len(lower)))
	if all, matching := ink(page, "Learning curves", 0), ink(page, "Learning curves", 1); matching == 0 || matching > all*4/5 {
		t.Errorf("the curves of half the trials take %d pixels, and those of all %d", matching, all)
	}
	review(t, page, "brushed")

	page.Load(browser.Run(page, chromedp.Location()))
	awaitRows(page, lower)
	axis := page.Reveal(track("x"), "")
	page.Do(chromedp.MouseClickXY(axis.X+axis.Width/2, axis.Y+axis.Height/4))
	page.Await(".pager", "1 to 25 of 30")

	// The first key makes a brush of the lowest quarter, and each further one moves or stretches it by a twentieth.
	page.Do(chromedp.Focus(track("x")), chromedp.KeyEvent(kb.ArrowUp+kb.ArrowUp+kb.ArrowUp), chromedp.KeyEvent(kb.ArrowUp, chromedp.KeyModifiers(kb.ModifierShift)))
	awaitRows(page, namesWhere(trials, func(x float64) bool { return x >= 0.1 && x <= 0.4 }))
	page.Do(chromedp.KeyEvent(kb.Escape))
	page.Until(`!location.hash.includes("brush")`)

	// The line that ends lowest is the best trial's.
	box := page.Reveal(section("Learning curves")+" .layers", "")
	page.Do(chromedp.MouseEvent("mouseMoved", box.X+box.Width-1, box.Y+box.Height+2))
	page.Await(".tip", "rank 1\n")
	page.Do(chromedp.MouseClickXY(box.X+box.Width-1, box.Y+box.Height+2))
	page.Await(section("Side by side"), "Rank\t1\n")
}

func TestALiveUpdateKeepsWhatTheReaderChose(t *testing.T) {
	namespace := cluster.Namespace(t)
	exp := builders.Experiment(namespace, "tune", 50, 2)
	storeExperiment(t, exp, 30, slope)
	page, _ := open(t, namespace, "/experiment/"+namespace+"/tune")
	page.Click("th button", "Number")
	page.Click("th button", "Number")
	page.Click("summary", "Columns")
	page.Click(".menu label", "Duration")
	page.Do(chromedp.KeyEvent(kb.Escape), chromedp.SendKeys("[type=search]", "tune-3"))
	awaitRows(page, []string{"tune-3"})
	page.Do(chromedp.Focus(`[aria-label="Compare tune-3"]`), chromedp.KeyEvent(" "))
	page.Await(section("Side by side"), "tune-3")
	scroll := browser.Eval[float64](page, "scrollY")

	trials := samples.Trials(exp, 32, slope)
	samples.Store(t, cluster, trials[30:]...)
	page.Await(trialRows+" .name", "tune-31\ntune-30\ntune-3")
	page.Await(section("Progress"), "32 of 50 trials ended")
	if now := browser.Eval[float64](page, "scrollY"); now != scroll || scroll == 0 {
		t.Errorf("the page has moved from %v to %v", scroll, now)
	}
	page.Until(`document.activeElement.ariaLabel === "Compare tune-3" && document.activeElement.checked`)
	page.Click(`[aria-label="Compare tune-31"]`, "")
	review(t, page, "compared")

	records := exported(t, page)
	want := []string{"tune-31", records[1][1], "32", "Succeeded", trials[31].Status.Observation.Metrics[0].Min, trials[31].Spec.ParameterAssignments[0].Value}
	if got := strings.Join(records[0], ","); got != "Trial,Rank,Number,State,loss (min),x,y" || len(records) != 4 || !slices.Equal(records[1][:6], want) {
		t.Errorf("got %q, want a first row of %q", records, want)
	}
}

// exported presses the button, and returns the file that the browser is given to save.
func exported(t *testing.T, page *browser.Page) [][]string {
	browser.Eval[bool](page, `(URL.createObjectURL = (blob) => { window.saved = blob; return "#" }, HTMLAnchorElement.prototype.click = () => {}, true)`)
	page.Click("button", "Export CSV")
	records, err := csv.NewReader(strings.NewReader(browser.Eval[string](page, "saved.text()"))).ReadAll()
	must(t, err)
	return records
}

// saved writes the page of `usher trials --html`, and returns its address.
func saved(t *testing.T, namespace string, args ...string) string {
	file := filepath.Join(t.TempDir(), "trials.html")
	args = append([]string{"trials", "--kubeconfig", cluster.Kubeconfig, "-n", namespace, "--html=" + file}, args...)
	must(t, exec.CommandContext(t.Context(), builders.Must(testenv.UsherProgram()), args...).Run())
	return "file://" + file
}

func TestTheSavedPageHasTheSamePlots(t *testing.T) {
	namespace := cluster.Namespace(t)
	trials := storeExperiment(t, builders.Experiment(namespace, "tune", 50, 2), 30, slope)
	page, _ := open(t, namespace, "/experiment/"+namespace+"/tune")
	live := ink(page, "Best so far", 0)
	page.Load(saved(t, namespace, "tune"))
	page.Await(section("Importance"), "x\n100%")
	if got := ink(page, "Best so far", 0); got != live || got == 0 {
		t.Errorf("the plot takes %d pixels in the file, and %d in the dashboard", got, live)
	}
	brushLowerHalfOfX(page)
	awaitRows(page, namesWhere(trials, func(x float64) bool { return x <= 0.5 }))
	page.Until(`performance.getEntriesByType("resource").length === 0`)
	review(t, page, "saved")

	page.Load(saved(t, namespace, "tune", "--sort=-number", "--top=2"))
	page.Await(trialRows+" .name", "tune-29\ntune-28")
	page.Await("[role=status]", "2 of 30")
	page.Click("button", "Clear filters")
	page.Await(".pager", "1 to 25 of 30")
}

func TestAwkwardExperiments(t *testing.T) {
	namespace := cluster.Namespace(t)
	page, address := open(t, namespace, "/")
	long := strings.Repeat("a-rather-long-name-", 3)
	wide := builders.Experiment(namespace, long+"wide", 120, 2)
	wide.Spec.Objective.ObjectiveMetricName = "validation/" + long + "loss"
	for i := range 27 {
		wide.Spec.Parameters = append(wide.Spec.Parameters, katib.ParameterSpec{
			Name: fmt.Sprint("model.encoder.attention.layer_", i), ParameterType: katib.ParameterTypeDouble, FeasibleSpace: katib.FeasibleSpace{Min: "0.999", Max: "0.9999"},
		})
	}
	wide.Spec.Parameters = slices.Insert(wide.Spec.Parameters, 1, katib.ParameterSpec{
		Name: "checkpoint", ParameterType: katib.ParameterTypeCategorical, FeasibleSpace: katib.FeasibleSpace{List: []string{"s3://" + long + "/a", "s3://" + long + "/b", ""}},
	})
	for name, c := range map[string]struct {
		exp    *katib.Experiment
		trials int
		curve  samples.Curve
		want   []string
	}{
		"wide":      {wide, 100, slope, []string{"100 of 120", "by a model of 100 trials"}},
		"one trial": {builders.Experiment(namespace, "one", 1, 1), 1, func(int, func(string) string) []float64 { return []float64{0.5} }, []string{"1 of 1 trial ended", "too few trials"}},
		"no trial":  {builders.Experiment(namespace, "none", 5, 1), 0, nil, []string{"nothing to plot"}},
		"no result": {builders.Experiment(namespace, "lost", 5, 1), 5, func(int, func(string) string) []float64 { return nil }, []string{"No trial has a result yet", "No report of loss"}},
		"outlier": {builders.Experiment(namespace, "outlier", 30, 1), 30, func(i int, value func(string) string) []float64 {
			return map[bool][]float64{false: slope(i, value), true: {1e300, 1e12, 4e9}}[i == 7]
		}, []string{"A triangle is far off the scale (1 trial)", "far off\n"}},
		"NaN": {builders.Experiment(namespace, "nan", 12, 1), 12, func(i int, value func(string) string) []float64 {
			return [][]float64{slope(i, value), {-0.2, 1.5, math.NaN()}, {math.NaN()}, {1, math.Inf(1), 0.7}}[i%4]
		}, []string{"went on to NaN or infinity", "Diverged", "A cross has no result"}},
	} {
		storeExperiment(t, c.exp, c.trials, c.curve)
		page.Load(address + "#/experiment/" + namespace + "/" + c.exp.Name)
		page.Await("main", c.want...)
		review(t, page, "awkward "+name)
	}
	page.Load(address + "#/trial/" + namespace + "/" + wide.Name + "-3")
	page.Await(section("Values"), "model.encoder.attention.layer_26")
	review(t, page, "awkward trial")
}

func TestAnyNumbersFitAScale(t *testing.T) {
	page, _ := open(t, cluster.Namespace(t), "/")
	problem := browser.Eval[string](page, `import("./scale.js").then(({scale, resultScale}) => {
		const sizes = [0, 5e-324, 1e-300, 1e-9, 0.001, 0.999, 0.9999, 1, 2, 7, 30, 1e9, 1e300, Number.MAX_VALUE];
		const numbers = [...sizes, ...sizes.map((size) => -size)];
		for (const low of numbers) for (const high of numbers.filter((n) => n >= low)) for (const log of [true, false]) for (const whole of [true, false]) {
			for (const s of [scale(low, high, {log, whole}), resultScale([high, low])]) {
				const positions = [s.position(low), s.position(high), ...s.ticks.map((tick) => tick.at)];
				const labels = new Set(s.ticks.map((tick) => tick.label));
				if (!positions.every((at) => at >= 0 && at <= 1) || labels.size !== s.ticks.length || labels.size < 1 || labels.size > 8) {
					return JSON.stringify({low, high, log, whole, positions, ticks: s.ticks});
				}
			}
		}
		return "";
	})`)
	if problem != "" {
		t.Error(problem)
	}
}
