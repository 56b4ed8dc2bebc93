// Package browser_test drives the page of "bbsign emulate" in a real Chromium, which
// it finds in CHROMIUM or on the PATH. With -screenshots DIR it also saves pictures.
package browser_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

var screenshots = flag.String("screenshots", "", "save screenshots in this folder")

// binary is the real command, which all the tests share.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "bbsign")
	if err != nil {
		log.Fatal(err)
	}
	binary = filepath.Join(dir, "bbsign.exe")
	if out, err := exec.Command("go", "-C", "../../cmd/bbsign", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, out)
	}
	m.Run()
	if err := os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
}

// A tab shows the page of an emulator of its own.
type tab struct {
	t         *testing.T
	ctx       context.Context
	page, api string
}

func openTab(t *testing.T) tab {
	cmd := exec.CommandContext(t.Context(), binary, "emulate", "--json", "--port", "0", "--page-port", "0")
	cmd.Env = append(os.Environ(), "BBSIGN_WEBHOOK_SECRET=")
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	var announced struct {
		Page     string
		Settings map[string]string
	}
	require.NoError(t, json.NewDecoder(stdout).Decode(&announced))

	b := tab{t, startChromium(t), announced.Page, announced.Settings["BBSIGN_BASE_URL"]}
	require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1200, 760), chromedp.Navigate(b.page)))
	return b
}

func startChromium(t *testing.T) context.Context {
	opts := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if path := os.Getenv("CHROMIUM"); path != "" {
		opts = append(opts, chromedp.ExecPath(path))
	}
	if os.Geteuid() == 0 {
		opts = append(opts, chromedp.NoSandbox)
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), opts...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}

// control posts to a control route, as a program beside the page would, and returns the id in the answer.
func (b tab) control(path, body string) string {
	b.t.Helper()
	answer, err := http.Post(b.api+"/_emulator/"+path, "application/json", strings.NewReader(body))
	require.NoError(b.t, err)
	defer answer.Body.Close()
	var result struct{ ID, Error string }
	require.NoError(b.t, json.NewDecoder(answer.Body).Decode(&result))
	require.Empty(b.t, result.Error)
	return result.ID
}

func (b tab) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 20*time.Second)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...), what)
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.do("clicking "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// press works a control by the keyboard. Unlike clicks, quick presses are never a double click.
func (b tab) press(selector string) {
	b.t.Helper()
	b.await(fmt.Sprintf("document.querySelector(%q)?.ariaBusy === null", selector))
	b.do("pressing "+selector, chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(kb.Enter))
}

// doubleClick lets the page redraw between the two clicks, until a condition holds.
func (b tab) doubleClick(selector, between string) {
	b.t.Helper()
	b.awaitText(selector, "")
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]float64](fmt.Sprintf("(r => [r.right - 8, r.top + 8])(document.querySelector(%q).getBoundingClientRect())", selector)))
	require.NoError(b.t, err)
	b.do("the first click", chromedp.MouseClickXY(at[0], at[1]))
	b.await(between)
	b.do("the second click", chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
}

func (b tab) choose(selector, value string) {
	b.t.Helper()
	b.do("choosing "+value, chromedp.SetValue(chromedp.CSS(selector), value))
}

// copySelection does what Ctrl-C does.
func (b tab) copySelection() {
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Commands: []string{"copy"}})
	require.NoError(b.t, err)
}

func (b tab) clipboard() string {
	b.t.Helper()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted, Origin: b.page,
	})
	require.NoError(b.t, err)
	b.evaluate("window.copied = null, navigator.clipboard.readText().then((text) => (window.copied = text)), ''")
	b.await("window.copied !== null")
	return b.evaluate("window.copied")
}

// awaitRedraw returns once the page has asked for and drawn its state anew.
func (b tab) awaitRedraw() {
	b.t.Helper()
	for range 2 {
		b.await(fmt.Sprintf("document.getElementById('clock').textContent !== %q", b.text("#clock")))
	}
}

func (b tab) fill(selector, text string) {
	b.t.Helper()
	b.do("typing in "+selector, chromedp.SendKeys(chromedp.CSS(selector), text))
}

// await waits until a JavaScript condition holds.
func (b tab) await(condition string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool](condition, chromedp.WithPollingTimeout(20*time.Second)))
	require.NoError(b.t, err, condition)
}

func (b tab) awaitCount(selector string, n int) {
	b.t.Helper()
	b.await(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, n))
}

func (b tab) awaitText(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}

func (b tab) evaluate(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression))
	require.NoError(b.t, err, expression)
	return value
}

func (b tab) text(selector string) string {
	b.t.Helper()
	return b.evaluate(fmt.Sprintf("document.querySelector(%q).textContent", selector))
}

// onScreen reports whether the top of an element is below the header and within the window.
func (b tab) onScreen(selector string) bool {
	b.t.Helper()
	return b.evaluate(fmt.Sprintf(`(top => String(top < innerHeight && top >= Math.max(-1, document.querySelector('header').getBoundingClientRect().bottom)))
		(document.querySelector(%q).getBoundingClientRect().top)`, selector)) == "true"
}

// look shows the page in a colour scheme, and returns its background.
func (b tab) look(scheme, picture string) string {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
	if *screenshots != "" {
		b.await("document.querySelectorAll('html, main > div').forEach((part) => part.scrollTo(0, 0)), document.getElementById('notice').textContent === ''")
		png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, picture+".png"), png, 0o644))
	}
	return b.evaluate("getComputedStyle(document.body).backgroundColor")
}
