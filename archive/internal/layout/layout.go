// Package layout knows where everything is in an archive's store. No other package
// builds a path. docs/archive.md describes the format.
//
// Nothing here needs a lock between processes: a mark is an empty file, which can be set
// twice, and a record is named by its own hash, so none is ever rewritten.
package layout

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"time"
)

const (
	state = ".state"
	// TempFolder is where a store on a file system keeps its unfinished writes.
	TempFolder = state + "/tmp"
	cursorName = state + "/rehashed.json"
)

// Store is archive.Store, which has the promises.
type Store interface {
	Put(ctx context.Context, name string, content io.ReadSeeker) error
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	List(ctx context.Context, folder string) ([]string, error)
	Delete(ctx context.Context, name string) error
}

// A Layout is a store, seen as an archive.
type Layout struct{ store limited }

// Of returns the layout of a store, which gets patience to answer a small call.
func Of(store Store, patience time.Duration) Layout { return Layout{limited{store, patience}} }

// Probe writes a file and removes it. It lists first, since some S3 servers would answer a write
// to a mistyped bucket by making it.
func (l Layout) Probe(ctx context.Context) error {
	if _, err := l.store.list(ctx, state, 1); err != nil {
		return err
	}
	name := state + "/probe-" + rand.Text()
	if err := l.write(ctx, name, []byte("probe\n")); err != nil {
		return err
	}
	return l.store.delete(ctx, name)
}

// A Cursor says how far the rotating re-hash has come.
type Cursor struct {
	// After is the id of the last envelope that was hashed.
	After string `json:"after"`
	// At is the time up to which the re-hash has kept pace.
	At time.Time `json:"at"`
}

// Cursor returns the zero Cursor if there is none, or if it is damaged.
func (l Layout) Cursor(ctx context.Context) (c Cursor, err error) {
	data, err := l.read(ctx, cursorName)
	if err != nil || json.Unmarshal(data, &c) != nil {
		return Cursor{}, unlessMissing(err)
	}
	return c, nil
}

// SetCursor replaces the cursor.
func (l Layout) SetCursor(ctx context.Context, c Cursor) error {
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return l.write(ctx, cursorName, data)
}

func (l Layout) write(ctx context.Context, name string, data []byte) error {
	return l.store.put(ctx, name, bytes.NewReader(data))
}

func (l Layout) read(ctx context.Context, name string) ([]byte, error) {
	file, err := l.store.open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
