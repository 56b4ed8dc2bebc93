// Package browser_test drives the page of "bbsign emulate" in a real Chromium, which
// it finds in CHROMIUM or on the PATH. With -screenshots DIR it also saves pictures.
package browser_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

var screenshots = flag.String("screenshots", "", "save screenshots in this folder")

// startEmulator runs the real command, and returns the address of its page.
func startEmulator(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "bbsign.exe")
	build := exec.Command("go", "build", "-o", binary, ".")
	build.Dir = "../../cmd/bbsign"
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)

	cmd := exec.CommandContext(t.Context(), binary, "emulate", "--json", "--port", "0", "--page-port", "0")
	cmd.Env = append(os.Environ(), "BBSIGN_WEBHOOK_SECRET=")
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	var announced struct{ Page string }
	require.NoError(t, json.NewDecoder(stdout).Decode(&announced))
	return announced.Page
}

type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T, url string) tab {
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
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1200, 760), chromedp.Navigate(url)))
	return tab{t, ctx}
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

// look shows the page in a colour scheme, and returns its background.
func (b tab) look(scheme, picture string) string {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
	if *screenshots != "" {
		b.await("scrollTo(0, 0), document.getElementById('notice').textContent === ''")
		png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, picture+".png"), png, 0o644))
	}
	return b.evaluate("getComputedStyle(document.body).backgroundColor")
}
