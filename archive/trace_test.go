package archive_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/binary-bridges-co/bb-sign-go/archive"
)

func TestTraceNestsItsWork(t *testing.T) {
	w := newWorld(t)
	id := w.completeWithoutEvidence()
	type parent struct{}
	var mu sync.Mutex
	ended := map[string]bool{}
	start := func(ctx context.Context, name string) (context.Context, func(result string)) {
		above, _ := ctx.Value(parent{}).(string)
		return context.WithValue(ctx, parent{}, above+"/"+name), func(result string) {
			mu.Lock()
			defer mu.Unlock()
			ended[above+"/"+name+" "+result] = true
		}
	}
	w.sync(archive.WithTrace(archive.Trace{
		Sync: func(ctx context.Context) (context.Context, func(archive.SyncSummary)) {
			ctx, end := start(ctx, "sync")
			return ctx, func(s archive.SyncSummary) { end(fmt.Sprint(s)) }
		},
		Envelope: func(ctx context.Context, id string) (context.Context, func(problems, repaired []archive.Reason)) {
			ctx, end := start(ctx, id)
			return ctx, func(problems, repaired []archive.Reason) { end(fmt.Sprint(problems, repaired)) }
		},
		Store: func(ctx context.Context, method string) (context.Context, func(bool)) {
			ctx, end := start(ctx, method)
			return ctx, func(failed bool) { end(fmt.Sprint(failed)) }
		},
	}))
	assert.Equal(t, map[string]bool{
		"/sync {1 1 0 map[certificate-failed:2] false false}": true,
		"/sync/Open false": true,
		"/sync/Put false":  true,
		"/sync/List false": true,
		"/sync/" + id + " [certificate-failed certificate-failed] []": true,
		"/sync/" + id + "/List false":                                 true,
		"/sync/" + id + "/Open false":                                 true,
		"/sync/" + id + "/Put false":                                  true,
		"/sync/" + id + "/Delete false":                               true,
	}, ended)
}
