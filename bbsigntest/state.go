package bbsigntest

import (
	"net/http"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/api"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/clock"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/dispatch"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
)

// A state is the part of a [Server] that [Server.Reset] replaces.
type state struct {
	clock        *clock.Clock
	service      *api.Service
	bucket       *storage.Bucket
	dispatcher   *dispatch.Dispatcher
	api, storage http.Handler
}

func (s *Server) state() *state { return s.current.Load() }

func (s *Server) newState() *state {
	st := &state{clock: clock.New(0)}
	st.bucket = storage.New(st.clock.Now)
	st.dispatcher = dispatch.New(st.clock, dispatch.NewSender(s.cfg.allowedHosts, s.cfg.deliveryTimeout), s.cfg.logger)
	st.service = api.NewService(s.cfg.organization, st.clock, st.bucket, st.dispatcher.Publish)
	st.api = api.NewHandler(st.service, s.issuer, s.tap, s.storagePort)
	st.storage = s.tap.Wrap(api.OpDownload, st.bucket)
	return st
}

func (st *state) stop() {
	st.clock.Stop()
	st.dispatcher.Close()
}

// Reset makes the server as it was at its start: a new organization, with no envelopes,
// subscriptions, faults or counted calls, at the wall clock's time. Its addresses,
// credentials and bearer tokens stay good.
func (s *Server) Reset() {
	s.current.Swap(s.newState()).stop()
	s.tap.ResetCalls()
}
