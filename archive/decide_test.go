package archive

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Contents, which stand for their hashes.
const good, other = "good", "other"

var onRecord = []string{good}

func TestDecide(t *testing.T) {
	for _, row := range []struct {
		when string
		facts
		want decision
	}{
		// What is on record decides.
		{"the stored file is on record", facts{stored: good, trusted: onRecord, rank: EvidenceHash}, decision{action: keep}},
		{"by its seal, and the manifest says otherwise", facts{stored: good, sealed: true, trusted: onRecord, rank: EvidenceSeal, claimed: other}, decision{action: keep}},
		{"by two downloads only", facts{stored: good, trusted: onRecord, rank: EvidenceTwoDownloads}, decision{action: fetch}},
		{"and no better copy can be had now", facts{stored: good, trusted: onRecord, rank: EvidenceTwoDownloads, obstacle: ReasonFailed}, decision{action: keep}},
		{"and bb-sign has deleted its own", facts{stored: good, trusted: onRecord, obstacle: ReasonDeleted}, decision{action: keep}},
		{"it is gone", facts{trusted: onRecord, expected: true}, decision{repair, ReasonMissing}},
		{"it has changed", facts{stored: other, trusted: onRecord, claimed: good}, decision{repair, ReasonAltered}},
		{"it has changed, and the manifest with it", facts{stored: other, trusted: onRecord, claimed: other}, decision{repair, ReasonMismatch}},
		{"it has changed, though it has an intact seal", facts{stored: other, sealed: true, trusted: onRecord}, decision{repair, ReasonAltered}},
		{"it has changed, and bb-sign's is in cold storage", facts{stored: other, trusted: onRecord, obstacle: ReasonArchived}, decision{wait, ReasonArchived}},
		{"it has changed, and bb-sign has deleted its own", facts{stored: other, trusted: onRecord, claimed: other, obstacle: ReasonDeleted}, decision{giveUp, ReasonDeleted}},

		// A file that was never stored.
		{"an event gave its hash", facts{trusted: onRecord}, decision{action: fetch}},
		{"nothing is known of it", facts{}, decision{action: fetch}},
		{"it is being prepared", facts{obstacle: ReasonPreparing}, decision{wait, ReasonPreparing}},
		{"its sealing failed", facts{obstacle: ReasonSealFailed, archived: true}, decision{wait, ReasonSealFailed}},
		{"the credential may not download", facts{obstacle: ReasonNotPermitted}, decision{wait, ReasonNotPermitted}},
		{"its download failed", facts{obstacle: ReasonFailed}, decision{wait, ReasonFailed}},
		{"the certificate is late", facts{obstacle: ReasonCertificatePending}, decision{wait, ReasonCertificatePending}},
		{"the certificate failed, and can be reissued", facts{obstacle: ReasonCertificateFailed}, decision{wait, ReasonCertificateFailed}},
		{"the certificate failed, and no longer can be", facts{obstacle: ReasonCertificateFailed, archived: true}, decision{giveUp, ReasonCertificateFailed}},
		{"there is no certificate to have", facts{obstacle: ReasonCertificateUnavailable}, decision{giveUp, ReasonCertificateUnavailable}},
		{"bb-sign has deleted it", facts{obstacle: ReasonDeleted}, decision{giveUp, ReasonDeleted}},

		// With nothing on record, the manifest is heard, but bb-sign is asked if it can be.
		{"only the manifest has the file", facts{stored: good, claimed: good}, decision{action: fetch}},
		{"and bb-sign cannot give it for now", facts{stored: good, claimed: good, obstacle: ReasonFailed}, decision{action: keep}},
		{"it is sealed, and bb-sign's is in cold storage", facts{stored: good, sealed: true, claimed: good, obstacle: ReasonArchived}, decision{action: keep}},
		{"it is not, so bb-sign's is worth a restore", facts{stored: good, claimed: good, obstacle: ReasonArchived}, decision{wait, ReasonArchived}},
		{"and bb-sign never will", facts{stored: good, claimed: good, obstacle: ReasonDeleted}, decision{action: adopt}},
		{"the manifest has another file", facts{stored: other, claimed: good}, decision{repair, ReasonAltered}},
		{"and bb-sign has deleted its own", facts{stored: other, claimed: good, obstacle: ReasonDeleted}, decision{giveUp, ReasonDeleted}},

		// With nothing on record and no manifest.
		{"a file is in the folder", facts{stored: good}, decision{action: fetch}},
		{"and bb-sign cannot give it for now", facts{stored: good, obstacle: ReasonArchived}, decision{wait, ReasonArchived}},
		{"and it is the only copy, sealed or not", facts{stored: good, obstacle: ReasonDeleted}, decision{action: adopt}},
		{"but it is empty", facts{stored: emptyFile, obstacle: ReasonDeleted}, decision{giveUp, ReasonDeleted}},
	} {
		assert.Equal(t, row.want, decide(row.facts), row.when)
	}
}

func TestAccepts(t *testing.T) {
	for _, row := range []struct {
		when string
		facts
		download string
		by       Evidence
		want     bool
	}{
		{"it is what is on record, whatever its seal", facts{trusted: onRecord, rank: EvidenceHash}, good, "", true},
		{"it differs from bb-sign's hash", facts{trusted: onRecord, rank: EvidenceHash}, other, EvidenceSeal, false},
		{"it has another hash from bb-sign", facts{trusted: onRecord, rank: EvidenceHash}, other, EvidenceHash, false},
		{"it differs from a sealed copy, and is sealed", facts{trusted: onRecord, rank: EvidenceSeal}, other, EvidenceSeal, true},
		{"it differs from a sealed copy, and is not", facts{trusted: onRecord, rank: EvidenceSeal}, other, EvidenceTwoDownloads, false},
		{"it differs from two downloads, and is sealed", facts{trusted: onRecord, rank: EvidenceTwoDownloads}, other, EvidenceSeal, true},
		{"it differs from two downloads that are gone", facts{trusted: onRecord, rank: EvidenceTwoDownloads}, other, EvidenceTwoDownloads, true},
		{"it differs from two downloads that are there", facts{stored: good, trusted: onRecord, rank: EvidenceTwoDownloads}, other, EvidenceTwoDownloads, false},
		{"nothing is known, and two downloads agree", facts{}, good, EvidenceTwoDownloads, true},
		{"it would replace a sealed file that is on no record", facts{stored: good, sealed: true}, other, EvidenceTwoDownloads, false},
	} {
		assert.Equal(t, row.want, row.accepts(row.download, row.by), row.when)
	}
}
