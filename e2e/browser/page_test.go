package browser_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type receiver struct {
	url      string
	down     atomic.Bool
	lastBody atomic.Pointer[string]
}

func startReceiver(t *testing.T) *receiver {
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		r.lastBody.Store(new(string(body)))
		if r.down.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/hook"
	return r
}

func (b tab) subscribe(url string) {
	b.fill("[name=url]", url)
	b.click("#subscribe")
	b.awaitText("#subscriptions", url)
}

func (b tab) createSample(title string) {
	b.fill("[name=title]", title)
	b.click("#create")
	b.awaitText("#envelopes h3", title)
}

func TestFromSubscriptionToSignedEnvelope(t *testing.T) {
	r := startReceiver(t)
	b := openTab(t, startEmulator(t))
	b.look("light", "empty")
	b.subscribe(r.url)
	b.click("[data-post$='/test']")
	b.awaitText("#notice", "200 OK")

	b.createSample("Supplier NDA")
	b.click("[data-post$='/cancel']")
	b.awaitCount("#envelopes .CANCELLED", 1)
	b.createSample("Contrato de prestación de servicios")
	b.click("[data-post$='/sign']")
	b.awaitCount("#envelopes .COMPLETED", 1)
	b.awaitCount("#deliveries .DELIVERED", 9)
	b.createSample("Office lease 2027")
	b.click("[data-post$='/view']")
	b.awaitCount("#envelopes .VIEWED", 1)
	b.awaitCount("#deliveries .DELIVERED", 11)

	r.down.Store(true)
	b.click("li [data-post$='/sign']")
	b.awaitCount("#deliveries .RETRYING", 1)
	b.click(".delivery > summary")
	assert.Equal(t, *r.lastBody.Load(), b.text(".delivery[open] .exact"))
	assert.NotEqual(t, b.look("light", "light"), b.look("dark", "dark"))

	r.down.Store(false)
	b.click("#skip")
	b.awaitText(".delivery[open]", "200 OK") // it stayed open as it changed
	assert.Contains(t, b.text(".delivery[open]"), "500 Internal Server Error")

	old := b.text(".secret")
	b.click("[data-post$='/rotate']")
	b.await("document.querySelector('.secret').textContent !== '" + old + "'")

	b.do("narrowing", chromedp.EmulateViewport(390, 760))
	b.look("light", "narrow")
	assert.Equal(t, "fits", b.evaluate("document.documentElement.scrollWidth <= 390 ? 'fits' : 'overflows'"))
}

func TestDisabledSubscriptionIsEnabled(t *testing.T) {
	r, page := startReceiver(t), startEmulator(t)
	r.down.Store(true)
	b := openTab(t, page)
	b.subscribe(r.url)
	post := func(path string) {
		answer, err := http.Post(page+path, "", nil)
		require.NoError(t, err)
		defer answer.Body.Close()
		require.Equal(t, http.StatusOK, answer.StatusCode)
	}
	for range 3 {
		post("/envelopes")
	}
	b.awaitCount("#deliveries .RETRYING", 3) // with no click and no reload
	for range 5 {
		post("/clock/next-retry")
	}
	b.awaitCount("#deliveries .ABANDONED", 3)
	b.click("[data-post$='/enable']")
	b.awaitCount("#subscriptions .ENABLED", 1)
}

func TestTitlesStayTextAndCanBeFiltered(t *testing.T) {
	const title = `<img src=x onerror="document.title='run'"><b>Lease</b>`
	b := openTab(t, startEmulator(t))
	b.createSample(title)
	b.createSample("Other")
	b.fill("#search", "lease")
	b.awaitCount("#envelopes .card", 1)
	assert.Equal(t, title, b.text("#envelopes h3"))
	b.awaitCount("#envelopes img, #envelopes b", 0)
}
