package archive

import "slices"

// This file is the whole rule for trusting a file. It touches neither the store nor bb-sign.

// Evidence is a ground for believing that a file has the bytes that bb-sign made.
type Evidence string

// The kinds of evidence, best first.
const (
	// EvidenceHash: bb-sign gave the file's hash, or its verify-by-file knew the file.
	EvidenceHash Evidence = "hash"
	// EvidenceSeal: it came from bb-sign with an intact seal.
	EvidenceSeal Evidence = "seal"
	// EvidenceTwoDownloads: two downloads from bb-sign agreed.
	EvidenceTwoDownloads Evidence = "two-downloads"
)

func (e Evidence) outranks(other Evidence) bool {
	rising := []Evidence{EvidenceTwoDownloads, EvidenceSeal, EvidenceHash}
	return slices.Index(rising, e) > slices.Index(rising, other)
}

// facts is what is known of one file. Contents are given by their SHA-256.
type facts struct {
	// stored is what the folder has, or "" for nothing.
	stored string
	// sealed says that the stored file has an intact seal.
	sealed bool
	// trusted is the contents that have the best evidence on record, and rank is that
	// evidence. The manifest has no say in either.
	trusted []string
	rank    Evidence
	// claimed is what the manifest says that the folder has, or "".
	claimed string
	// expected says that the file was once stored, by the records or by the manifest.
	expected bool
	// obstacle is why bb-sign cannot give the file now, or "" if it can.
	obstacle Reason
	// archived says that bb-sign has archived the envelope, after which it reissues no certificate.
	archived bool
}

type action string

const (
	keep   action = "keep"    // the stored file stays
	adopt  action = "adopt"   // it stays, and goes on record with no evidence, since nothing better can come
	fetch  action = "fetch"   // download a file that was never stored, or in the hope of better evidence
	repair action = "repair"  // download it in place of one that is missing or damaged
	wait   action = "wait"    // record a gap, and try again
	giveUp action = "give up" // record a gap, for good
)

// A decision is an action and its reason: the damage for repair, the obstacle for wait and giveUp.
type decision struct {
	action action
	reason Reason
}

// emptyFile is the SHA-256 of no bytes.
const emptyFile = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

func decide(f facts) decision {
	damage := f.damage()
	uncontradicted := f.stored != "" && damage == ""
	lost := f.obstacle == ReasonDeleted || f.obstacle == ReasonCertificateUnavailable || f.obstacle == ReasonCertificateFailed && f.archived
	switch {
	case f.proven() && (!f.doubtful() || f.obstacle != ""):
		return decision{action: keep}
	case f.obstacle == "" && damage != "":
		return decision{repair, damage}
	case f.obstacle == "":
		return decision{action: fetch}
	case uncontradicted && lost:
		return decision{action: adopt}
	case uncontradicted && f.stored == f.claimed && (f.sealed || f.obstacle != ReasonArchived): // or else it is worth a restore
		return decision{action: keep}
	case lost:
		return decision{giveUp, f.obstacle}
	}
	return decision{wait, f.obstacle}
}

// proven reports whether the records bear out the stored file.
func (f facts) proven() bool { return slices.Contains(f.trusted, f.stored) }

// doubtful reports whether the stored file has neither a hash from bb-sign nor an intact seal.
// It may then have been damaged on its way, even twice alike.
func (f facts) doubtful() bool { return f.rank != EvidenceHash && !f.sealed }

// damage says what is wrong with the stored file, or "" if nothing speaks against it. The
// manifest is heard only when nothing is on record.
func (f facts) damage() Reason {
	switch {
	case f.stored == "" && f.expected:
		return ReasonMissing
	case f.stored == "", f.proven():
		return ""
	case len(f.trusted) > 0 && f.stored == f.claimed:
		return ReasonMismatch
	case len(f.trusted) > 0, f.claimed != "" && f.stored != f.claimed, f.stored == emptyFile:
		return ReasonAltered
	}
	return ""
}

// accepts reports whether a download may enter the folder. One that differs from the record
// needs evidence as good to replace a damaged file, and better to replace a sound one.
func (f facts) accepts(download string, by Evidence) bool {
	switch {
	case slices.Contains(f.trusted, download):
		return true
	case f.rank == EvidenceHash:
		return false
	case f.proven():
		return by.outranks(f.rank)
	case f.sealed && f.damage() == "":
		return !EvidenceSeal.outranks(by)
	}
	return !f.rank.outranks(by)
}
