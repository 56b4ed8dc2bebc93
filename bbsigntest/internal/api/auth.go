package api

import (
	"crypto/rand"
	"crypto/subtle"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

// TokenPath is where tokens are issued.
const TokenPath = "/realms/bbsign/protocol/openid-connect/token"

const tokenLife = 300 * time.Second

// A Role may do all that the ones before it may.
type Role int

// The workspace roles.
const (
	Viewer Role = iota
	Auditor
	Contributor
	Manager
)

// ClientIDs has the id of each role's credential.
var ClientIDs = []string{Viewer: "bbsigntest-viewer", Auditor: "bbsigntest-auditor", Contributor: "bbsigntest-contributor", Manager: "bbsigntest-manager"}

// leastRole has the operations that a viewer may not use.
var leastRole = map[string]Role{
	wire.OpGetEvidenceCertificate:      Auditor,
	wire.OpDownloadEvidenceCertificate: Auditor,
	wire.OpRestoreEnvelopeDocument:     Auditor,
	wire.OpCreateEnvelope:              Contributor,
	wire.OpAddSigner:                   Contributor,
	wire.OpUploadDocument:              Contributor,
	wire.OpUploadEnvelopeDocument:      Contributor,
	wire.OpSendEnvelope:                Contributor,
	wire.OpCancelEnvelope:              Manager,
}

// An Issuer is the token endpoint. It is safe for concurrent use.
type Issuer struct {
	secret string
	now    func() time.Time

	mu     sync.Mutex
	grants map[string]grant // by token
}

type grant struct {
	role Role
	ends time.Time
}

// NewIssuer returns an issuer whose credentials all have this secret.
func NewIssuer(secret string, now func() time.Time) *Issuer {
	return &Issuer{secret: secret, now: now, grants: map[string]grant{}}
}

// ExpireTokens ends every token issued so far.
func (is *Issuer) ExpireTokens() {
	is.mu.Lock()
	defer is.mu.Unlock()
	clear(is.grants)
}

type tokenReply struct {
	AccessToken string `json:"access_token,omitzero"`
	TokenType   string `json:"token_type,omitzero"`
	ExpiresIn   int    `json:"expires_in,omitzero"`
	Error       string `json:"error,omitzero"`
}

func (is *Issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, reply := is.issue(r)
	wire.Reply{Status: status, Body: wire.Encode(reply)}.Send(w)
}

func (is *Issuer) issue(r *http.Request) (int, tokenReply) {
	role := slices.Index(ClientIDs, r.PostFormValue("client_id"))
	if role < 0 || subtle.ConstantTimeCompare([]byte(r.PostFormValue("client_secret")), []byte(is.secret)) == 0 {
		return http.StatusUnauthorized, tokenReply{Error: "invalid_client"}
	}
	if r.PostFormValue("grant_type") != "client_credentials" {
		return http.StatusBadRequest, tokenReply{Error: "unsupported_grant_type"}
	}
	is.mu.Lock()
	defer is.mu.Unlock()
	now, token := is.now(), rand.Text()
	maps.DeleteFunc(is.grants, func(_ string, g grant) bool { return !now.Before(g.ends) })
	is.grants[token] = grant{Role(role), now.Add(tokenLife)}
	return http.StatusOK, tokenReply{AccessToken: token, TokenType: "Bearer", ExpiresIn: int(tokenLife.Seconds())}
}

// authorize returns the caller's role, if that allows the route.
func (is *Issuer) authorize(r *http.Request, route wire.Route) (Role, error) {
	if route.Public {
		return Viewer, nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	is.mu.Lock()
	defer is.mu.Unlock()
	switch g, ok := is.grants[token]; {
	case !ok || !strings.EqualFold(scheme, "Bearer") || !is.now().Before(g.ends):
		return Viewer, &wire.Refusal{Status: http.StatusUnauthorized}
	case g.role < leastRole[route.Operation]:
		return g.role, roleTooLow(route.Operation)
	default:
		return g.role, nil
	}
}

// roleTooLow returns the refusal of a role that an operation is above. Three
// operations answer as if what they were asked for did not exist.
func roleTooLow(operation string) *wire.Refusal {
	switch operation {
	case wire.OpGetEvidenceCertificate, wire.OpDownloadEvidenceCertificate:
		return wire.NotFound("the envelope does not exist")
	case wire.OpCreateEnvelope:
		return wire.Refuse(http.StatusNotFound, wire.ErrorCodeWorkspaceNotFound, "the workspace does not exist")
	}
	return &wire.Refusal{Status: http.StatusForbidden}
}
