package browser_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

type receiver struct {
	url      string
	down     atomic.Bool
	hold     sync.Mutex // while locked, the receiver does not answer
	lastBody atomic.Pointer[string]
	lastSign atomic.Pointer[string]
}

func startReceiver(t *testing.T) *receiver {
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		r.hold.Lock()
		defer r.hold.Unlock()
		r.lastBody.Store(new(string(body)))
		r.lastSign.Store(new(req.Header.Get(webhooks.SignatureHeader)))
		if r.down.Load() {
			http.Error(w, "the database is locked", http.StatusInternalServerError)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/hook"
	return r
}

func (b tab) subscribe(url string) {
	b.fill("[name=url]", url)
	b.press("#subscribe")
	b.awaitText("#subscriptions", url)
}

func (b tab) createSample(title string) {
	b.fill("[name=title]", title)
	b.press("#create")
	b.awaitText("#envelopes h3", title)
}

// seed has a program send an envelope, and waits for its deliveries.
func (b tab) seed(title string) (id string) {
	id = b.control("envelopes", fmt.Sprintf(`{"title": %q}`, title))
	b.control("advance?by=0", "")
	return id
}

func TestFromSubscriptionToSignedEnvelope(t *testing.T) {
	r, b := startReceiver(t), openTab(t)
	b.look("light", "empty")
	b.subscribe(r.url)
	b.click("[data-post$='/test']")
	b.awaitText("#notice", "200 OK")

	b.createSample("Supplier NDA")
	b.click("[data-post$='/cancel']")
	b.look("light", "confirm")
	b.click("#accept")
	b.awaitCount("#envelopes .CANCELLED", 1)
	b.createSample("Contrato de prestación de servicios")
	b.click("[data-post$='/sign']")
	b.awaitCount("#envelopes .COMPLETED", 1)
	b.awaitCount("#deliveries .DELIVERED", 9)
	b.press("#sample-options summary")
	b.click("[name=sequential]")
	b.click("[name=otp]")
	b.fill("[name=expires]", "7d")
	b.press("#sample-options summary")
	b.createSample("Office lease 2027")
	assert.Regexp(t, `signed in turn\s+· one-time code\s+· expires \d`, b.text(".terms"))
	b.click("[data-post$='/view']")
	b.awaitCount("#envelopes .VIEWED", 1)
	b.awaitCount("#deliveries .DELIVERED", 11)

	r.down.Store(true)
	b.press("li [data-post$='/sign']")
	b.awaitCount("#deliveries .RETRYING", 1)
	b.click(".delivery > summary")
	assert.NotEqual(t, b.look("light", "light"), b.look("dark", "dark"))

	r.down.Store(false)
	b.click("#skip")
	b.awaitText("#notice", "to the next retry")
	b.awaitText(".delivery[open]", "200 OK") // it stayed open as it changed
	assert.Contains(t, b.text(".delivery[open]"), "500 Internal Server Error")
}

func TestADeliveryCanBeVerifiedAndReplayed(t *testing.T) {
	r, b := startReceiver(t), openTab(t)
	r.down.Store(true)
	b.subscribe(r.url)
	b.seed("Lease\u00a0of  flat 4")
	b.awaitCount("#deliveries .RETRYING", 1)
	b.click(".delivery > summary")
	assert.Equal(t, "the database is locked\n", b.text(".answer"))
	assert.Contains(t, b.text(".sent"), *r.lastSign.Load())

	b.click("[data-copy^=curl]")
	assert.Contains(t, b.clipboard(), "curl --include")
	b.click(".body")
	b.copySelection()
	assert.Equal(t, *r.lastBody.Load(), b.clipboard())
	b.press("[data-copy^=curl]")
	b.press("[data-copy^=body]")
	assert.Equal(t, *r.lastBody.Load(), b.clipboard())
	b.press("[id^=headers-]")
	b.press("[id^=as-curl-]")
	b.look("light", "delivery")

	r.down.Store(false)
	b.click("[data-post$='/resend']")
	b.awaitCount("#deliveries .DELIVERED", 1)
}

func TestOneFailureIsFoundAmong200Envelopes(t *testing.T) {
	r, b := startReceiver(t), openTab(t)
	b.subscribe(r.url)
	r.down.Store(true)
	id := b.seed("Cesión de Peña")
	r.down.Store(false)
	b.control("envelopes/"+id+"/cancel", "")
	for range 199 {
		b.seed("Lease")
	}
	shows := func(n int) {
		t.Helper()
		b.awaitCount(".delivery", n)
		b.awaitText(".delivery .about", "Cesión de Peña → "+r.url)
	}
	for _, filter := range [][2]string{{"status", "FAILED"}, {"status", "RETRYING"}, {"type", "envelope.cancelled"}} {
		b.choose("select[name="+filter[0]+"]", filter[1])
		shows(1)
		b.choose("select[name="+filter[0]+"]", "")
		b.awaitCount(".delivery", 25)
	}
	b.fill("[name=envelope]", "pena")
	shows(2)
	b.click("[id^=deliveries-to-]")
	b.awaitCount(".delivery", 25)

	b.fill("#search", "Pena")
	b.awaitCount("#envelopes .card", 1)
	b.click("#deliveries-of-" + id)
	shows(2)
	assert.Equal(t, id, b.evaluate("document.querySelector('[name=envelope]').value"))

	b.choose("#search", id[:13])
	b.createSample("Shown under a filter")
	b.awaitCount("#envelopes .card", 2)
	assert.Contains(t, b.text("#envelope-"+id), "Peña")
}

func TestADisabledSubscriptionExplainsItself(t *testing.T) {
	r, b := startReceiver(t), openTab(t)
	r.down.Store(true)
	b.subscribe(r.url)
	for range 3 {
		b.seed("Lease")
	}
	b.awaitCount("#deliveries .RETRYING", 3) // with no click and no reload

	r.hold.Lock()
	b.press("#skip")
	b.awaitText("#waiting", "Waiting for "+r.url+" to answer, for ")
	b.look("light", "waiting")
	r.hold.Unlock()
	b.fill("[name=by]", "15h"+kb.Enter)
	b.awaitCount("#deliveries .ABANDONED", 3)
	b.seed("Dropped")

	b.awaitText("#subscriptions .note", "dropped, not queued: 1 so far")
	assert.Regexp(t, `(?s)Disabled since \d.* used up their retries \(last: 500 .* A probe comes at \d`, b.text("#subscriptions .note"))
	b.awaitText(".delivery > summary", "dropped while disabled")
	assert.Contains(t, b.text("#next"), "Next probe in 5 h")
	assert.Contains(t, b.text("#clock"), "ahead")
	b.look("light", "disabled")
	b.click("[data-post$='/enable']")
	b.awaitCount("#subscriptions .ENABLED", 1)
}

func TestAnEnvelopeExpiresAndItsCertificateComesLate(t *testing.T) {
	r, b := startReceiver(t), openTab(t)
	b.subscribe(r.url)
	b.createSample("Expiring")
	b.click("[data-post$='/expire']")
	b.awaitText(".delivery", "envelope.expired")

	b.createSample("Late")
	b.press("#faults summary")
	b.press(".card .faults summary")
	b.click("[id^=late-certificate-]")
	b.awaitText("#notice", "certificate will come late")
	b.look("light", "faults")
	b.press("[data-post$='/sign']")
	b.awaitCount("#envelopes .COMPLETED", 1)
	b.fill("[name=by]", "1d"+kb.Enter)
	b.awaitText(".delivery", "envelope.evidence_issued")
}

func TestADoubleClickIsOneAction(t *testing.T) {
	r, b := startReceiver(t), openTab(t)
	b.subscribe(r.url + "/1")
	b.subscribe(r.url + "/2")
	b.doubleClick("[data-post$='/remove']", "document.querySelector('dialog').open")
	b.press("#decline")
	b.awaitRedraw()
	b.awaitCount("#subscriptions .card", 2)
	b.press("[data-post$='/remove']")
	b.doubleClick("#accept", "document.querySelectorAll('#subscriptions .card').length === 1")

	id := b.control("envelopes", `{"draft": true}`)
	b.doubleClick("#send-"+id, "!!document.querySelector('#envelopes .SENT')")
	b.awaitRedraw()
	b.awaitCount("#envelopes .SENT, #subscriptions .card", 2)
	b.awaitCount("dialog[open]", 0)
}

func TestASecondRotationWarnsFirst(t *testing.T) {
	b := openTab(t)
	b.subscribe(startReceiver(t).url)
	first := b.text(".secret")
	b.press("[data-post$='/rotate']")
	b.awaitText("#subscriptions .note", "the previous secret signs too, until")
	assert.NotEqual(t, first, b.text(".secret"))

	b.press("[data-post$='/rotate']")
	b.awaitText("dialog[open]", "the oldest secret ends now")
	b.press("#accept")
	b.awaitText("#notice", "The oldest one has stopped signing")
}

func TestWhatTheUserIsAtStaysAsThePageUpdatesAndTurns(t *testing.T) {
	r, b := startReceiver(t), openTab(t)
	b.subscribe(r.url)
	id := b.seed("First")
	b.click(".delivery > summary")
	b.fill("[name=title]", "Half a ti")
	b.do("focusing", chromedp.Focus(chromedp.CSS("#sign-"+id)), chromedp.KeyEvent(kb.Shift))
	focus := func() string { return b.evaluate("document.activeElement.id") }
	for range 60 {
		b.seed("Later")
	}
	b.awaitText("#total", "61")
	assert.Equal(t, "sign-"+id, focus())
	assert.True(t, b.onScreen(":focus"))
	assert.True(t, b.onScreen(".delivery[open]"))

	b.press("#cancel-" + id)
	b.awaitCount("dialog[open]", 1)
	b.awaitRedraw()
	b.do("going back", chromedp.KeyEvent(kb.Escape))
	b.await("document.activeElement.id === 'cancel-" + id + "'")

	b.press("#sign-" + id)
	b.awaitCount("#envelopes .COMPLETED", 1)
	assert.Equal(t, "envelope-"+id, focus(), "the button has gone, so its card has the focus")

	b.press("#envelopes-older")
	b.awaitCount("#envelopes-newer", 1)
	assert.Equal(t, "envelopes-older", focus())
	b.press("#deliveries-older")
	b.awaitCount("#deliveries-newer", 1)
	assert.Contains(t, b.text(".delivery[open] .about"), "First")
	assert.Equal(t, "Half a ti", b.evaluate("document.querySelector('[name=title]').value"))
}

func TestANarrowPageHidesNothing(t *testing.T) {
	r, b := startReceiver(t), openTab(t)
	r.down.Store(true)
	b.subscribe(r.url)
	for range 4 {
		b.seed(strings.Repeat("Lease", 20))
	}
	b.awaitCount(".delivery", 4)
	b.press(".delivery > summary")
	for _, width := range []int64{1000, 380} {
		b.do("narrowing", chromedp.EmulateViewport(width, 600), chromedp.Focus(chromedp.CSS(".delivery:last-of-type > summary")))
		assert.Equal(t, "fits", b.evaluate("document.documentElement.scrollWidth <= innerWidth ? 'fits' : 'overflows'"))
		for b.evaluate("document.activeElement.id") != "search" {
			b.do("going back", chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(chromedp.ModifierShift)))
			require.True(t, b.onScreen(":focus"), b.evaluate("document.activeElement.outerHTML"))
		}
	}
	b.look("light", "narrow")
}

func TestTitlesStayText(t *testing.T) {
	const title = `<img src=x onerror="document.title='run'"><b>Lease</b>`
	b := openTab(t)
	b.subscribe(startReceiver(t).url)
	b.createSample(title)
	b.awaitText(".about", title)
	b.click("[data-post$='/cancel']")
	b.awaitText("#question", title)
	b.awaitCount("main img, main b, dialog img", 0)
}
