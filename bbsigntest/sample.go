package bbsigntest

import (
	"bytes"
	"cmp"
	"math"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/api"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/pdf"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// PDF returns a valid PDF of one page that shows text. A character outside Latin-1
// shows as a question mark.
func PDF(text string) []byte { return pdf.Page(text) }

// A Sample describes an envelope for [Server.Seed] or [WithSample]. The zero value
// is a contract with one document and two signers. Its signing links never run out.
type Sample struct {
	// ID is a UUID. The default is random.
	ID string
	// Title is "Service agreement" by default.
	Title string
	// Signers are ana@example.com and luis@example.com by default.
	Signers []client.CreateSignerSpec
	// Files are the documents. The default is one, contract.pdf.
	Files []File
	// Labels may have any keys: the sample creates them.
	Labels map[string]string
	// Sequential has the signers sign in turn. One with no SignOrder gets their position.
	Sequential bool
	// OTP has each signer need a one-time code to sign through the API.
	OTP bool
	// ExpiresAt is never by default.
	ExpiresAt time.Time
	// Draft keeps the envelope from being sent.
	Draft bool
}

// A File is a document of a [Sample].
type File struct {
	Name string
	// Content is a PDF. The default is a page that shows the name.
	Content []byte
}

// Seed creates an envelope, sends it, and returns its id. It raises the same events
// as the API does but makes no requests, so it is quick enough for thousands.
func (s *Server) Seed(sample Sample) (envelopeID string, err error) {
	envelopeID, err = sample.seed(s.state().service)
	return envelopeID, named(err)
}

func (sample Sample) seed(service *api.Service) (envelopeID string, err error) {
	if len(sample.Signers) == 0 {
		sample.Signers = []client.CreateSignerSpec{{Name: "Ana Ruiz", Email: "ana@example.com"}, {Name: "Luis Peña", Email: "luis@example.com"}}
	}
	if len(sample.Files) == 0 {
		sample.Files = []File{{Name: "contract.pdf"}}
	}
	req := wire.CreateEnvelopeRequest{
		Title: cmp.Or(sample.Title, "Service agreement"), Labels: sample.Labels, ExpiresAt: sample.ExpiresAt,
		SequentialSigning: sample.Sequential, OTPRequired: sample.OTP, LinkTTLHours: math.MaxInt32,
	}
	for i, signer := range sample.Signers {
		if sample.Sequential {
			signer.SignOrder = cmp.Or(signer.SignOrder, int32(i+1))
		}
		req.Signers = append(req.Signers, wire.CreateSignerSpec(signer))
	}
	files := make([]wire.File, len(sample.Files))
	for i, f := range sample.Files {
		files[i] = wire.File{Name: f.Name, Content: bytes.Clone(f.Content)}
		if f.Content == nil {
			files[i].Content = PDF(f.Name)
		}
	}
	return service.Seed(sample.ID, req, files, sample.Draft)
}
