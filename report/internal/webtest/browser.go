// Package webtest holds what the tests of pages share: a real Chromium and
// sample results.
package webtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/diffgate/diffgate/internal/test/testkit"
)

// A Browser is one tab. Any error in its console fails the test.
type Browser struct {
	t   testing.TB
	ctx context.Context

	mu     sync.Mutex
	errors []string
}

// NewBrowser starts Chromium for the length of a test. It reaches only 127.0.0.1.
func NewBrowser(t testing.TB) *Browser {
	t.Helper()
	// chromedp adds --no-sandbox itself, and only for root.
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Need(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stopTab := chromedp.NewContext(allocator)
	b := &Browser{t: t, ctx: ctx}
	t.Cleanup(func() {
		stopTab()
		stopAllocator()
		if errors := b.TakeErrors(); errors != "" {
			t.Errorf("the browser's console has errors:\n%s", errors)
		}
	})
	b.check(chromedp.Listen(ctx, b.onEvent))
	b.Resize(Desktop)
	return b
}

func (b *Browser) onEvent(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *cdpruntime.EventExceptionThrown:
		b.errors = append(b.errors, fmt.Sprint(e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *cdpruntime.EventConsoleAPICalled:
		b.errors = append(b.errors, fmt.Sprint("a call of console.", e.Type))
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" || e.Entry.Level == "warning" {
			b.errors = append(b.errors, e.Entry.Text)
		}
	}
}

// TakeErrors returns and forgets the console's errors.
func (b *Browser) TakeErrors() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	errors := strings.Join(b.errors, "\n")
	b.errors = nil
	return errors
}

func (b *Browser) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func run[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*time.Minute)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	b.check(err)
	return value
}

// Eval returns the value of a JavaScript expression, which may be a promise.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Open loads a page afresh.
func (b *Browser) Open(address string) {
	b.t.Helper()
	run(b, chromedp.Steps(chromedp.Navigate("about:blank"), chromedp.Navigate(address)))
}

// Reload loads the page again, at the address that it has now.
func (b *Browser) Reload() {
	b.t.Helper()
	b.Open(Eval[string](b, "location.href"))
}

// Click clicks the first element that a selector finds.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	run(b, chromedp.Click(chromedp.CSS(selector)))
}

// Follow clicks an element and waits for the page that this loads.
func (b *Browser) Follow(selector string) {
	b.t.Helper()
	run(b, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector)))
		return err
	}))
}

// Type focuses a field and presses keys. In a select, that chooses an option.
func (b *Browser) Type(selector, keys string) {
	b.t.Helper()
	run(b, chromedp.Steps(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys)))
}

// Press presses keys wherever the focus is.
func (b *Browser) Press(keys string) {
	b.t.Helper()
	run(b, chromedp.KeyEvent(keys))
}

// Texts returns the text of each visible element that a selector finds.
func (b *Browser) Texts(selector string) []string {
	b.t.Helper()
	return Eval[[]string](b, fmt.Sprintf(
		`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent.replace(/\s+/g, " ").trim())`, selector))
}

// Expect waits until the visible elements that a selector finds have these texts.
func (b *Browser) Expect(selector string, want ...string) {
	b.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		got := b.Texts(selector)
		if fmt.Sprintf("%q", got) == fmt.Sprintf("%q", want) {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s shows %q, want %q", selector, got, want)
		}
	}
}

// The widths of windows.
const (
	Desktop = 1280
	Phone   = 375
)

// Resize sets the window's width.
func (b *Browser) Resize(width int64) {
	b.t.Helper()
	run(b, chromedp.EmulateViewport(width, 800))
}

// PreferScheme makes the system prefer "light" or "dark".
func (b *Browser) PreferScheme(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	b.check(err)
}

// DisableScripts keeps the scripts of later pages from running.
func (b *Browser) DisableScripts() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.check(err)
}

// tooSmall lists text under 13 pixels, and targets under 44 but for links in a sentence.
const tooSmall = `[...document.querySelectorAll("body *:not(svg *)")].filter(e => e.checkVisibility()).filter(e => {
	const style = getComputedStyle(e), size = parseFloat(style.fontSize), box = e.getBoundingClientRect();
	const hasText = [...e.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim());
	const isTarget = e.matches("a[href], button, select, input, summary") && !(style.display === "inline" && e.closest("p, h3, .facts"));
	return hasText && size > 0 && size < 13 || isTarget && Math.min(box.width, box.height) < 43.5;
}).map(e => e.outerHTML)`

// Audit checks the page, light on a desktop and dark on a phone: it must fit
// the window, axe-core must find nothing serious, and on the phone nothing may
// be too small. Screenshots of both go to the folder that SCREENSHOTS names, if any.
func (b *Browser) Audit(name string) {
	b.t.Helper()
	root, _ := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output() // without it, the file is not found
	axe, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "report/_tools/node_modules/axe-core/axe.min.js"))
	if err != nil {
		testkit.Missing(b.t, "axe-core")
	}
	Eval[chromedp.Void](b, string(axe))
	for _, look := range []struct {
		scheme string
		width  int64
	}{{"dark", Phone}, {"light", Desktop}} {
		b.PreferScheme(look.scheme)
		b.Resize(look.width)
		if Eval[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
			b.t.Errorf("%s is wider than a window of %d pixels", name, look.width)
		}
		if look.width == Phone {
			for _, element := range Eval[[]string](b, tooSmall) {
				b.t.Errorf("%s: too small for a phone: %.120s", name, element)
			}
		}
		for _, violation := range Eval[[]string](b, `axe.run({resultTypes: ["violations"]}).then(({violations}) => violations
				.filter(v => v.impact === "serious" || v.impact === "critical")
				.map(v => v.id + " at " + v.nodes[0].html + ": " + v.nodes[0].failureSummary))`) {
			b.t.Errorf("%s, %s: %s", name, look.scheme, violation)
		}
		if dir := os.Getenv("SCREENSHOTS"); dir != "" {
			b.check(os.WriteFile(filepath.Join(dir, name+"-"+look.scheme+".png"), run(b, chromedp.FullScreenshot(100)), 0o644))
		}
	}
}
