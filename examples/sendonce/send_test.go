package main

import (
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

func Example() {
	main()
	// Output: two answers lost; envelopes: 1, SENT: 1
}

func TestOneEnvelopeIsSentWhateverFails(t *testing.T) {
	gateway := client.Error{StatusCode: http.StatusBadGateway}
	for name, tc := range map[string]struct {
		fault       func(*bbsigntest.Server)
		crashAtSave int
	}{
		"upload's answer lost": {fault: func(s *bbsigntest.Server) { s.LoseNextReply("uploadDocument") }},
		"create never arrived": {fault: func(s *bbsigntest.Server) { s.FailNext("createEnvelope", gateway) }},
		"send never arrived":   {fault: func(s *bbsigntest.Server) { s.FailNext("sendEnvelope", gateway) }},
		"create's answer lost, list down": {fault: func(s *bbsigntest.Server) {
			s.LoseNextReply("createEnvelope")
			s.FailNext("listEnvelopes", gateway)
		}},
		"send's answer lost, read down": {fault: func(s *bbsigntest.Server) {
			s.LoseNextReply("sendEnvelope")
			s.FailNext("getEnvelope", gateway)
		}},
		"crash before the create": {crashAtSave: 1},
		"crash after the create":  {crashAtSave: 2},
	} {
		t.Run(name, func(t *testing.T) {
			srv := bbsigntest.NewServer()
			defer srv.Close()
			c := srv.Client(client.WithMaxRetries(0))
			if tc.fault != nil {
				tc.fault(srv)
			}
			row := record{ID: "42", Title: "Lease", PDF: bbsigntest.PDF("Lease"), Signer: client.CreateSignerSpec{Name: "Ana", Email: "ana@example.com"}}
			saves := 0
			attempt := func() error {
				loaded := row
				return sendOnce(t.Context(), c, &loaded, func(r record) error {
					if saves++; saves == tc.crashAtSave {
						return errors.New("crash")
					}
					row = r
					return nil
				})
			}

			require.Error(t, attempt())
			if errors.Is(attempt(), errTryLater) {
				assert.Equal(t, 1, srv.Calls()["createEnvelope"], "no second create while the first may still land")
				row.CreateBegan = row.CreateBegan.Add(-createSettles)
			}
			require.NoError(t, attempt())
			require.NoError(t, attempt())

			stats, err := c.GetEnvelopeStats(t.Context(), client.GetEnvelopeStatsParams{})
			require.NoError(t, err)
			assert.Equal(t, &client.EnvelopeStats{Total: 1, Sent: 1}, stats)
		})
	}
}
