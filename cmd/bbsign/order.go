package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/binary-bridges-co/bb-sign-go/client"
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
