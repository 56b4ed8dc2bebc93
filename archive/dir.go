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

func (d *dir) locate(ctx context.Context, name string) (string, error) {
	if d.root == "" {
		return "", errors.New("the path given to archive.Dir is empty")
	}
	local, err := filepath.Localize(name)
	if err != nil {
		return "", fmt.Errorf("%q: %w", name, err)
	}
	return filepath.Join(d.root, local), ctx.Err()
}

func (d *dir) Put(ctx context.Context, name string, content io.Reader) error {
	target, err := d.locate(ctx, name)
	if err != nil {
		return err
	}
	temp, err := d.createTemp()
	if err != nil {
		return err
	}
	if err := moveIntoPlace(temp, content, target); err != nil {
		_ = os.Remove(temp.Name()) // or else a later sweep does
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

func moveIntoPlace(temp *os.File, content io.Reader, target string) error {
	_, err := io.Copy(temp, content)
	if err == nil {
		err = temp.Sync()
	}
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return os.Rename(temp.Name(), target)
}

func (d *dir) createTemp() (*os.File, error) {
	folder := filepath.Join(d.root, tempFolder)
	if err := makeDurableFolder(folder); err != nil {
		return nil, err
	}
	if last, now := d.sweptAt.Load(), time.Now(); now.Sub(time.Unix(last, 0)) > abandonedAfter && d.sweptAt.CompareAndSwap(last, now.Unix()) {
		sweep(folder)
	}
	return os.CreateTemp(folder, "")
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
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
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
