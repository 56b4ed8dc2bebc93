package main

import (
	"errors"
	"fmt"
	"net/mail"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/terminal"
)

func parseSigners(typed []string, sequential bool) ([]client.CreateSignerSpec, error) {
	if len(typed) == 0 {
		return nil, errors.New("there is no signer: add --signer 'Ana Ruiz <ana@example.com>'")
	}
	var signers []client.CreateSignerSpec
	var faults []error
	for i, text := range typed {
		signer, err := parseSigner(text)
		if err == nil && slices.ContainsFunc(signers, func(s client.CreateSignerSpec) bool { return strings.EqualFold(s.Email, signer.Email) }) {
			err = errors.New("the address is given twice")
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("signer %q: %w", text, err))
		}
		if sequential {
			signer.SignOrder = int32(i + 1)
		}
		signers = append(signers, signer)
	}
	return signers, errors.Join(faults...)
}

var (
	// nameAndAddress leaves the name free, where net/mail would refuse "Ruiz, Ana" and
	// drop "(Legal)".
	nameAndAddress = regexp.MustCompile(`^([^<>]*)<([^<>]*)>$`)
	quotedName     = regexp.MustCompile(`^"\s*([^"]*?)\s*"$`)
	bareAddress    = regexp.MustCompile(`\S@\S+\.\S`)

	errSignerForm = errors.New("write one name and address for each --signer, as 'Ana Ruiz <ana@example.com>'")
)

func parseSigner(text string) (none client.CreateSignerSpec, _ error) {
	m := nameAndAddress.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return none, errSignerForm
	}
	name, email := quotedName.ReplaceAllString(strings.TrimSpace(m[1]), "$1"), strings.TrimSpace(m[2])
	switch {
	case name == "", bareAddress.MatchString(name) && !strings.EqualFold(name, email): // a second signer would be lost
		return none, errSignerForm
	case terminal.Line(name) != name:
		return none, errors.New("it has a control character")
	}
	return client.CreateSignerSpec{Name: name, Email: email}, checkAddress(email)
}

func checkAddress(email string) error {
	// Copying from a web page brings such characters along, and net/mail accepts them.
	if strings.ContainsFunc(email, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return errors.New("the address has an invisible character: type it again")
	}
	_, domain, _ := strings.Cut(email, "@")
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || !strings.Contains(domain, ".") {
		return fmt.Errorf("%q is not an e-mail address", email)
	}
	return nil
}
