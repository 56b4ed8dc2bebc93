package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/binary-bridges-co/bb-sign-go/archive/internal/layout"
	"github.com/binary-bridges-co/bb-sign-go/internal/wholefile"
)

// Dir returns a [Store] in a local folder, which the first write creates. Files and
// new folders are private to their owner. Several processes may share it.
func Dir(path string) Store { return dir{root: path} }

type dir struct{ root string }

func (d dir) locate(ctx context.Context, name string) (string, error) {
	if d.root == "" {
		return "", errors.New("the path given to archive.Dir is empty")
	}
	local, err := filepath.Localize(name)
	if err != nil {
		return "", fmt.Errorf("%q: %w", name, err)
	}
	return filepath.Join(d.root, local), ctx.Err()
}

func (d dir) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	target, err := d.locate(ctx, name)
	if err != nil {
		return err
	}
	draft, err := wholefile.New(filepath.Join(d.root, layout.TempFolder))
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := io.Copy(draft.File, content); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return draft.Replace(target)
}

func (d dir) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	local, err := d.locate(ctx, name)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(local)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (d dir) List(ctx context.Context, folder string) ([]string, error) {
	local, err := d.locate(ctx, path.Clean(folder))
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(local)
	if err != nil && (folder == "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, nil
}

func (d dir) Delete(ctx context.Context, name string) error {
	local, err := d.locate(ctx, name)
	if err != nil {
		return err
	}
	return wholefile.Remove(local)
}
