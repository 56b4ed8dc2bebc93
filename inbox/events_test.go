package inbox_test

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const (
	secret      = "the-webhook-secret"
	signerEmail = "ana.rivas@example.com"
	envelopeID  = "6f1c2a9e-3b7d-4c58-9e21-0a4b5c6d7e8f"
)

// body returns a signer.signed event of the usual size.
func body(id string) []byte {
	return fmt.Appendf(nil, `{"id":%q,"type":"signer.signed","apiVersion":"2026-01-01","createdAt":"2026-03-02T10:15:00Z","data":{`+
		`"envelope":{"id":%q,"title":"Contrato de arrendamiento","status":"IN_PROGRESS",`+
		`"createdAt":"2026-03-01T09:00:00Z","sentAt":"2026-03-01T09:05:00Z"},`+
		`"signer":{"id":"2b8e4d61-7a90-4f3c-b5d2-9c1e0f7a6b34","name":"Ana Rivas","email":%q,"status":"SIGNED",`+
		`"signOrder":1,"signedAt":"2026-03-02T10:15:00Z"}}}`, id, envelopeID, signerEmail)
}

// event returns what the inbox needs of an event: its id, type and bytes.
func event(id string) events.Event { return eventOf(id, body(id)) }

func eventOf(id string, raw []byte) events.Event {
	return &events.Unknown{Meta: events.Meta{EventID: id, Type: events.TypeSignerSigned, Raw: raw}}
}

func numbered(n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = "e" + strconv.Itoa(i)
	}
	return ids
}

func onceEach(ids ...string) map[string]int {
	runs := map[string]int{}
	for _, id := range ids {
		runs[id] = 1
	}
	return runs
}

// send dispatches the events all at once.
func send(t *testing.T, box *inbox.Inbox, ids ...string) {
	ctx := bounded(t)
	var senders sync.WaitGroup
	for _, id := range ids {
		senders.Go(func() { assert.NoError(t, box.Dispatch(ctx, event(id))) })
	}
	senders.Wait()
}

// deliver returns the answer of a new handler, which remembers no id, to a signed body.
func deliver(t *testing.T, box *inbox.Inbox, body []byte) int {
	handler, err := webhooks.NewHandler(secret, box, webhooks.WithLogger(quiet))
	require.NoError(t, err)
	return webhooks.StatusCode(handler.Receive(t.Context(), webhooks.Sign(body, time.Now(), secret), body))
}

func accept(t *testing.T, box *inbox.Inbox, body []byte) {
	t.Helper()
	require.Equal(t, http.StatusOK, deliver(t, box, body))
}

// drain returns what Stats says once nothing is waiting or running.
func drain(t *testing.T, box *inbox.Inbox) inbox.Stats {
	t.Helper()
	require.NoError(t, box.Drain(bounded(t)))
	stats, err := box.Stats(bounded(t))
	require.NoError(t, err)
	return stats
}

// An operator is an inbox or an admin.
type operator interface {
	Stats(context.Context) (inbox.Stats, error)
	List(context.Context, inbox.Filter) iter.Seq2[inbox.Entry, error]
}

func list(tb testing.TB, box operator, f inbox.Filter) (all []inbox.Entry) {
	tb.Helper()
	for entry, err := range box.List(bounded(tb), f) {
		require.NoError(tb, err)
		all = append(all, entry)
	}
	return all
}

func listIDs(tb testing.TB, box operator, f inbox.Filter) (ids []string) {
	tb.Helper()
	for _, entry := range list(tb, box, f) {
		ids = append(ids, entry.EventID)
	}
	return ids
}

func awaitStats(t *testing.T, box operator, want inbox.Stats) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		got, err := box.Stats(t.Context())
		require.NoError(c, err)
		got.OldestWaiting, got.OldestRetrying = 0, 0
		assert.Equal(c, want, got)
	}, patience, 20*time.Millisecond)
}

func failures(tb testing.TB, box *inbox.Inbox) []inbox.Failure {
	tb.Helper()
	var all []inbox.Failure
	for failure, err := range box.Failed(bounded(tb)) {
		require.NoError(tb, err)
		all = append(all, failure)
	}
	return all
}

func receive[T any](tb testing.TB, c <-chan T) T {
	tb.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(patience):
		require.FailNow(tb, "nothing arrived")
		panic("unreachable")
	}
}

type callback = webhooks.DispatcherFunc

// A tally is a dispatcher that counts the runs of each event id. The outcome of a run
// is success, unless it is given. Like callbacks, it refuses a malformed event.
type tally struct {
	outcome func(ctx context.Context, id string, run int) error

	mu   sync.Mutex
	runs map[string]int
}

func (t *tally) Dispatch(ctx context.Context, e events.Event) error {
	if malformed, ok := e.(*events.Malformed); ok {
		return malformed
	}
	id := e.Metadata().EventID
	t.mu.Lock()
	if t.runs == nil {
		t.runs = map[string]int{}
	}
	t.runs[id]++
	run := t.runs[id]
	t.mu.Unlock()
	if t.outcome == nil {
		return nil
	}
	return t.outcome(ctx, id, run)
}

func (t *tally) counts() map[string]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.runs)
}

// A gate is a tally whose callbacks wait until it opens or their context ends.
type gate struct {
	tally
	entered chan string
	open    func()
}

func newGate() *gate {
	opened := make(chan struct{})
	g := &gate{entered: make(chan string, 100), open: sync.OnceFunc(func() { close(opened) })}
	g.outcome = func(ctx context.Context, id string, _ int) error {
		g.entered <- id
		select {
		case <-opened:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return g
}
