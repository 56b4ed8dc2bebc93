package send

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// A fingerprint tells contracts apart by digests, so that a ledger holds nothing of their
// text. Ledgers keep it, so how it is made must never change.
type fingerprint struct {
	Title     string `json:"title"`
	Signers   string `json:"signers"`
	Files     string `json:"files"`
	FileNames string `json:"fileNames"`
}

func fingerprintOf(o *order) fingerprint {
	var contents, names []string
	for _, d := range o.files {
		contents, names = append(contents, d.sha256), append(names, d.name)
	}
	return fingerprint{digest(o.request.Title), signersDigest(o.request.Signers), digest(contents...), digest(names...)}
}

func signersDigest(signers []client.CreateSignerSpec) string {
	lines := make([]string, len(signers))
	for i, s := range signers {
		lines[i] = fmt.Sprintf("%d %s %s", s.SignOrder, strings.ToLower(s.Email), s.Name)
	}
	slices.Sort(lines)
	return digest(lines...)
}

func digest(lines ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return hex.EncodeToString(sum[:])
}

// differences names the parts in which two contracts differ. A file under another name
// is the same file.
func (f fingerprint) differences(other fingerprint) (parts []string) {
	if f.Title != other.Title {
		parts = append(parts, "another title")
	}
	if f.Signers != other.Signers {
		parts = append(parts, "other signers")
	}
	if f.Files != other.Files {
		parts = append(parts, "other files")
	}
	return parts
}

// resembles reports whether e has the contract's title and signers.
func (f fingerprint) resembles(e client.Envelope) bool {
	signers := make([]client.CreateSignerSpec, len(e.Signers))
	for i, s := range e.Signers {
		signers[i] = client.CreateSignerSpec{Name: s.Name, Email: s.Email, SignOrder: s.SignOrder}
	}
	return f.Title == digest(e.Title) && f.Signers == signersDigest(signers)
}
