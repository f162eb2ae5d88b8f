// Package browser drives a real Chromium on the real `usher ui`, for tests and benchmarks.
package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
)

// Dashboard starts `usher ui` and returns its address, and a function that ends it before the test does.
func Dashboard(tb testing.TB, kubeconfig string, flags ...string) (address string, stop func()) {
	tb.Helper()
	program, err := testenv.UsherProgram()
	testenv.Must(tb, err)
	command := exec.Command(program, append([]string{"ui", "--no-browser"}, flags...)...)
	var stderr strings.Builder
	command.Env, command.Stderr = append(os.Environ(), "KUBECONFIG="+kubeconfig), &stderr
	stdout := builders.Must(command.StdoutPipe())
	testenv.Must(tb, command.Start())
	stop = sync.OnceFunc(func() {
		if err := errors.Join(command.Process.Signal(os.Interrupt), command.Wait()); err != nil || strings.Count(stderr.String(), "\n") > 1 {
			tb.Errorf("usher ui: %v\n%s", err, &stderr)
		}
	})
	tb.Cleanup(stop)
	address, err = bufio.NewReader(stdout).ReadString('\n')
	testenv.Must(tb, err)
	return strings.TrimSpace(address), stop
}

// Page is the one tab of a browser of its own. Any error or warning in its console fails the test.
type Page struct {
	tb  testing.TB
	ctx context.Context

	mu       sync.Mutex
	expected []string
}

// Open starts the browser that USHER_CHROMIUM names, or else one on the PATH, with a window of 1360 by 900.
func Open(tb testing.TB) *Page {
	tb.Helper()
	// chromedp itself turns the sandbox off for root, and for no one else.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if path := os.Getenv("USHER_CHROMIUM"); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var listening sync.WaitGroup
	tb.Cleanup(func() {
		closeTab()
		stopBrowser()
		listening.Wait()
	})
	if err := chromedp.Do(ctx); err != nil {
		tb.Fatalf("starting Chromium, which must be on the PATH or in USHER_CHROMIUM: %v", err)
	}
	p, messages := &Page{tb: tb, ctx: ctx}, chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if !p.expects(message.Text) && (message.IsException() || message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleWarning) {
				tb.Errorf("the console says: %s (%s:%d)", message, message.URL, message.Line+1)
			}
		}
	})
	p.Resize(1360, 900)
	return p
}

// Expect allows the console messages that hold a phrase.
func (p *Page) Expect(phrase string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.expected = append(p.expected, phrase)
}

func (p *Page) expects(message string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.expected, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// Run runs an action, and ends the test if it fails or hangs.
func Run[T any](p *Page, action chromedp.Action[T]) T {
	p.tb.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, testenv.Timeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	testenv.Must(p.tb, err)
	return result
}

// Do runs actions that have no result.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.tb.Helper()
	Run(p, chromedp.Steps(actions...))
}

// Eval returns the value of a script, or of its promise. Each %s in it takes an argument, as JSON.
func Eval[T any](p *Page, script string, args ...any) T {
	p.tb.Helper()
	return Run(p, chromedp.Evaluate[T](fill(script, args), chromedp.EvalAwaitPromise))
}

func fill(script string, args []any) string {
	for _, arg := range args {
		script = strings.Replace(script, "%s", string(builders.Must(json.Marshal(arg))), 1)
	}
	return script
}

// Load opens an address afresh.
func (p *Page) Load(address string) {
	p.tb.Helper()
	p.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}

// Resize sets the size of the window.
func (p *Page) Resize(width, height int64) { p.Do(chromedp.EmulateViewport(width, height)) }

// UseScheme sets the system's preference to light or dark.
func (p *Page) UseScheme(scheme string) {
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	testenv.Must(p.tb, err)
}

// Until waits for a script to be true.
func (p *Page) Until(script string, args ...any) {
	p.tb.Helper()
	script = fill(script, args)
	testenv.Eventually(p.tb, func() error {
		if !Eval[bool](p, "Boolean("+script+")") {
			return fmt.Errorf("%s is false on this page:\n%.3000s", script, p.Text("body"))
		}
		return nil
	})
}

// Text returns what the elements of a selector show, each on a line.
func (p *Page) Text(selector string) string {
	p.tb.Helper()
	return Eval[string](p, `[...document.querySelectorAll(%s)].map((e) => e.innerText).join("\n")`, selector)
}

// Await waits until the elements of a selector show every phrase.
func (p *Page) Await(selector string, phrases ...string) {
	p.tb.Helper()
	testenv.Eventually(p.tb, func() error {
		text := p.Text(selector)
		if i := slices.IndexFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) }); i >= 0 {
			return fmt.Errorf("%s does not show %q, but %.1000q, on this page:\n%.3000s", selector, phrases[i], text, p.Text("body"))
		}
		return nil
	})
}

// Box is a place in the window.
type Box struct{ X, Y, Width, Height float64 }

// find is a script for the first element of a selector that shows a text, scrolled to the middle of the window.
const find = `((e) => (e?.scrollIntoView({block: "center", inline: "nearest"}), e))([...document.querySelectorAll(%s)].find((e) => e.innerText.includes(%s)))`

// Reveal waits for the first element of a selector that shows a text, and returns its place.
func (p *Page) Reveal(selector, text string) Box {
	p.tb.Helper()
	p.Until(find, selector, text)
	return Eval[Box](p, `((b) => ({X: b.x, Y: b.y, Width: b.width, Height: b.height}))(`+find+`.getBoundingClientRect())`, selector, text)
}

// Click clicks such an element, once a mouse could reach it. It does so in one step, as a live page may move between two.
func (p *Page) Click(selector, text string) {
	p.tb.Helper()
	p.Until(`((e) => {
		const b = e?.getClientRects()[0];
		return b && e.contains(document.elementFromPoint(b.x + b.width / 2, b.y + b.height / 2)) && (e.focus(), e.click(), true);
	})(`+find+`)`, selector, text)
}

// Frames waits until what has been drawn so far is on the screen.
func (p *Page) Frames() {
	Eval[bool](p, `(async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); return true })()`)
}
