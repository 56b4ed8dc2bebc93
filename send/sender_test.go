package send_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

func TestSendingAgainReturnsTheEnvelopeAsItIsNow(t *testing.T) {
	w := newWorld(t)
	c := lease()
	first := w.send("k", c)
	assert.Equal(t, events.EnvelopeStatusSent, first.Status)
	assert.Equal(t, events.SignerStatusNotified, first.Signers[0].Status)

	require.NoError(t, w.srv.SignAll(first.ID))
	w.srv.ResetCalls()
	c.Expires, c.Files[0].Name, c.Signers[0].Email = time.Now().Add(-time.Hour), "renamed.pdf", "ANA@example.com "
	again := w.send("k", c)
	assert.Equal(t, first.ID, again.ID)
	assert.Equal(t, events.EnvelopeStatusCompleted, again.Status)
	assert.Equal(t, map[string]int{"token": 1, "getEnvelope": 1}, w.srv.Calls())
}

func TestKeysAreAnyTextAndTheirCaseMatters(t *testing.T) {
	w := newWorld(t)
	keys := []string{"a", "A", "a ", "../a", "CON", "\x00\xff", strings.Repeat("ñ", 5000)}
	for range 2 {
		for _, key := range keys {
			w.send(key, lease())
		}
	}
	assert.Equal(t, len(keys), w.billed())
	_, err := w.sender().Send(t.Context(), "", lease())
	require.ErrorIs(t, err, client.ErrInvalidArgument)
}

func TestAKeyIsForOneContract(t *testing.T) {
	w := newWorld(t)
	id := w.send("k", lease()).ID
	for want, change := range map[string]func(*send.Contract){
		"another title": func(c *send.Contract) { c.Title = "Loan" },
		"other signers": func(c *send.Contract) { c.Signers[1].Email = "eva@example.com" },
		"other files":   func(c *send.Contract) { c.Files[0] = pdf("lease.pdf", "a higher rent") },
	} {
		c := lease()
		change(&c)
		_, fromSend := w.sender().Send(t.Context(), "k", c)
		_, fromCheck := w.sender().Check(t.Context(), "k", c)
		for _, err := range []error{fromSend, fromCheck} {
			require.ErrorIs(t, err, send.ErrKeyReused)
			require.EqualError(t, err, "send: envelope "+id+": the key was used for another contract, with "+want)
		}
	}
	assert.Equal(t, 1, w.billed())
}

func TestARefusedCreateLeavesTheKeyFreeAndItsUploadInUse(t *testing.T) {
	w := newWorld(t)
	for range 2 {
		w.srv.FailNext("createEnvelope", overQuota)
		_, err := w.sender().Send(t.Context(), "k", lease())
		require.ErrorContains(t, err, "QUOTA_EXCEEDED")
		require.NotErrorIs(t, err, send.ErrPending)
	}
	_, err := w.sender().Resume(t.Context(), "k")
	require.ErrorIs(t, err, send.ErrNoEnvelope)

	c := lease()
	c.Title = "Loan"
	assert.Equal(t, "Loan", w.send("k", c).Title)
	assert.Equal(t, 1, w.srv.Calls()["uploadDocument"])
}

func TestAFreeKeyTakesOtherFilesAndOutlivesItsUploads(t *testing.T) {
	w := newWorld(t)
	for _, key := range []string{"renamed", "lapsed"} {
		w.srv.FailNext("createEnvelope", overQuota)
		_, err := w.sender().Send(t.Context(), key, lease())
		require.Error(t, err)
	}
	c := lease()
	c.Files[0].Name = "final.pdf"
	documents, err := w.srv.Client().ListEnvelopeDocuments(t.Context(), w.send("renamed", c).ID)
	require.NoError(t, err)
	assert.Equal(t, "final.pdf", documents[0].Filename)

	w.srv.Advance(25 * time.Hour)
	w.send("lapsed", lease())
	assert.Equal(t, 2, w.billed())
}

func TestARecordedEnvelopeThatIsGoneIsNotSentAgain(t *testing.T) {
	w := newWorld(t)
	id := w.send("k", lease()).ID
	other := bbsigntest.NewServer()
	defer other.Close()
	_, err := send.New(other.Client(), w.ledger).Send(t.Context(), "k", lease())
	require.ErrorIs(t, err, client.ErrNotFound)
	require.ErrorContains(t, err, id)
	assert.Zero(t, other.Calls()["uploadDocument"])
}

func TestResumeSendsADraftWithNoFiles(t *testing.T) {
	w := newWorld(t)
	w.srv.FailNext("sendEnvelope", overQuota)
	_, err := w.sender().Send(t.Context(), "k", lease())
	failed, ok := errors.AsType[*send.EnvelopeError](err)
	require.True(t, ok, err)

	found, err := w.sender().Find(t.Context(), "k")
	require.NoError(t, err)
	assert.Equal(t, events.EnvelopeStatusDraft, found.Status)
	e, err := w.sender().Resume(t.Context(), "k")
	require.NoError(t, err)
	assert.Equal(t, failed.EnvelopeID, e.ID)
	assert.Equal(t, events.EnvelopeStatusSent, e.Status)
}

func TestCheckTellsWhatSendWouldFindWithNoRequest(t *testing.T) {
	w := newWorld(t)
	draft, err := w.sender().Draft(t.Context(), "drafted", lease())
	require.NoError(t, err)
	assert.Equal(t, events.EnvelopeStatusDraft, draft.Status)
	w.abandonCreate("lost", lease())
	w.srv.ResetCalls()

	for key, want := range map[string]string{"new": "", "drafted": draft.ID} {
		id, err := w.sender().Check(t.Context(), key, lease())
		require.NoError(t, err)
		assert.Equal(t, want, id)
	}
	_, err = w.sender().Check(t.Context(), "lost", lease())
	require.ErrorIs(t, err, send.ErrPending)
	assert.Empty(t, w.srv.Calls())
}

func TestConcurrentCallersShareOneEnvelope(t *testing.T) {
	w := newWorld(t)
	c, ids := lease(), make([]string, 24)
	var callers sync.WaitGroup
	for i := range ids {
		callers.Go(func() {
			if e, err := send.New(w.srv.Client(), send.Dir(w.dir)).Send(t.Context(), "k", c); assert.NoError(t, err) {
				assert.Equal(t, events.EnvelopeStatusSent, e.Status)
				ids[i] = e.ID
			}
		})
	}
	callers.Wait()
	for _, id := range ids {
		assert.Equal(t, ids[0], id)
	}
	assert.Equal(t, 1, w.srv.Calls()["createEnvelope"])
	assert.Less(t, w.srv.Calls()["uploadDocument"], len(ids)/2)
}

// A failingLedger stops working at one of its writes, which it may still carry out.
type failingLedger struct {
	send.Ledger
	writesLeft int
	carriesOut bool
}

func (l *failingLedger) Write(ctx context.Context, id string, after int64, record []byte) (err error) {
	if l.writesLeft--; l.writesLeft >= 0 || l.writesLeft == -1 && l.carriesOut {
		err = l.Ledger.Write(ctx, id, after, record)
	}
	if l.writesLeft < 0 {
		return errors.New("the disk is gone")
	}
	return err
}

func TestALedgerThatFailsAtAnyWriteCostsNoSecondEnvelope(t *testing.T) {
	w := newWorld(t)
	for i := range 6 {
		key := string(rune('a' + i))
		_, err := send.New(w.srv.Client(), &failingLedger{w.ledger, i / 2, i%2 == 0}).Send(t.Context(), key, lease())
		require.ErrorContains(t, err, "the disk is gone")
		_, named := errors.AsType[*send.EnvelopeError](err)
		assert.Equal(t, w.billed() > i, named, "an envelope that is billed is named")

		_, err = w.muchLater().Send(t.Context(), key, lease())
		require.NoError(t, err)
		assert.Equal(t, i+1, w.billed())
	}
}

func TestAFileThatCanOnlySeekIsSentFromItsStart(t *testing.T) {
	w := newWorld(t)
	c := lease()
	c.Files[0].Content = struct{ io.ReadSeeker }{c.Files[0].Content}
	_, err := io.Copy(io.Discard, c.Files[0].Content)
	require.NoError(t, err)
	assert.Equal(t, w.send("k", c).ID, w.send("k", lease()).ID)
}

// A changingLedger stands for an editor that saves a file between its check and its upload.
type changingLedger struct {
	send.Ledger
	file []byte
}

func (l changingLedger) Write(ctx context.Context, id string, after int64, record []byte) error {
	l.file[len(l.file)/2]++
	return l.Ledger.Write(ctx, id, after, record)
}

func TestAFileThatChangesAfterItsCheckIsNotSent(t *testing.T) {
	w := newWorld(t)
	c, file := lease(), bbsigntest.PDF("the lease")
	c.Files[0].Content = bytes.NewReader(file)
	_, err := send.New(w.srv.Client(), changingLedger{w.ledger, file}).Send(t.Context(), "k", c)
	require.ErrorContains(t, err, "the file changed")
	assert.Zero(t, w.billed())
}

func TestARefusalNamesTheLinkLifetimeThatTheCallerDidNotChoose(t *testing.T) {
	w := newWorld(t)
	c := lease()
	c.Expires = time.Now().Add(1000 * time.Hour)
	w.srv.FailNext("createEnvelope", client.Error{StatusCode: http.StatusBadRequest, Code: client.ErrorCodeValidationFailed})
	_, err := w.sender().Send(t.Context(), "k", c)
	assert.ErrorContains(t, err, "links were to last 1000 hours")
}

func TestADraftThatLacksWhatIsAskedForIsNotSent(t *testing.T) {
	w := newWorld(t)
	c := lease()
	c.OTP = new(false)
	_, err := w.sender().Draft(t.Context(), "k", c)
	require.NoError(t, err)
	c.OTP, c.Sequential, c.Expires = new(true), true, time.Now().Add(time.Hour)
	_, err = w.sender().Send(t.Context(), "k", c)
	require.ErrorIs(t, err, send.ErrKeyReused)
	require.ErrorContains(t, err, "no one-time code and no order of signing and no expiry")
	assert.Zero(t, w.srv.Calls()["sendEnvelope"])
}

func TestADraftPastItsExpirySaysWhatToDo(t *testing.T) {
	w := newWorld(t)
	c := lease()
	c.Expires = time.Now().Add(time.Hour)
	_, err := w.sender().Draft(t.Context(), "k", c)
	require.NoError(t, err)
	w.srv.Advance(2 * time.Hour)
	_, err = w.sender().Resume(t.Context(), "k")
	assert.ErrorContains(t, err, "cancel it, and send the contract under a new key")
}

func TestADraftWhoseLinksEndTooSoonIsNotSent(t *testing.T) {
	const day = 24 * time.Hour
	w := newWorld(t)
	for name, tc := range map[string]struct {
		drafted, asked time.Duration
		expires        time.Time
		refused        bool
	}{
		"the default, then longer":  {asked: 30 * day, refused: true},
		"a week, then longer":       {drafted: 7 * day, asked: 8 * day, refused: true},
		"an hour, then the default": {drafted: time.Hour, refused: true},
		"the same":                  {drafted: 7 * day, asked: 7 * day},
		"until the expiry":          {asked: 30 * day, expires: time.Now().Add(9 * day)},
	} {
		c := lease()
		c.LinkTTL, c.Expires = tc.drafted, tc.expires
		_, err := w.sender().Draft(t.Context(), name, c)
		require.NoError(t, err)
		c.LinkTTL = tc.asked
		if _, err = w.sender().Send(t.Context(), name, c); tc.refused {
			require.ErrorContains(t, err, "a draft with links that end sooner", name)
		} else {
			require.NoError(t, err, name)
		}
	}
}
