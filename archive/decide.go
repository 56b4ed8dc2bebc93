package archive

import "slices"

// This file is the rule for trusting a file. It touches neither the store nor bb-sign, and
// everything that reads or writes a folder goes by it.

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

// facts is all that is known of one file.
type facts struct {
	Item

	// From the records, which lie apart from the folder.
	vouched []string // the hashes that bb-sign gave in events, or knew in verify-by-file
	kept    []File   // the copies that the archive has kept

	// From the folder.
	stored   *File // its size, hash and seal, or nil if there is no file
	claimed  *File // the manifest's entry, which is believed about size and hash alone
	promised bool  // the manifest admits no gap for it

	// From bb-sign, now.
	offered  string // the hash that a download would have, if bb-sign says
	obstacle Reason // why there can be no download, or ""
	archived bool   // the envelope is archived, so no certificate will be reissued
}

// trusted returns the hashes that have the best evidence, and that evidence.
func (f facts) trusted() (hashes []string, rank Evidence) {
	if len(f.vouched) > 0 {
		hashes, rank = slices.Clone(f.vouched), EvidenceHash
	}
	for _, file := range f.kept {
		if file.ConfirmedBy.outranks(rank) {
			hashes, rank = nil, file.ConfirmedBy
		}
		if file.ConfirmedBy == rank {
			hashes = append(hashes, file.SHA256)
		}
	}
	if rank != EvidenceHash && f.offered != "" {
		return []string{f.offered}, EvidenceHash
	}
	return hashes, rank
}

// wanted describes what the folder should have, or is nil if the file was never stored.
func (f facts) wanted() *File {
	hashes, rank := f.trusted()
	var claimed File
	if f.claimed != nil {
		claimed = File{Item: f.Item, Size: f.claimed.Size, SHA256: f.claimed.SHA256}
	}
	for _, hash := range append([]string{claimed.SHA256}, hashes...) { // of several, the manifest's first
		if file, ok := f.keptAs(hash); ok && slices.Contains(hashes, hash) {
			return new(file.confirmedBy(rank))
		}
	}
	if f.claimed == nil {
		return nil
	}
	if len(hashes) > 0 && !slices.Contains(hashes, claimed.SHA256) {
		claimed.SHA256 = hashes[0]
	}
	return new(claimed.confirmedBy(rank))
}

func (f facts) keptAs(hash string) (File, bool) {
	if i := slices.IndexFunc(f.kept, func(kept File) bool { return kept.SHA256 == hash }); i >= 0 {
		return f.kept[i], true
	}
	return File{}, false
}

// A standing says how far the stored file can be trusted.
type standing int

const (
	absent   standing = iota // it was never stored
	damaged                  // it is gone, or something speaks against it
	stray                    // nothing speaks for it or against it
	claimed                  // only the manifest speaks for it
	doubtful                 // it is on record, but with neither a hash from bb-sign nor an intact seal
	proven                   // it is on record with one of those
)

// An assessment is the state of a file in the store.
type assessment struct {
	standing standing
	damage   Reason // set if it is damaged
	// file describes the stored file with its evidence, or what should be there if it is damaged.
	file *File
}

func (a assessment) onRecord() bool { return a.standing >= doubtful }

func assess(f facts) assessment {
	hashes, rank := f.trusted()
	if f.stored == nil {
		if f.promised || f.claimed != nil || len(f.kept) > 0 {
			return assessment{damaged, ReasonMissing, f.wanted()}
		}
		return assessment{standing: absent}
	}
	file, ok := f.keptAs(f.stored.SHA256)
	if !ok {
		file = *f.stored
	}
	isTrusted, isClaimed := slices.Contains(hashes, file.SHA256), f.claimed != nil && f.claimed.SHA256 == file.SHA256
	switch {
	case isTrusted && (rank == EvidenceHash || file.Seal.Intact):
		return assessment{standing: proven, file: new(file.confirmedBy(rank))}
	case isTrusted:
		return assessment{standing: doubtful, file: new(file.confirmedBy(rank))}
	case len(hashes) > 0 && isClaimed:
		return assessment{damaged, ReasonMismatch, f.wanted()}
	case len(hashes) > 0, f.claimed != nil && !isClaimed, file.Size == 0:
		return assessment{damaged, ReasonAltered, f.wanted()}
	case isClaimed:
		return assessment{standing: claimed, file: new(file.confirmedBy(""))}
	}
	return assessment{standing: stray, file: new(file.confirmedBy(""))}
}

type action string

const (
	keep   action = "keep"    // the stored file stays
	fetch  action = "fetch"   // download a file that is absent, or in the hope of better evidence
	repair action = "repair"  // download it in place of a damaged one
	wait   action = "wait"    // note a gap, and try again
	giveUp action = "give up" // note a gap, for good
)

// A decision says what to do about a file.
type decision struct {
	action action
	reason Reason // the damage for repair, and the obstacle for wait and giveUp
	file   *File  // its entry in the manifest, as things stand, or nil for none
	record bool   // that entry goes on a receipt too
}

func decide(f facts) decision {
	a := assess(f)
	if hashes, _ := f.trusted(); f.offered != "" && !slices.Contains(hashes, f.offered) {
		f.obstacle = ReasonMismatch // so a download would only add a line to the audit trail
	}
	lost := f.obstacle == ReasonDeleted || f.obstacle == ReasonCertificateUnavailable || f.obstacle == ReasonCertificateFailed && f.archived
	d := decision{file: a.file, record: a.onRecord()}
	switch {
	case a.standing == proven:
		d.action = keep
	case f.obstacle == "" && a.standing == damaged:
		d.action, d.reason = repair, a.damage
	case f.obstacle == "":
		d.action = fetch
	case a.standing == doubtful:
		d.action = keep
	case lost && a.standing >= stray: // it is the only copy
		d.action, d.record = keep, true
	case lost:
		d.action, d.reason = giveUp, f.obstacle
	case a.standing == claimed && (a.file.Seal.Intact || f.obstacle != ReasonArchived): // an unsealed one is worth a restore
		d.action = keep
	default:
		d.action, d.reason, d.file = wait, f.obstacle, f.wanted()
	}
	return d
}

// admits reports whether a download may enter the folder. One that differs from the record needs
// evidence as good to replace a damaged file, and better to replace a sound one.
func (f facts) admits(download File) bool {
	hashes, rank := f.trusted()
	switch a := assess(f); {
	case slices.Contains(hashes, download.SHA256):
		return true
	case rank == EvidenceHash:
		return false
	case a.onRecord():
		return download.ConfirmedBy.outranks(rank)
	case a.standing >= stray && a.file.Seal.Intact:
		return !EvidenceSeal.outranks(download.ConfirmedBy)
	}
	return !rank.outranks(download.ConfirmedBy)
}

// with returns the facts once a download that was admitted is in the folder.
func (f facts) with(download File) facts {
	f.stored, f.kept = &download, append(slices.Clip(f.kept), download)
	return f
}
