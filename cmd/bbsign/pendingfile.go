package main

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A pendingFile is a private file that gets its name only once it is whole.
type pendingFile struct {
	target string
	temp   *os.File
	hash   hash.Hash
	size   int64
}

func newPendingFile(target string) (*pendingFile, error) {
	temp, err := os.CreateTemp(filepath.Dir(target), ".bbsign-*.part")
	if err != nil {
		return nil, err
	}
	return &pendingFile{target: target, temp: temp, hash: sha256.New()}, nil
}

func (f *pendingFile) Write(p []byte) (int, error) {
	n, err := f.temp.Write(p)
	f.hash.Write(p[:n])
	f.size += int64(n)
	return n, err
}

func (f *pendingFile) sum() string { return hex.EncodeToString(f.hash.Sum(nil)) }

// keep gives the file its name. Unless replace is set, a file that has the name stays.
func (f *pendingFile) keep(replace bool) error {
	if err := errors.Join(f.temp.Sync(), f.temp.Close()); err != nil {
		return err
	}
	if !replace {
		// Unlike a rename, a link cannot overwrite. Not every file system has links.
		if os.Link(f.temp.Name(), f.target) == nil {
			return nil
		}
		if _, err := os.Lstat(f.target); !errors.Is(err, fs.ErrNotExist) {
			return f.matchExisting()
		}
	}
	return os.Rename(f.temp.Name(), f.target)
}

func (f *pendingFile) matchExisting() error {
	existing, err := os.Open(f.target)
	if err != nil {
		return err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, existing)
	if err == nil && hex.EncodeToString(sum.Sum(nil)) != f.sum() {
		err = fmt.Errorf("%q exists and is a different file: choose another --dir, or replace it with --force", f.target)
	}
	return errors.Join(err, existing.Close())
}

// discard removes what is left of the temporary file, whether or not it was kept.
func (f *pendingFile) discard() {
	_ = f.temp.Close()
	_ = os.Remove(f.temp.Name())
}
