// Package browsertest gives tests a headless Chromium.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// Missing says why a test is skipped.
const Missing = "no chromium on PATH; install it, for example with apt-get install chromium"

// Start returns a context with a new browser, which several tests can share, or nil if there is none.
func Start() (_ context.Context, stop func()) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
		ctx, release := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, cancel := chromedp.NewContext(ctx)
		return ctx, func() { cancel(); release() }
	}
	return nil, func() {}
}

// Open returns a context with a browser of the test's own, or skips the test if there is none.
func Open(t *testing.T) context.Context {
	t.Helper()
	ctx, stop := Start()
	if ctx == nil {
		t.Skip(Missing)
	}
	t.Cleanup(stop)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	t.Cleanup(cancel)
	return ctx
}
