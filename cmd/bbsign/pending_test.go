package main_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

// createdAgo has the list say that every envelope is so old.
func createdAgo(age time.Duration) bbsigntest.Option {
	then := fmt.Sprintf(`"createdAt":%q`, time.Now().Add(-age).Format(time.RFC3339))
	return bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet || r.URL.Path != "/api/v1/envelopes" {
				next.ServeHTTP(w, r)
				return
			}
			answer := httptest.NewRecorder()
			next.ServeHTTP(answer, r)
			fmt.Fprint(w, regexp.MustCompile(`"createdAt":"[^"]*"`).ReplaceAllString(answer.Body.String(), then))
		})
	})
}

type awaitedSigner struct {
	Email, Status       string
	WaitingHours        int
	LinksMayHaveExpired bool
}

func TestPendingSaysWhoHasNotSignedAndForHowLong(t *testing.T) {
	s := newShell(t, createdAgo(80*time.Hour))
	assert.JSONEq(t, "[]", s.ok("envelopes", "pending", "--json"))
	s.seedSigned(bbsigntest.Sample{})
	id := strings.TrimSpace(s.ok(s.lease("--signer", "Luis <luis@example.com>", "--signer", "Eva <eva@example.com>", "--sequential")...))
	assert.Regexp(t, id+` +3d 8h \* +NOTIFIED +Ruiz, Ana \(Legal\) <ana@example.com> +lease\n.* later turn`, s.ok("envelopes", "pending"))

	require.NoError(t, s.srv.Sign(id, "ana@example.com"))
	assert.Equal(t, []awaitedSigner{{"luis@example.com", "NOTIFIED", 0, true}, {"eva@example.com", "PENDING", 0, true}},
		decode[[]awaitedSigner](t, s.ok("envelopes", "pending", "--json")))
}

func TestPendingKeepsTextAsTextInASpreadsheet(t *testing.T) {
	s := newShell(t)
	title := "=" + strings.Repeat("ñ", 5000)
	s.ok(s.lease("--title", title, "--signer", "@Luis <luis@example.com>")...)
	out := s.ok("envelopes", "pending", "--csv")
	assert.True(t, strings.HasPrefix(out, "\ufeffenvelope_id,title,name,"))
	assert.Equal(t, 2, strings.Count(out, ",'"+title+","))
	assert.Regexp(t, `,'@Luis,luis@example.com,NOTIFIED,[-\d :]+,0,false\n$`, out)
}
