package archive

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	tempFolder = stateFolder + "/tmp"
	// abandonedAfter is how long a temporary file can go unwritten before it must be
	// the leftover of a killed process.
	abandonedAfter = time.Hour
)

// Dir returns a [Store] in a local folder, which the first write creates. Files and
// new folders are private to their owner. Several processes may share it.
func Dir(path string) Store { return &dir{root: path} }

type dir struct {
	root    string
	sweptAt atomic.Int64 // Unix seconds
}

var errNoPath = errors.New("the path given to archive.Dir is empty")

func (d *dir) locate(ctx context.Context, name string) (string, error) {
	if d.root == "" {
		return "", errNoPath
	}
	local, err := filepath.Localize(name)
	if err != nil {
		return "", fmt.Errorf("%q: %w", name, err)
	}
	return filepath.Join(d.root, local), ctx.Err()
}

func (d *dir) Put(ctx context.Context, name string, content io.ReadSeeker) error {
	temp, err := d.createTemp()
	if err != nil {
		return err
	}
	defer discard(temp)
	if _, err := io.Copy(temp, content); err != nil {
		return err
	}
	return d.moveIntoPlace(ctx, temp, name)
}

func (d *dir) moveIntoPlace(ctx context.Context, temp *os.File, name string) error {
	target, err := d.locate(ctx, name)
	if err != nil {
		return err
	}
	if err := errors.Join(temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), target); err != nil {
		return err
	}
	// Another writer may have made a folder on the way and not synced it yet.
	for name != "." {
		name = path.Dir(name)
		if err := syncFolder(filepath.Join(d.root, name)); err != nil {
			return err
		}
	}
	return nil
}

func (d *dir) createTemp() (*os.File, error) {
	if d.root == "" {
		return nil, errNoPath
	}
	folder := filepath.Join(d.root, tempFolder)
	if err := makeDurableFolder(folder); err != nil {
		return nil, err
	}
	if last, now := d.sweptAt.Load(), time.Now(); now.Sub(time.Unix(last, 0)) > abandonedAfter && d.sweptAt.CompareAndSwap(last, now.Unix()) {
		sweep(folder)
	}
	// The name is never used again, so that a late discard cannot remove another's file.
	return os.OpenFile(filepath.Join(folder, rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

// sweep only frees space, so it does what it can.
func sweep(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// makeDurableFolder is os.MkdirAll that also syncs the parent of each folder it makes.
func makeDurableFolder(folder string) error {
	parent := filepath.Dir(folder)
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) || parent == folder {
		return err
	}
	if err := makeDurableFolder(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return syncFolder(parent)
}

func syncFolder(name string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	folder, err := os.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func (d *dir) Open(ctx context.Context, name string) (io.ReadCloser, error) {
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

func (d *dir) List(ctx context.Context, folder string) ([]string, error) {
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

func (d *dir) Delete(ctx context.Context, name string) error {
	local, err := d.locate(ctx, name)
	if err != nil {
		return err
	}
	if err := os.Remove(local); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return syncFolder(filepath.Dir(local))
}
