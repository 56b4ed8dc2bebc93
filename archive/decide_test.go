package archive

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The contents in these tables stand for their own hashes.

func sealed(content string) *File { return &File{SHA256: content, Size: 1, Seal: Seal{Intact: true}} }

func unsealed(content string) *File { return &File{SHA256: content, Size: 1} }

func by(e Evidence, file *File) File { return file.confirmedBy(e) }

var (
	hashOfA    = []string{"A"}
	sealedA    = []File{by(EvidenceSeal, sealed("A"))}
	twiceA     = []File{by(EvidenceTwoDownloads, unsealed("A"))}
	swornToB   = new(by(EvidenceHash, sealed("B"))) // as an edited manifest might have it
	emptyStray = &File{SHA256: "of nothing"}
)

// String gives the action and its reason, what the manifest then says, and whether a receipt does.
func (d decision) String() string {
	text := strings.TrimSpace(fmt.Sprint(d.action, " ", d.reason))
	if d.file != nil {
		text += fmt.Sprintf(": %s by %q", d.file.SHA256, d.file.ConfirmedBy)
	}
	if d.record {
		text += ", on record"
	}
	return text
}

func TestDecide(t *testing.T) {
	for _, row := range []struct {
		when string
		facts
		want string
	}{
		// A file that was never stored.
		{"nothing is known of it", facts{}, `fetch`},
		{"an event gave its hash", facts{vouched: hashOfA}, `fetch`},
		{"bb-sign now offers another", facts{vouched: hashOfA, offered: "B"}, `wait hash-mismatch`},
		{"it is being prepared", facts{obstacle: ReasonPreparing}, `wait preparing`},
		{"its sealing failed", facts{obstacle: ReasonSealFailed}, `wait seal-failed`},
		{"the credential may not download", facts{obstacle: ReasonNotPermitted}, `wait not-permitted`},
		{"its download failed", facts{obstacle: ReasonFailed}, `wait failed`},
		{"the certificate is late", facts{obstacle: ReasonCertificatePending}, `wait certificate-pending`},
		{"the certificate failed, and can be reissued", facts{obstacle: ReasonCertificateFailed}, `wait certificate-failed`},
		{"the certificate failed, and no longer can be", facts{obstacle: ReasonCertificateFailed, archived: true}, `give up certificate-failed`},
		{"there is no certificate to have", facts{obstacle: ReasonCertificateUnavailable}, `give up certificate-unavailable`},
		{"bb-sign has deleted it", facts{obstacle: ReasonDeleted}, `give up deleted`},

		// A stored file that is on record.
		{"an event gave its hash", facts{stored: unsealed("A"), vouched: hashOfA}, `keep: A by "hash", on record`},
		{"the certificate's status gives its hash", facts{stored: unsealed("A"), offered: "A"}, `keep: A by "hash", on record`},
		{"it came with an intact seal", facts{stored: sealed("A"), kept: sealedA}, `keep: A by "seal", on record`},
		{"and then an event gave its hash", facts{stored: sealed("A"), kept: sealedA, vouched: hashOfA}, `keep: A by "hash", on record`},
		{"and the manifest says otherwise", facts{stored: sealed("A"), kept: sealedA, claimed: swornToB}, `keep: A by "seal", on record`},
		{"and bb-sign has deleted its own", facts{stored: sealed("A"), kept: sealedA, obstacle: ReasonDeleted}, `keep: A by "seal", on record`},
		{"only two downloads agreed", facts{stored: unsealed("A"), kept: twiceA}, `fetch: A by "two-downloads", on record`},
		{"and no better copy can be had now", facts{stored: unsealed("A"), kept: twiceA, obstacle: ReasonFailed}, `keep: A by "two-downloads", on record`},

		// A file that the records speak against.
		{"it is gone", facts{kept: sealedA}, `repair missing: A by "seal"`},
		{"it is gone, and so is its entry in the manifest", facts{vouched: hashOfA, promised: true}, `repair missing`},
		{"it has changed, though its seal is intact", facts{stored: sealed("B"), kept: sealedA}, `repair altered: A by "seal"`},
		{"it has changed, and the manifest with it", facts{stored: sealed("B"), kept: sealedA, claimed: swornToB}, `repair hash-mismatch: A by "seal"`},
		{"an event gives another hash", facts{stored: sealed("A"), kept: sealedA, claimed: sealed("A"), vouched: []string{"B"}}, `repair hash-mismatch: B by "hash"`},
		{"it has changed, and bb-sign's is in cold storage", facts{stored: sealed("B"), kept: sealedA, obstacle: ReasonArchived}, `wait archived: A by "seal"`},
		{"it has changed, and bb-sign has deleted its own", facts{stored: sealed("B"), kept: sealedA, obstacle: ReasonDeleted}, `give up deleted: A by "seal"`},

		// With nothing on record the manifest is heard, but it is no evidence.
		{"the manifest has the file", facts{stored: sealed("B"), claimed: swornToB}, `fetch: B by ""`},
		{"and bb-sign cannot give it for now", facts{stored: unsealed("B"), claimed: swornToB, obstacle: ReasonFailed}, `keep: B by ""`},
		{"it is sealed, and bb-sign's is in cold storage", facts{stored: sealed("B"), claimed: swornToB, obstacle: ReasonArchived}, `keep: B by ""`},
		{"it is not, so bb-sign's is worth a restore", facts{stored: unsealed("B"), claimed: swornToB, obstacle: ReasonArchived}, `wait archived: B by ""`},
		{"and bb-sign has deleted its own", facts{stored: sealed("B"), claimed: swornToB, obstacle: ReasonDeleted}, `keep: B by "", on record`},
		{"the manifest has another file", facts{stored: sealed("A"), claimed: swornToB}, `repair altered: B by ""`},
		{"and bb-sign has deleted its own", facts{stored: sealed("A"), claimed: swornToB, obstacle: ReasonDeleted}, `give up deleted: B by ""`},

		// With nothing on record and no manifest.
		{"a file is in the folder", facts{stored: sealed("A")}, `fetch: A by ""`},
		{"and bb-sign cannot give it for now", facts{stored: sealed("A"), obstacle: ReasonArchived}, `wait archived`},
		{"and it is the only copy, sealed or not", facts{stored: unsealed("A"), obstacle: ReasonDeleted}, `keep: A by "", on record`},
		{"but it is empty", facts{stored: emptyStray, obstacle: ReasonDeleted}, `give up deleted`},
	} {
		assert.Equal(t, row.want, decide(row.facts).String(), row.when)
	}
}

func TestAdmits(t *testing.T) {
	sealedB, twiceB := by(EvidenceSeal, sealed("B")), by(EvidenceTwoDownloads, unsealed("B"))
	for _, row := range []struct {
		when string
		facts
		download File
		want     bool
	}{
		{"it has bb-sign's hash, whatever its seal", facts{vouched: hashOfA}, *unsealed("A"), true},
		{"it lacks bb-sign's hash, whatever its seal", facts{vouched: hashOfA}, sealedB, false},
		{"it has another hash from bb-sign", facts{vouched: hashOfA}, by(EvidenceHash, sealed("B")), false},
		{"nothing is known, and two downloads agree", facts{}, twiceB, true},
		{"a sealed copy is gone, and this one is sealed", facts{kept: sealedA}, sealedB, true},
		{"a sealed copy is gone, and this one is not", facts{kept: sealedA}, twiceB, false},
		{"an unsealed copy is gone", facts{kept: twiceA}, twiceB, true},
		{"an unsealed copy is there, and this one is sealed", facts{kept: twiceA, stored: unsealed("A")}, sealedB, true},
		{"an unsealed copy is there, and this one is no better", facts{kept: twiceA, stored: unsealed("A")}, twiceB, false},
		{"a sealed file on no record is there, and this one is sealed", facts{stored: sealed("A")}, sealedB, true},
		{"a sealed file on no record is there, and this one is not", facts{stored: sealed("A")}, twiceB, false},
	} {
		assert.Equal(t, row.want, row.admits(row.download), row.when)
	}
}
