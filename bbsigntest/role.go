package bbsigntest

import (
	"fmt"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/api"
)

// A Role is what a credential may do. Each includes the ones before it.
type Role int

// The workspace roles of bb-sign.
const (
	Viewer      = Role(api.Viewer)      // reads, and gets no download links and no evidence
	Auditor     = Role(api.Auditor)     // also downloads and restores
	Contributor = Role(api.Contributor) // also creates, uploads and sends
	Manager     = Role(api.Manager)     // also cancels
)

// Credentials returns a credential that has the given role:
//
//	viewer := srv.Client(client.WithCredentials(srv.Credentials(bbsigntest.Viewer)))
func (s *Server) Credentials(role Role) (id, secret string) {
	if role < Viewer || role > Manager {
		panic(fmt.Errorf("bbsigntest: %d is not a role", role))
	}
	return api.ClientIDs[role], s.ClientSecret
}
