// Package wholefile writes files that appear whole or not at all, and that survive a
// loss of power once the call has returned. Files and new folders are private to their
// owner. Several processes may write to one folder.
package wholefile

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"
)

// ErrDifferent is the error of [Draft.Keep] when another file has the name. It also
// matches [fs.ErrExist].
var ErrDifferent = fmt.Errorf("a different %w", fs.ErrExist)

// A Draft is a temporary file, open for reading and writing, that has yet to get its name.
type Draft struct{ *os.File }

// New starts a draft in folder, which it creates if need be. The folder must be on the
// same file system as the draft's final name. Defer [Draft.Discard].
func New(folder string) (*Draft, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	if err := MkdirAll(folder); err != nil {
		return nil, err
	}
	sweep(folder)
	// The name is never used again, so that a late Discard cannot remove another's file.
	file, err := os.OpenFile(filepath.Join(folder, draftPrefix+rand.Text()+draftSuffix), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return &Draft{file}, nil
}

// Replace closes the draft and gives it the name target, whatever had it before.
// Windows refuses that while a reader has target open, so there it tries for two seconds.
func (d *Draft) Replace(target string) error { return d.place(target, robustio.Rename) }

// Keep closes the draft and gives it the name target, unless that is taken. A file with
// the same bytes counts as success, and any other gives [ErrDifferent].
func (d *Draft) Keep(target string) error { return d.place(target, moveIfFree) }

// Claim closes the draft and gives it the name target, or fails with [fs.ErrExist] if that
// is taken, whatever its bytes. Of racing writers exactly one wins. It needs a file system
// with hard links.
func (d *Draft) Claim(target string) error { return d.place(target, os.Link) }

// Discard removes what is left of the draft. It does not take back a name that was given.
func (d *Draft) Discard() {
	_ = d.Close()
	_ = os.Remove(d.Name())
}

func (d *Draft) place(target string, move func(draft, target string) error) error {
	target, err := filepath.Abs(target)
	if err != nil {
		return err
	}
	if err := errors.Join(d.Sync(), d.Close()); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	if err := move(d.Name(), target); err != nil {
		return err
	}
	// Any folder on the way to target may be new, made here or by another writer. Those
	// that also hold the draft were made durable by New.
	for folder := filepath.Dir(target); ; folder = filepath.Dir(folder) {
		if err := syncFolder(folder); err != nil || holds(folder, d.Name()) {
			return err
		}
	}
}

func holds(folder, name string) bool {
	relative, err := filepath.Rel(folder, name)
	return err != nil || filepath.IsLocal(relative)
}

func moveIfFree(draft, target string) error {
	// Unlike a rename, a link cannot overwrite. Not every file system has links.
	if os.Link(draft, target) == nil {
		return nil
	}
	if _, err := os.Lstat(target); errors.Is(err, fs.ErrNotExist) {
		return robustio.Rename(draft, target)
	}
	ours, err := hashOf(draft)
	if err != nil {
		return err
	}
	return expect(target, ours)
}

// Has reports whether target is already there, durably, with the given SHA-256 in hex. A
// file with another hash gives [ErrDifferent].
func Has(target, sha256 string) (bool, error) {
	err := expect(target, sha256)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, syncFolder(filepath.Dir(target)) // its writer may not have got that far
}

func expect(name, sum string) error {
	found, err := hashOf(name)
	if err == nil && !strings.EqualFold(found, sum) {
		err = &fs.PathError{Op: "save", Path: name, Err: ErrDifferent}
	}
	return err
}

func hashOf(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), errors.Join(err, file.Close())
}
