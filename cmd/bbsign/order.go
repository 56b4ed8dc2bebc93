package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/terminal"
)

// An order is an envelope as it was typed.
type order struct {
	files, signers, labels  []string
	title, message, expires string
	sequential, otp         bool
}

// request checks the whole order and reports every fault, so that one run shows them all.
func (o order) request() (client.CreateEnvelopeRequest, error) {
	first := filepath.Base(o.files[0])
	req := client.CreateEnvelopeRequest{
		Title:             cmp.Or(strings.TrimSpace(o.title), strings.TrimSpace(strings.TrimSuffix(first, filepath.Ext(first))), first),
		Message:           strings.TrimSpace(o.message),
		SequentialSigning: &o.sequential,
	}
	var badSigners, badLabels, badExpiry, badText error
	req.Signers, badSigners = parseSigners(o.signers, o.sequential)
	req.Labels, badLabels = parseLabels(o.labels)
	req.ExpiresAt, badExpiry = parseTime("--expires", o.expires, endOfDay)
	if req.ExpiresAt != nil && req.ExpiresAt.Before(time.Now()) {
		badExpiry = fmt.Errorf("--expires %q is in the past", o.expires)
	}
	if !utf8.ValidString(strings.Join(slices.Concat(o.signers, o.labels, []string{req.Title, req.Message}), " ")) {
		badText = errors.New("the title, the message, a signer or a label is not UTF-8: check the terminal's encoding")
	}
	return req, errors.Join(checkFiles(o.files), badSigners, badLabels, badExpiry, badText)
}

func checkFiles(paths []string) error {
	var faults []error
	var seen []os.FileInfo
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			err = errors.New("it is given twice")
		} else if err == nil {
			seen, err = append(seen, info), checkPDF(path, info)
		}
		if failed, ok := errors.AsType[*os.PathError](err); ok {
			err = failed.Err
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("file %q: %w", path, err))
		}
	}
	return errors.Join(faults...)
}

func checkPDF(path string, info os.FileInfo) error {
	const magic = "%PDF-"
	switch {
	case !info.Mode().IsRegular():
		return errors.New("it is a folder or a pipe, not a file")
	case info.Size() == 0:
		return errors.New("it is empty")
	case info.Size() > client.MaxFileBytes:
		return fmt.Errorf("it has %d bytes, and bb-sign takes 50 MB (%d) at most", info.Size(), client.MaxFileBytes)
	case !utf8.ValidString(info.Name()):
		return errors.New("its name is not UTF-8: rename it")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	start, err := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	if err == nil && string(start) != magic {
		err = errors.New("it is not a PDF, which starts with " + magic + ": export it as one")
	}
	return errors.Join(err, file.Close())
}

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

// nameAndAddress leaves the name free, where net/mail would refuse "Ruiz, Ana" and
// drop "(Legal)".
var nameAndAddress = regexp.MustCompile(`^\s*"?([^<>]*?)"?\s*<\s*([^<>]*?)\s*>\s*$`)

func parseSigner(text string) (none client.CreateSignerSpec, _ error) {
	m := nameAndAddress.FindStringSubmatch(text)
	if m == nil || strings.TrimSpace(m[1]) == "" {
		return none, errors.New("write one name and address for each --signer, as 'Ana Ruiz <ana@example.com>'")
	}
	name, email := strings.TrimSpace(m[1]), m[2]
	if terminal.Line(name+email) != name+email {
		return none, errors.New("it has a control character")
	}
	_, domain, _ := strings.Cut(email, "@")
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || !strings.Contains(domain, ".") {
		return none, fmt.Errorf("%q is not an e-mail address", email)
	}
	return client.CreateSignerSpec{Name: name, Email: email}, nil
}

func parseLabels(typed []string) (map[string]string, error) {
	if len(typed) == 0 {
		return nil, nil
	}
	labels := map[string]string{}
	for _, text := range typed {
		key, value, ok := strings.Cut(text, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return nil, fmt.Errorf("label %q: write it as KEY=VALUE", text)
		}
		if _, taken := labels[key]; taken {
			return nil, fmt.Errorf("label %q is given twice", key)
		}
		labels[key] = strings.TrimSpace(value)
	}
	return labels, nil
}
