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
func showReport(cmd *cobra.Command, place string, r archive.Report, summary string) error {
	table := [][]string{row(summary)}
	describe := func(found []archive.Problem, outcome string) []problem {
		problems := []problem{}
		for _, p := range found {
			detail := outcome
			if p.Err != nil {
				detail = p.Err.Error()
			}
			problems = append(problems, problem{p.EnvelopeID, p.File, p.Reason, detail})
			table = append(table, row(p.EnvelopeID, string(p.Reason), p.File, detail))
		}
		return problems
	}
	repaired, doubtful, problems := describe(r.Repaired, "repaired"), describe(r.Doubtful, ""), describe(r.Problems, "")
	err := show(cmd, struct {
		Envelopes   int       `json:"envelopes"`
		Open        int       `json:"open"`
		Missed      int       `json:"missed"`
		Rehashed    int       `json:"rehashed"`
		Files       int       `json:"files"`
		Unconfirmed int       `json:"unconfirmed"`
		Repaired    []problem `json:"repaired"`
		Doubtful    []problem `json:"doubtful"`
		Problems    []problem `json:"problems"`
	}{r.Envelopes, r.Open, r.Missed, r.Rehashed, r.Files, r.Unconfirmed, repaired, doubtful, problems}, table...)
	if r.Unconfirmed > 0 {
		advice := "To ask it: bbsign archive sync --verify-by-file " + shellWord(place)
		if cmd.Flags().Changed("verify-by-file") {
			advice = "It does not know every genuine file, so that alone is no sign of damage."
		}
		note(cmd, fmt.Sprintf("bb-sign has not vouched for the hash of %s. %s", count(r.Unconfirmed, "file"), advice))
	}
	if len(doubtful) > 0 {
		advice := "To look for a better copy: bbsign archive repair " + shellWord(place)
		if cmd.Name() == "repair" {
			advice = "bb-sign gave no better copy, so open them to see whether they are whole."
		}
		note(cmd, fmt.Sprintf("The archive keeps %s with no hash and no intact seal. %s", count(len(doubtful), "file"), advice))
	}
	return errors.Join(err, whatToDo(cmd, place, r.Problems))
}

// whatToDo returns an error with a remedy for each kind of problem, or nil if there is none.
func whatToDo(cmd *cobra.Command, place string, problems []archive.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	isDamage := func(r archive.Reason) bool { return r == archive.ReasonMissing || r == archive.ReasonAltered }
	// A file with another problem too has had its repair tried, and that problem says why it failed.
	tried := map[[2]string]bool{}
	for _, p := range problems {
		if !isDamage(p.Reason) {
			tried[[2]string{p.EnvelopeID, p.File}] = true
		}
	}
	var remedies []string
	for _, p := range problems {
		line := string(p.Reason) + ": " + remedy(p.Reason, shellWord(place), cmd.Name() == "repair" || cmd.Name() == "sync")
		if !slices.Contains(remedies, line) && (!isDamage(p.Reason) || !tried[[2]string{p.EnvelopeID, p.File}]) {
			remedies = append(remedies, line)
		}
	}
	return fmt.Errorf("the archive has %s\n  %s", count(len(problems), "problem"), strings.Join(remedies, "\n  "))
}

// remedy takes into account whether the command has just tried to fetch the file.
func remedy(reason archive.Reason, place string, justFetched bool) string {
	switch reason {
	case archive.ReasonMismatch:
		if justFetched {
			return "bb-sign's copy does not have the hash that is on record: if that lasts, ask its support"
		}
		fallthrough
	case archive.ReasonMissing, archive.ReasonAltered:
		return "fetch it again with: bbsign archive repair " + place
	case archive.ReasonPostponed:
		return "sync asks for the evidence again within a day; to ask now: bbsign archive repair " + place
	case archive.ReasonNotFound:
		return "if the credential is right and the envelope is gone: bbsign archive forget " + place + " ID"
	case archive.ReasonUnreadable:
		return "if the field is a label, edit it in bb-sign's web app; if not, report the output of: bbsign doctor"
	case archive.ReasonNotPermitted:
		return "use a credential with the auditor role or above"
	case archive.ReasonCertificateFailed:
		return "ask bb-sign's support to reissue it, which it can until the envelope is 30 days old"
	case archive.ReasonSealFailed:
		return "bb-sign could not make the file: ask its support"
	case archive.ReasonCertificateUnavailable:
		return "the envelope completed before bb-sign issued certificates, so it has none"
	case archive.ReasonDeleted:
		return "bb-sign no longer has the file: only a backup can bring it back"
	case archive.ReasonArchived:
		return "the file is in cold storage, and a restore takes hours; after that: bbsign archive sync " + place
	}
	return "try again later with: bbsign archive sync " + place
}

var plainWord = regexp.MustCompile(`^[\w./:\\-]+$`)

// shellWord quotes a path for a command that the user may paste.
func shellWord(path string) string {
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
