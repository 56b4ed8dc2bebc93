package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/storage"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

// AgreementCopyID is the id of the one published agreement.
const AgreementCopyID = "a9ee3e47-0000-4000-8000-000000000001"

func (s *Service) addWorkspace(name string) {
	s.workspaces = append(s.workspaces, wire.WorkspaceSummary{
		ID: uuid.NewString(), OrgID: s.orgID, Name: name,
		IsGeneral: len(s.workspaces) == 0, GroupsReady: true, CreatedAt: s.started,
	})
}

// workspace finds a workspace. No id means General.
func (s *Service) workspace(id string) (*wire.WorkspaceSummary, error) {
	i := slices.IndexFunc(s.workspaces, func(w wire.WorkspaceSummary) bool { return id == "" || strings.EqualFold(w.ID, id) })
	if i < 0 {
		return nil, wire.Refuse(http.StatusNotFound, wire.ErrorCodeWorkspaceNotFound, "workspace %q does not exist", id)
	}
	return &s.workspaces[i], nil
}

func (s session) ListWorkspaces() ([]wire.WorkspaceSummary, error) {
	return s.workspaces, nil
}

func (s session) GetAgreementCopy(id string) (wire.AgreementCopy, error) {
	if id != AgreementCopyID {
		return wire.AgreementCopy{}, wire.NotFound("agreement copy %s does not exist", id)
	}
	const content = "# Consent to sign electronically\n\nThis is the emulator's sample. It binds nobody.\n"
	return wire.AgreementCopy{
		ID: id, AgreementType: "ESIGN_CONSENT", Scope: "PLATFORM", Status: "PUBLISHED", Version: 1, Language: "en",
		Content: content, ContentType: "text/markdown", ContentSHA256: storage.Hash([]byte(content)),
		PublishedAt: s.started, PublishedBy: wire.AgreementPublisher{Type: "PLATFORM"},
		ArchiveRetainUntil: s.started.AddDate(10, 0, 0),
	}, nil
}
