package bbsigntest

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/api"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/pdf"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// AgreementCopyID is the id of the one agreement that a [Server] has published.
const AgreementCopyID = api.AgreementCopyID

// A Server is one organization's bb-sign, held in memory. It is safe for concurrent use.
type Server struct {
	// URL is the API's base URL, as in BBSIGN_BASE_URL.
	URL string
	// TokenURL is the token endpoint, as in BBSIGN_TOKEN_URL.
	TokenURL string
	// ClientID and ClientSecret are the credential of a [Manager], who may do everything.
	ClientID, ClientSecret string

	cfg         *config
	storagePort int
	issuer      *api.Issuer
	tap         *api.Tap
	current     atomic.Pointer[state]
	origins     []*http.Server
	serving     sync.WaitGroup
}

// NewServer starts a server, which the caller must close. It panics where [Start]
// returns an error.
func NewServer(opts ...Option) *Server {
	return must(Start(opts...))
}

// Start starts a server, which the caller must close. It fails if an option is
// wrong or the address is taken.
func Start(opts ...Option) (*Server, error) {
	cfg, err := newConfig(opts)
	if err != nil {
		return nil, named(err)
	}
	apiListener, storageListener, err := listen(cfg.address, cfg.storagePort)
	if err != nil {
		return nil, named(err)
	}

	s := &Server{
		URL: originOf(apiListener), TokenURL: originOf(apiListener) + api.TokenPath,
		ClientID: api.ClientIDs[Manager], ClientSecret: cfg.clientSecret,
		cfg: cfg, storagePort: addressOf(storageListener).Port, tap: api.NewTap(),
	}
	s.issuer = api.NewIssuer(cfg.clientSecret, s.Now)
	s.current.Store(s.newState())
	s.serve(apiListener, func(w http.ResponseWriter, r *http.Request) { s.state().api.ServeHTTP(w, r) })
	s.serve(storageListener, func(w http.ResponseWriter, r *http.Request) { s.state().storage.ServeHTTP(w, r) })
	return s, nil
}

// listen opens the API's address, and a port beside it for storage.
func listen(address string, storagePort int) (forAPI, forStorage net.Listener, err error) {
	if forAPI, err = net.Listen("tcp", address); err != nil {
		return nil, nil, err
	}
	beside := addressOf(forAPI)
	beside.Port = storagePort
	if forStorage, err = net.Listen("tcp", beside.String()); err != nil {
		return nil, nil, cmp.Or(err, forAPI.Close())
	}
	return forAPI, forStorage, nil
}

func addressOf(l net.Listener) net.TCPAddr { return *l.Addr().(*net.TCPAddr) }

// originOf returns the URL by which this machine reaches l.
func originOf(l net.Listener) string {
	address := addressOf(l)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}

func (s *Server) serve(l net.Listener, h http.HandlerFunc) {
	origin := &http.Server{Handler: s.cfg.middleware(h), ReadHeaderTimeout: time.Minute}
	s.origins = append(s.origins, origin)
	s.serving.Go(func() { _ = origin.Serve(l) }) // ends with Close
}

// Close stops the server at once. It breaks off the requests and deliveries under
// way, so call [Server.Settle] first if they matter.
func (s *Server) Close() {
	s.state().stop()
	for _, origin := range s.origins {
		_ = origin.Close() // nothing is left to do about a failure
	}
	s.serving.Wait() // an origin that had yet to start still holds its port
}

// Client returns a client of this server with a [Manager]'s credential. Your options
// are applied last. It panics if [client.New] refuses them.
func (s *Server) Client(opts ...client.Option) *client.Client {
	wiring := []client.Option{client.WithEndpoints(s.URL, s.TokenURL), client.WithCredentials(s.ClientID, s.ClientSecret)}
	return must(client.New(append(wiring, opts...)...))
}

// SealCertificate returns the certificate that seals the signed copies and the evidence
// certificates, for seal.Verify. Its key is made on first use, and is shared by all the
// servers of a process.
func (s *Server) SealCertificate() *x509.Certificate { return pdf.Certificate() }

// Calls returns how often each operation has been requested, whatever the answer.
// The keys are the contract's operation ids, such as "listEnvelopes", and also
// "token" for the token endpoint and "download" for storage.
func (s *Server) Calls() map[string]int { return s.tap.Calls() }

// ResetCalls empties what [Server.Calls] returns.
func (s *Server) ResetCalls() { s.tap.ResetCalls() }

// named marks an error as this package's.
func named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("bbsigntest: %w", err)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
