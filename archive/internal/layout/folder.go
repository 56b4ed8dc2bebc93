package layout

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// ManifestName is the name of the manifest in an envelope's folder.
const ManifestName = "manifest.json"

// A Folder is an envelope's folder as it was when listed.
//
// A Mac or a NAS may respell a name, so that the ó of "Cesión.pdf" becomes an o and an
// accent. A Folder finds the file under either spelling, and writes to the one that exists.
type Folder struct {
	layout    Layout
	id        string
	spellings map[string]string // by composed name
}

// Folder lists an envelope's folder.
func (l Layout) Folder(ctx context.Context, id string) (Folder, error) {
	names, err := l.store.list(ctx, id, 1)
	f := Folder{l, id, make(map[string]string, len(names))}
	for _, name := range names {
		if composed := norm.NFC.String(name); composed == name || f.spellings[composed] == "" {
			f.spellings[composed] = name
		}
	}
	return f, err
}

// IsName reports whether name can be that of a file in a folder.
func IsName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, `/\`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// SameName reports whether two names differ at most in their spelling.
func SameName(a, b string) bool { return norm.NFC.String(a) == norm.NFC.String(b) }

// Path returns the place of a file in an envelope's folder, from the top of the archive.
func Path(id, name string) string { return id + "/" + name }

// Empty reports whether the folder had no file that could be the archive's, all of which are
// PDF or JSON and none hidden.
func (f Folder) Empty() bool {
	for name := range f.spellings {
		if extension := strings.ToLower(path.Ext(name)); (extension == ".pdf" || extension == ".json") && !strings.HasPrefix(name, ".") {
			return false
		}
	}
	return true
}

// Has reports whether the folder had a file of this name.
func (f Folder) Has(name string) bool { return f.spellings[norm.NFC.String(name)] != "" }

func (f Folder) path(name string) string {
	if spelling := f.spellings[norm.NFC.String(name)]; spelling != "" {
		name = spelling
	}
	return Path(f.id, name)
}

// Open returns a file's content. It does not ask the store for one that was not listed.
func (f Folder) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	if !f.Has(name) {
		return nil, fmt.Errorf("%q: %w", name, fs.ErrNotExist)
	}
	return f.layout.store.open(ctx, f.path(name))
}

// Put makes or replaces a file, with content from its start.
func (f Folder) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	return f.layout.store.put(ctx, f.path(name), content)
}

// Manifest returns the manifest's bytes, or an error that is [fs.ErrNotExist].
func (f Folder) Manifest(ctx context.Context) ([]byte, error) {
	if !f.Has(ManifestName) {
		return nil, fmt.Errorf("%s: %w", ManifestName, fs.ErrNotExist)
	}
	return f.layout.read(ctx, f.path(ManifestName))
}

// SetManifest replaces the manifest.
func (f Folder) SetManifest(ctx context.Context, data []byte) error {
	return f.layout.write(ctx, f.path(ManifestName), data)
}
