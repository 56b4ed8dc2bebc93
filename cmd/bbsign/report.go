package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/archive"
)

type problem struct {
	EnvelopeID string         `json:"envelopeId"`
	File       string         `json:"file,omitzero"`
	Reason     archive.Reason `json:"reason"`
	Detail     string         `json:"detail,omitzero"`
}

// showReport prints an archive's report. If it has problems, the error says what to do.
func showReport(cmd *cobra.Command, dir string, r archive.Report, summary string) error {
	problems, table := []problem{}, [][]string{row(summary)}
	var remedies []string
	for _, p := range r.Problems {
		detail := ""
		if p.Err != nil {
			detail = p.Err.Error()
		}
		problems = append(problems, problem{p.EnvelopeID, p.File, p.Reason, detail})
		table = append(table, row(p.EnvelopeID, string(p.Reason), p.File, detail))
		if line := string(p.Reason) + ": " + remedy(p.Reason, shellWord(dir)); !slices.Contains(remedies, line) {
			remedies = append(remedies, line)
		}
	}
	err := show(cmd, struct {
		Envelopes   int       `json:"envelopes"`
		Open        int       `json:"open"`
		Files       int       `json:"files"`
		Unconfirmed int       `json:"unconfirmed"`
		Problems    []problem `json:"problems"`
	}{r.Envelopes, r.Open, r.Files, r.Unconfirmed, problems}, table...)
	if r.Unconfirmed > 0 {
		note(cmd, fmt.Sprintf("bb-sign has not vouched for the hash of %s. To ask it: bbsign archive sync --verify-by-file %s", count(r.Unconfirmed, "file"), shellWord(dir)))
	}
	if len(problems) > 0 {
		err = errors.Join(err, fmt.Errorf("the archive has %s\n  %s", count(len(problems), "problem"), strings.Join(remedies, "\n  ")))
	}
	return err
}

func remedy(reason archive.Reason, dir string) string {
	switch reason {
	case archive.ReasonMissing, archive.ReasonAltered, archive.ReasonMismatch:
		return "fetch it again with: bbsign archive repair " + dir
	case archive.ReasonNotFound:
		return "if the credential is right and the envelope is gone: bbsign archive forget " + dir + " ID"
	case archive.ReasonNotPermitted:
		return "use a credential with the auditor role or above"
	case archive.ReasonSealFailed, archive.ReasonCertificateFailed, archive.ReasonCertificateUnavailable:
		return "bb-sign could not make the file: ask its support"
	case archive.ReasonDeleted:
		return "bb-sign no longer has the file: only a backup can bring it back"
	case archive.ReasonArchived:
		return "the file is in cold storage, and a restore takes hours; after that: bbsign archive sync " + dir
	}
	return "try again later with: bbsign archive sync " + dir
}

var plainWord = regexp.MustCompile(`^[\w./:\\-]+$`)

// shellWord quotes a path for a command that the user may paste.
func shellWord(path string) string {
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
