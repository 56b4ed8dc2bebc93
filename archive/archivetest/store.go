// Package archivetest tests an implementation of [archive.Store].
package archivetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/binary-bridges-co/bb-sign-go/archive"
)

// TestStore holds a store to the promises of [archive.Store], with a subtest for each.
// newStore must return an empty store at every call.
//
// It cannot show that a write survives a loss of power.
func TestStore(t *testing.T, newStore func(*testing.T) archive.Store) {
	t.Helper()
	for _, p := range promises {
		t.Run(p.name, func(t *testing.T) { p.test(subject{t, newStore(t)}) })
	}
}

// A subject is a store under test. Its methods fail the test on an error.
type subject struct {
	*testing.T
	store archive.Store
}

func (s subject) put(name, content string) {
	s.Helper()
	if err := s.store.Put(s.Context(), name, strings.NewReader(content)); err != nil {
		s.Fatalf("Put(%q): %v", name, err)
	}
}

func (s subject) delete(name string) {
	s.Helper()
	if err := s.store.Delete(s.Context(), name); err != nil {
		s.Fatalf("Delete(%q): %v", name, err)
	}
}

func (s subject) read(name string) (string, error) {
	file, err := s.store.Open(s.Context(), name)
	if err != nil {
		return "", err
	}
	content, err := io.ReadAll(file)
	return string(content), errors.Join(err, file.Close())
}

func (s subject) wantContent(name, want string) {
	s.Helper()
	if got, err := s.read(name); err != nil || got != want {
		s.Errorf("Open(%q) gave %s and error %v, want %s", name, describe(got), err, describe(want))
	}
}

func (s subject) wantMissing(name string) {
	s.Helper()
	if _, err := s.read(name); !errors.Is(err, fs.ErrNotExist) {
		s.Errorf("Open(%q) gave error %v, want fs.ErrNotExist", name, err)
	}
}

func (s subject) wantList(folder string, want ...string) {
	s.Helper()
	got, err := s.store.List(s.Context(), folder)
	if folder == "" { // a store may keep its temporary files there
		got = slices.DeleteFunc(got, func(name string) bool { return name == ".state" && !slices.Contains(want, name) })
	}
	slices.Sort(got)
	if err != nil || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		s.Errorf("List(%q) gave %d names %q and error %v, want %d names %q", folder, len(got), head(got), err, len(want), head(want))
	}
}

func head(names []string) []string { return names[:min(len(names), 10)] }

func describe(content string) string { return fmt.Sprintf("%d bytes %.20q", len(content), content) }

// A trap is content that calls spring when a read reaches its second half.
type trap struct {
	content *bytes.Reader
	spring  func() error
}

func (t trap) Seek(offset int64, whence int) (int64, error) { return t.content.Seek(offset, whence) }

func (t trap) Read(p []byte) (int, error) {
	if int64(t.content.Len()) < t.content.Size()/2 {
		if err := t.spring(); err != nil {
			return 0, err
		}
	}
	return t.content.Read(p[:min(len(p), 4096)])
}
