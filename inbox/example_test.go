package inbox_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/inbox/inboxsqlite"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

var cancellation = []byte(`{"id":"evt-1","type":"envelope.cancelled","apiVersion":"2026-08-09","createdAt":"2026-11-04T16:40:12Z",
	"data":{"envelope":{"id":"env-1","title":"Lease","status":"CANCELLED","createdAt":"2026-11-03T09:15:00Z"}}}`)

// The handler answers as soon as the event is on disk, however long the callback takes.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	answered := make(chan struct{})
	box, err := inboxsqlite.Open(ctx, filepath.Join(dir, "inbox.db"), webhooks.Callbacks{
		EnvelopeCancelled: func(_ context.Context, e *events.EnvelopeCancelled) error {
			<-answered // slow work
			fmt.Println(e.Envelope.Title, "was cancelled")
			return nil
		},
	})
	check(err)
	defer func() { check(box.Close(ctx)) }()
	handler, err := webhooks.NewHandler("the-secret", box)
	check(err)

	// bb-sign delivers an event.
	request := httptest.NewRequest(http.MethodPost, "/webhooks/bb-sign", bytes.NewReader(cancellation))
	request.Header.Set(webhooks.SignatureHeader, webhooks.Sign(cancellation, time.Now(), "the-secret"))
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	fmt.Println("answered", answer.Code)

	close(answered)
	check(box.Drain(ctx))
	// Output:
	// answered 200
	// Lease was cancelled
}

// Once the cause of a failure is mended, run the failed events again.
func ExampleInbox_List() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	var mended atomic.Bool
	box, err := inboxsqlite.Open(ctx, filepath.Join(dir, "failures.db"), webhooks.Callbacks{
		EnvelopeCancelled: func(context.Context, *events.EnvelopeCancelled) error {
			if !mended.Load() {
				return errors.New("the ledger is down")
			}
			return nil
		},
	}, inbox.WithRetryDelays(10*time.Millisecond)) // the default is three days of retries
	check(err)
	defer func() { check(box.Close(ctx)) }()
	cancelled, err := events.Parse(cancellation)
	check(err)
	check(box.Dispatch(ctx, cancelled))
	check(box.Drain(ctx))

	mended.Store(true)
	for failure, err := range box.List(ctx, inbox.Filter{State: inbox.Failed}) {
		check(err)
		fmt.Printf("%s failed %d times: %s\n", failure.EventID, failure.Attempts, failure.LastError)
		check(box.Retry(ctx, failure.EventID))
	}

	check(box.Drain(ctx))
	stats, err := box.Stats(ctx)
	check(err)
	fmt.Println(stats.Failed, "failed,", stats.Finished, "finished")
	// Output:
	// evt-1 failed 2 times: the ledger is down
	// 0 failed, 1 finished
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
