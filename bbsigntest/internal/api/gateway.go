package api

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/internal/contract"
)

const signaturesAtOnce = 2

// A gateway takes requests to the service.
type gateway struct {
	service     *Service
	issuer      *Issuer
	signing     *semaphore.Weighted
	storagePort string
}

// NewHandler returns the API's origin: the token endpoint, the contract and every operation.
func NewHandler(s *Service, issuer *Issuer, tap *Tap, storagePort int) http.Handler {
	g := &gateway{s, issuer, semaphore.NewWeighted(signaturesAtOnce), strconv.Itoa(storagePort)}
	mux := http.NewServeMux()
	mux.Handle("POST "+TokenPath, tap.Wrap(OpToken, issuer))
	mux.HandleFunc("GET /v3/api-docs", func(w http.ResponseWriter, _ *http.Request) {
		wire.Reply{Status: http.StatusOK, Body: []byte(contract.JSON)}.Send(w)
	})
	for _, route := range wire.Routes {
		mux.Handle(route.Pattern, tap.Wrap(route.Operation, g.handler(route)))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		wire.NotFound("no operation has this method and path").Send(w, r, s.clock.Now())
	})
	return mux
}

func (g *gateway) handler(route wire.Route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := g.serve(w, r, route)
		if err == nil {
			reply.Send(w)
			return
		}
		refusal, ok := errors.AsType[*wire.Refusal](err)
		if !ok {
			refusal = wire.Refuse(http.StatusInternalServerError, "INTERNAL_ERROR", "%v", err)
		}
		refusal.Send(w, r, g.service.clock.Now())
	}
}

func (g *gateway) serve(w http.ResponseWriter, r *http.Request, route wire.Route) (wire.Reply, error) {
	role, err := g.issuer.authorize(r, route)
	if err != nil {
		return wire.Reply{}, err
	}
	if route.Operation == wire.OpSubmitSignature {
		if !g.signing.TryAcquire(1) {
			return wire.Reply{}, &wire.Refusal{
				Status: http.StatusServiceUnavailable, Code: wire.ErrorCodeSigningBusy,
				Message: "two signatures are being made already", RetryAfter: time.Second,
			}
		}
		defer g.signing.Release(1)
	}
	call, err := route.Bind(r)
	if err != nil {
		return wire.Reply{}, err
	}
	// Callers in different containers know the emulator by different names.
	host := (&url.URL{Host: r.Host}).Hostname()
	caller := session{g.service, role, "http://" + net.JoinHostPort(host, g.storagePort)}
	if lost, ok := w.(nowhere); ok && lost.delay > 0 {
		clock := g.service.clock
		clock.At(clock.Now().Add(lost.delay), func() { _, _ = caller.run(call) }) // there is nobody to tell
		return wire.Reply{}, nil
	}
	return caller.run(call)
}
