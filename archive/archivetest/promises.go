package archivetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

var promises = []struct {
	name string
	test func(subject)
}{
	{"content comes back unchanged", func(s subject) {
		large := make([]byte, 17<<20) // above the size at which uploads go in parts
		_, _ = rand.NewChaCha8([32]byte{}).Read(large)
		for name, content := range map[string]string{"a/empty": "", "a/text.json": "\ufeff{}\r\n", "a/large.pdf": string(large)} {
			s.put(name, content)
			s.wantContent(name, content)
		}
	}},
	{"names come back unchanged", func(s subject) {
		names := []string{"Cesión de 合同.pdf", "a b+c.pdf", "100%25 & more=#1;.pdf", ".hidden", strings.Repeat("n", 200)}
		for _, name := range names {
			s.put("a/"+name, name)
		}
		for _, name := range names {
			s.wantContent("a/"+name, name)
		}
		s.wantList("a", names...)
	}},
	{"Put replaces", func(s subject) {
		s.put("a/file", "the first and longer")
		s.wantContent("a/file", "the first and longer")
		s.put("a/file", "the second")
		s.wantContent("a/file", "the second")
	}},
	{"a failed Put changes nothing", func(s subject) {
		s.wantNoTrace(func(context.CancelFunc) error { return errors.New("the content cannot be read") })
	}},
	{"a cancelled Put changes nothing", func(s subject) {
		s.wantNoTrace(func(cancel context.CancelFunc) error { cancel(); return nil })
	}},
	{"readers see only whole files", func(s subject) {
		versions := []string{strings.Repeat("a", 300_000), strings.Repeat("b", 200_000)}
		s.put("a/file", versions[0])
		s.together(40, func(i int) error {
			if i%2 == 0 {
				return s.store.Put(s.Context(), "a/file", strings.NewReader(versions[i/2%2]))
			}
			got, err := s.read("a/file")
			if err == nil && !slices.Contains(versions, got) {
				return fmt.Errorf("a reader got %s, which nobody wrote", describe(got))
			}
			return err
		})
	}},
	{"a missing file is ErrNotExist", func(s subject) {
		s.put("a/file.pdf", "content")
		s.wantMissing("a/file")
		s.wantMissing("b/file.pdf")
	}},
	{"List gives the names directly in a folder", func(s subject) {
		for _, name := range []string{"top", "a/one", "a/sub/two", "a/sub/three", "ab/four", ".state/marks/five"} {
			s.put(name, "")
		}
		s.wantList("", ".state", "a", "ab", "top")
		s.wantList("a", "one", "sub")
		s.wantList("a/sub", "three", "two")
	}},
	{"a missing folder is empty", func(s subject) {
		if names, err := s.store.List(s.Context(), ""); len(names) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
			s.Errorf("List of a new store gave %q and error %v", head(names), err)
		}
		s.put("ab/file", "")
		s.wantList("a")
		s.wantList("ab/c/d")
	}},
	{"List goes past one page", func(s subject) {
		names := make([]string, 1100)
		s.together(len(names), func(i int) error {
			names[i] = fmt.Sprintf("%04d", i)
			return s.store.Put(s.Context(), "a/"+names[i], strings.NewReader(""))
		})
		s.wantList("a", names...)
	}},
	{"Delete removes one file", func(s subject) {
		s.put("a/file", "")
		s.put("a/file.pdf", "")
		s.delete("a/file")
		s.wantMissing("a/file")
		s.wantList("a", "file.pdf")
	}},
	{"deleting a missing file is no error", func(s subject) {
		s.put("a/file", "")
		s.delete("a/other")
		s.delete("b/other")
	}},
}

// wantNoTrace stops a Put halfway through its content, for a new name and for a used one.
func (s subject) wantNoTrace(stop func(context.CancelFunc) error) {
	s.put("a/old", "old")
	for _, name := range []string{"a/old", "a/new"} {
		ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
		content := trap{bytes.NewReader(make([]byte, 1<<20)), func() error { return stop(cancel) }}
		if err := s.store.Put(ctx, name, content); err == nil {
			s.Errorf("Put(%q) succeeded, though it was stopped halfway", name)
		}
		cancel()
	}
	s.wantContent("a/old", "old")
	s.wantMissing("a/new")
	s.wantList("a", "old")
}

// together makes n calls, 16 at a time.
func (s subject) together(n int, call func(i int) error) {
	s.Helper()
	var group errgroup.Group
	group.SetLimit(16)
	for i := range n {
		group.Go(func() error { return call(i) })
	}
	if err := group.Wait(); err != nil {
		s.Fatal(err)
	}
}
