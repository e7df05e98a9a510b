package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/installed"
)

// chromium is started by the first test that needs it.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

var program harness.Program

func TestMain(m *testing.M) {
	defer program.Remove()
	if m.Run(); chromium.stop != nil {
		chromium.stop()
	}
}

type tab struct {
	*testing.T
	ctx  context.Context
	base string
}

// openTab fails its test if a page throws, breaks its content policy or lacks a file.
func openTab(t *testing.T, address string) *tab {
	path := installed.Program(t, "chromium")
	chromium.once.Do(func() {
		allocator, release := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true),
			chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
		ctx, closeBrowser := chromedp.NewContext(allocator)
		chromium.ctx, chromium.err, chromium.stop = ctx, chromedp.Do(ctx), func() { closeBrowser(); release() }
	})
	harness.Check(t, chromium.err)
	ctx, closeTab := chromedp.NewContext(chromium.ctx)
	harness.Check(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 1200)))
	var watching sync.WaitGroup
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for m, err := range messages {
			// Some requests to the API are meant to be refused.
			if err == nil && (m.Source != "network" || !strings.Contains(m.URL, "/api/")) && (m.Type == "error" || m.IsException()) {
				t.Errorf("the page complained: %s", m)
			}
		}
	})
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	t.Cleanup(func() { cancel(); closeTab(); watching.Wait() })
	return &tab{T: t, ctx: ctx, base: "http://" + address + "/"}
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	harness.Check(p.T, chromedp.Do(p.ctx, steps...))
}

// visit returns once the page that was shown has gone.
func (p *tab) visit(fragment string) {
	p.Helper()
	p.eval("document.querySelector('main')?.replaceChildren(), location.href = " + quote(p.base+fragment))
}

func (p *tab) eval(expression string) string {
	p.Helper()
	text, err := p.try(expression)
	harness.Check(p.T, err)
	return text
}

func (p *tab) try(expression string) (string, error) {
	return chromedp.Run(p.ctx, chromedp.Evaluate[string]("Promise.resolve(("+expression+")).then(String)", chromedp.EvalAwaitPromise))
}

// await repeats an expression, through any reload, until it gives the text wanted.
func (p *tab) await(expression, wanted string) {
	p.Helper()
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		got, err := p.try(expression)
		if err == nil && got == wanted {
			return
		} else if time.Since(began) > time.Minute {
			page, _ := p.try("document.body.innerText")
			p.Fatalf("%s\n got %q (%v)\nwant %q\non the page:\n%.3000s", expression, got, err, wanted, page)
		}
	}
}

// shows waits for the text of what a selector matches, with | between elements.
func (p *tab) shows(selector, wanted string) {
	p.Helper()
	p.await(texts(selector), wanted)
}

func (p *tab) has(selector string) {
	p.Helper()
	p.await(first(selector)+" !== null", "true")
}

func (p *tab) click(selector string) {
	p.Helper()
	p.has(selector)
	x, y := p.pointIn(selector, 0.5)
	p.do(chromedp.MouseClickXY(x, y))
}

// pointIn returns a point some fraction of the way across an element.
func (p *tab) pointIn(selector string, fraction float64) (x, y float64) {
	p.Helper()
	_, err := fmt.Sscan(p.eval(fmt.Sprintf("(e => (e.scrollIntoView({block: 'nearest'}), e = e.getBoundingClientRect(), `${e.x + e.width * %v} ${e.y + e.height / 2}`))(%s)", fraction, first(selector))), &x, &y)
	harness.Check(p.T, err)
	return x, y
}

func (p *tab) press(keys string, modifiers ...chromedp.Modifier) {
	p.Helper()
	p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

func texts(selector string) string {
	return "[...document.querySelectorAll(" + quote(selector) + ")].map(e => e.textContent).join('|')"
}

func first(selector string) string { return "document.querySelector(" + quote(selector) + ")" }

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
