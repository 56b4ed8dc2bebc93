package archive

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"strings"
)

// stateFolder holds what the archive must remember besides the envelopes' folders.
const stateFolder = ".state"

// A mark is a fact about an envelope, kept as an empty file named by its id. Setting
// one twice is harmless, so processes need no lock.
type mark string

const (
	// markKnown: the envelope exists, so Sync asks for it by id if the list drops it.
	markKnown mark = stateFolder + "/known"
	// markCompleted: likewise, and it completed, so Check expects a folder.
	markCompleted mark = stateFolder + "/completed"
	// markStored: it completed, and nothing more can be fetched for it.
	markStored mark = stateFolder + "/stored"
	// markUnsigned: it was cancelled or it expired, so it has no files.
	markUnsigned mark = stateFolder + "/unsigned"
	// markAnnounced: the OnClosed callback has succeeded for it.
	markAnnounced mark = stateFolder + "/announced"
)

var allMarks = []mark{markKnown, markCompleted, markStored, markUnsigned, markAnnounced}

func (m mark) of(id string) string { return string(m) + "/" + id }

func (a *Archive) marked(ctx context.Context, m mark, id string) (bool, error) {
	_, err := a.read(ctx, m.of(id))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func (a *Archive) mark(ctx context.Context, m mark, id string) error {
	if set, err := a.marked(ctx, m, id); set || err != nil {
		return err
	}
	return a.store.Put(ctx, m.of(id), strings.NewReader(""))
}

// idsIn returns the envelope ids among the names in a folder.
func (a *Archive) idsIn(ctx context.Context, folder string) (nameSet, error) {
	names, err := a.namesIn(ctx, folder)
	maps.DeleteFunc(names, func(name string, _ bool) bool {
		id, err := cleanID(name)
		return err != nil || id != name
	})
	return names, err
}

// An inventory is every envelope that the store knows of, by what it knows.
type inventory struct {
	folders nameSet
	marks   map[mark]nameSet
}

func (a *Archive) takeInventory(ctx context.Context) (inventory, error) {
	folders, err := a.idsIn(ctx, "")
	inv := inventory{folders, map[mark]nameSet{}}
	for _, m := range allMarks {
		if err == nil {
			inv.marks[m], err = a.idsIn(ctx, string(m))
		}
	}
	return inv, err
}
