package send_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

// A mishap befalls one request.
type mishap int

const (
	answerLost     mishap = iota
	gatewayTimeout        // after the work was done
	requestLost
	landsLate // after a few more requests
	mishaps
)

// A storm gives the requests with certain numbers their mishaps.
type storm struct {
	plan map[int]mishap
	lag  int

	mu       sync.Mutex
	requests int
	late     map[int]func() // by the request before which they land
	sends    map[string]int // those that bb-sign accepted, by path
}

func (s *storm) serve(w http.ResponseWriter, r *http.Request, api http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		api.ServeHTTP(answer, r)
		if strings.HasSuffix(r.URL.Path, "/send") && answer.Code == http.StatusOK {
			s.sends[r.URL.Path]++
		}
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})
	s.requests++
	if deliver := s.late[s.requests]; deliver != nil {
		deliver()
	}
	what, planned := s.plan[s.requests]
	if !planned {
		next.ServeHTTP(w, r)
		return
	}
	switch deliver := hold(r, next); what {
	case gatewayTimeout:
		deliver()
		w.WriteHeader(http.StatusGatewayTimeout)
		return
	case answerLost:
		deliver()
	case landsLate:
		s.late[s.requests+s.lag] = deliver
	}
	cutConnection()
}

// weather sends one contract under two keys, as a caller who tries again after each error.
func weather(t *testing.T, plan map[int]mishap, lag int) {
	w := newWorld(t)
	s := &storm{plan: plan, lag: lag, late: map[int]func(){}, sends: map[string]int{}}
	w.route(s.serve)
	sender := send.New(w.srv.Client(client.WithMaxRetries(0)), w.ledger, send.WithSettleTime(400*time.Millisecond))
	c := lease()
	c.Files = append(c.Files, pdf("annex.pdf", "the annex"))
	want := map[string]int{}
	for _, key := range []string{"first", "second"} {
		e, err := sender.Send(t.Context(), key, c)
		for try := 0; err != nil && try < 50; try++ {
			e, err = sender.Send(t.Context(), key, c)
		}
		require.NoError(t, err)
		assert.Equal(t, events.EnvelopeStatusSent, e.Status)
		assert.EqualValues(t, 2, e.DocumentCount)
		want["/api/v1/envelopes/"+e.ID+"/send"] = 1
	}
	w.network.Store(nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, deliver := range s.late { // whatever is still on its way, and repeats of the rest
		deliver()
	}
	assert.Len(t, want, 2)
	assert.Equal(t, want, s.sends)
	assert.Equal(t, 2, w.billed())
}

func TestEachAnswerIsLostOrDelayedInTurn(t *testing.T) {
	t.Parallel()
	const requests = 10 // for each key: two uploads, a create, a send and a read
	for n := 1; n <= requests; n++ {
		for what := range mishaps {
			t.Run(fmt.Sprint("request ", n, " mishap ", what), func(t *testing.T) { weather(t, map[int]mishap{n: what}, 3) })
		}
	}
}

func TestSeveralAnswersAreLostOrDelayed(t *testing.T) {
	t.Parallel()
	for seed := range uint64(20) {
		random, plan := rand.New(rand.NewPCG(seed, 0)), map[int]mishap{}
		for range 8 {
			plan[1+random.IntN(24)] = mishap(random.IntN(int(mishaps)))
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { weather(t, plan, 1+random.IntN(30)) })
	}
}

func TestOneCallGetsThroughALostCreateAndALostSend(t *testing.T) {
	w := newWorld(t)
	twin, err := w.sender().Draft(t.Context(), "twin", lease())
	require.NoError(t, err)
	w.srv.LoseNextReply("createEnvelope")
	w.srv.LoseNextReply("sendEnvelope")
	e := w.send("k", lease())
	assert.NotEqual(t, twin.ID, e.ID)
	assert.Equal(t, events.EnvelopeStatusSent, e.Status)
	assert.Equal(t, 2, w.srv.Calls()["createEnvelope"])
	assert.Equal(t, 1, w.srv.Calls()["sendEnvelope"])
}

func TestNoSecondCreateWhileTheFirstMayStillLand(t *testing.T) {
	w := newWorld(t)
	deliver := w.abandonCreate("k", lease())
	twin := w.send("twin", lease())
	var looks atomic.Int32
	w.route(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		assert.False(t, isCreate(r))
		if r.URL.Path == "/api/v1/envelopes" && looks.Add(1) == 4 {
			deliver()
		}
		next.ServeHTTP(rw, r)
	})
	assert.NotEqual(t, twin.ID, w.send("k", lease()).ID)
	assert.Equal(t, 2, w.billed())
}

func TestASecondCreateIsGuardedByTheSameUploads(t *testing.T) {
	t.Run("the first lands just before it", func(t *testing.T) {
		w := newWorld(t)
		deliver := w.abandonCreate("k", lease())
		w.onNextCreate(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
			deliver()
			next.ServeHTTP(rw, r)
		})
		e, err := w.muchLater().Send(t.Context(), "k", lease())
		require.NoError(t, err)
		assert.Equal(t, events.EnvelopeStatusSent, e.Status)
		assert.Equal(t, 1, w.billed())
	})
	t.Run("the first lands after it", func(t *testing.T) {
		w := newWorld(t)
		deliver := w.abandonCreate("k", lease())
		_, err := w.muchLater().Send(t.Context(), "k", lease())
		require.NoError(t, err)
		deliver()
		assert.Equal(t, 1, w.billed())
	})
	t.Run("the first is missing from the list", func(t *testing.T) {
		w := newWorld(t)
		w.abandonCreate("k", lease())()
		w.route(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
			r.URL.RawQuery = "title=no+match"
			next.ServeHTTP(rw, r)
		})
		_, err := w.muchLater().Send(t.Context(), "k", lease())
		require.ErrorContains(t, err, "an envelope that this credential cannot see")
		assert.Equal(t, 1, w.billed())
	})
}

func TestALostCreateIsFoundAfterAPersonHasSentItsDraft(t *testing.T) {
	w := newWorld(t)
	w.abandonCreate("k", lease())()
	page, err := w.srv.Client().ListEnvelopes(t.Context(), client.ListEnvelopesParams{})
	require.NoError(t, err)
	id := page.Content[0].ID
	_, err = w.srv.Client().SendEnvelope(t.Context(), id)
	require.NoError(t, err)
	w.srv.Advance(10 * 24 * time.Hour)

	other := lease()
	other.Title = "Loan"
	_, err = w.sender().Send(t.Context(), "k", other)
	require.ErrorIs(t, err, send.ErrKeyReused)
	require.ErrorContains(t, err, id)
	assert.Equal(t, id, w.send("k", lease()).ID)
}

func TestACreateThatNeverLanded(t *testing.T) {
	t.Run("is made again after its uploads have lapsed", func(t *testing.T) {
		w := newWorld(t)
		w.abandonCreate("k", lease())
		w.srv.Advance(25 * time.Hour)
		_, err := w.muchLater().Send(t.Context(), "k", lease())
		require.NoError(t, err)
		assert.Equal(t, 1, w.billed())
	})
	t.Run("cannot be told from an archived one after 30 days", func(t *testing.T) {
		w := newWorld(t)
		w.abandonCreate("k", lease())
		w.srv.Advance(32 * 24 * time.Hour)
		other := lease()
		other.Files[0] = pdf("lease.pdf", "a higher rent")
		for _, c := range []send.Contract{lease(), other} {
			_, err := w.muchLater().Send(t.Context(), "k", c)
			require.ErrorContains(t, err, "may no longer list")
		}
		assert.Zero(t, w.billed())
	})
	t.Run("frees the key", func(t *testing.T) {
		w := newWorld(t)
		w.abandonCreate("k", lease())
		_, err := w.muchLater().Resume(t.Context(), "k")
		require.ErrorIs(t, err, send.ErrNoEnvelope)
		other := lease()
		other.Title = "Loan"
		e, err := w.muchLater().Send(t.Context(), "k", other)
		require.NoError(t, err)
		assert.Equal(t, "Loan", e.Title)
		assert.Equal(t, 1, w.srv.Calls()["uploadDocument"])
	})
	t.Run("is pending while the list cannot be read", func(t *testing.T) {
		w := newWorld(t)
		w.abandonCreate("k", lease())
		w.srv.FailNext("listEnvelopes", client.Error{StatusCode: http.StatusTeapot})
		_, err := w.muchLater().Send(t.Context(), "k", lease())
		require.ErrorIs(t, err, send.ErrPending)
		assert.Zero(t, w.billed())
	})
	t.Run("is pending when the context ends", func(t *testing.T) {
		w := newWorld(t)
		w.abandonCreate("k", lease())
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, err := w.sender().Resume(ctx, "k")
		require.ErrorIs(t, err, send.ErrPending)
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestALostCreateIsFoundAfterAPersonHasChangedAndSentItsDraft(t *testing.T) {
	for _, later := range []time.Duration{0, 25 * time.Hour} {
		t.Run(later.String(), func(t *testing.T) {
			w := newWorld(t)
			changed := lease()
			changed.Signers = append(changed.Signers, send.Signer{Name: "Eva", Email: "eva@example.com"})
			c, ids := w.srv.Client(), map[string]string{}
			for _, key := range []string{"same", "changed", "found"} {
				w.abandonCreate(key, lease())()
				page, err := c.ListEnvelopes(t.Context(), client.ListEnvelopesParams{})
				require.NoError(t, err)
				ids[key] = page.Content[0].ID
				_, err = c.AddSigner(t.Context(), ids[key], client.AddSignerRequest{Name: "Eva", Email: "eva@example.com"})
				require.NoError(t, err)
				_, err = c.SendEnvelope(t.Context(), ids[key])
				require.NoError(t, err)
			}
			w.srv.Advance(later)

			same, err := w.muchLater().Send(t.Context(), "same", lease())
			require.NoError(t, err)
			found, err := w.muchLater().Find(t.Context(), "found")
			require.NoError(t, err)
			assert.Equal(t, []string{ids["same"], ids["found"]}, []string{same.ID, found.ID})
			_, err = w.muchLater().Send(t.Context(), "changed", changed)
			require.ErrorIs(t, err, send.ErrKeyReused)
			assert.Equal(t, 3, w.billed())
		})
	}
}

func TestAnEnvelopeThatCannotBeOpenedDoesNotHideTheKeys(t *testing.T) {
	w := newWorld(t)
	w.abandonCreate("k", lease())()
	_, err := w.sender().Draft(t.Context(), "newer", lease())
	require.NoError(t, err)
	w.srv.FailNext("listEnvelopeDocuments", client.Error{StatusCode: http.StatusTeapot})
	_, err = w.muchLater().Send(t.Context(), "k", lease())
	require.NoError(t, err)
	assert.Equal(t, 2, w.billed())
}

func TestCreatesThatKeepFailingEndAsPending(t *testing.T) {
	w := newWorld(t)
	for range 2 {
		w.srv.FailNext("createEnvelope", client.Error{StatusCode: http.StatusInternalServerError})
	}
	_, err := send.New(w.srv.Client(), w.ledger, send.WithSettleTime(time.Second)).Send(t.Context(), "k", lease())
	require.Error(t, err)
	if w.srv.Calls()["createEnvelope"] == 2 { // a stalled machine can use up a create's time first
		require.ErrorIs(t, err, send.ErrPending)
	}
	assert.Zero(t, w.billed())
}
