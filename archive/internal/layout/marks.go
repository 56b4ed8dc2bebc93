package layout

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A Mark is a fact about an envelope, kept as an empty file named by its id. One listing
// thus tells which envelopes have it.
type Mark string

// The marks.
const (
	// Known: the envelope exists, so Sync asks for it by id if bb-sign's list drops it.
	Known Mark = "known"
	// Completed: it completed, and could not be finished at once.
	Completed Mark = "completed"
	// Stored: it completed, and nothing more can be fetched for it.
	Stored Mark = "stored"
	// Unsigned: it was cancelled or it expired, so it has no files.
	Unsigned Mark = "unsigned"
	// Announced: the callback of WithOnClosed has succeeded for it.
	Announced Mark = "announced"
	// Verified: it has no file left to put to verify-by-file.
	Verified Mark = "verified"
	// Unreadable: bb-sign lists it in a form that could not be read.
	Unreadable Mark = "unreadable"
	// Reported: the callback of WithOnChange has succeeded for a version of it. The file's
	// name is that of [Version].
	Reported Mark = "reported"
)

// plainMarks is every mark that is named by an id alone.
var plainMarks = []Mark{Known, Completed, Stored, Unsigned, Announced, Verified, Unreadable}

// Version names one state of an envelope, by a hash of 16 hex digits.
func Version(id, hash string) string { return id + "." + hash }

func (m Mark) folder() string { return state + "/" + string(m) }

// Has reports whether an envelope has a mark.
func (l Layout) Has(ctx context.Context, m Mark, id string) (bool, error) {
	_, err := l.read(ctx, m.folder()+"/"+id)
	return err == nil, unlessMissing(err)
}

// Set gives an envelope a mark.
func (l Layout) Set(ctx context.Context, m Mark, id string) error {
	return l.write(ctx, m.folder()+"/"+id, nil)
}

// SetOnce is Set for a mark that is often there already. It reports whether it was new.
func (l Layout) SetOnce(ctx context.Context, m Mark, id string) (bool, error) {
	if has, err := l.Has(ctx, m, id); has || err != nil {
		return false, err
	}
	err := l.Set(ctx, m, id)
	return err == nil, err
}

// Clear takes a mark from an envelope.
func (l Layout) Clear(ctx context.Context, m Mark, id string) error {
	return l.store.delete(ctx, m.folder()+"/"+id)
}

// Knows reports whether an envelope has a mark or a folder.
func (l Layout) Knows(ctx context.Context, id string) (bool, error) {
	for _, m := range plainMarks {
		if has, err := l.Has(ctx, m, id); has || err != nil {
			return has, err
		}
	}
	folder, err := l.Folder(ctx, id)
	return !folder.Empty(), err
}

// Forget clears an envelope's marks. If its folder is gone, its receipts go too.
func (l Layout) Forget(ctx context.Context, id string) error {
	for _, m := range plainMarks {
		if err := l.Clear(ctx, m, id); err != nil {
			return err
		}
	}
	if folder, err := l.Folder(ctx, id); !folder.Empty() || err != nil {
		return err
	}
	return l.removeReceipts(ctx, id)
}

// Folders stands, in an [Inventory], for the envelopes' own folders.
const Folders Mark = ""

// An Inventory has, for each mark that was asked for, the names of its files by envelope id.
type Inventory map[Mark]map[string][]string

// Has reports whether an envelope has any of the marks.
func (inv Inventory) Has(id string, marks ...Mark) bool {
	return slices.ContainsFunc(marks, func(m Mark) bool { return inv[m][id] != nil })
}

// With returns the sorted ids of the envelopes that have any of the marks.
func (inv Inventory) With(marks ...Mark) []string {
	var ids []string
	for _, m := range marks {
		ids = slices.AppendSeq(ids, maps.Keys(inv[m]))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Empty reports whether no envelope has any mark.
func (inv Inventory) Empty() bool {
	for _, marked := range inv {
		if len(marked) > 0 {
			return false
		}
	}
	return true
}

const idPattern = `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`

var idName, versionName = regexp.MustCompile(`^` + idPattern + `$`), regexp.MustCompile(`^` + idPattern + `\.[0-9a-f]{16}$`)

// Inventory lists the given marks. It leaves out whatever other tools have put among them.
func (l Layout) Inventory(ctx context.Context, marks ...Mark) (Inventory, error) {
	inv := Inventory{}
	var listings errgroup.Group
	for _, m := range marks {
		folder, ours, marked := m.folder(), idName, map[string][]string{}
		inv[m] = marked
		switch m {
		case Folders:
			folder = ""
		case Reported:
			ours = versionName
		}
		listings.Go(func() error {
			names, err := l.store.list(ctx, folder, longestList)
			for _, name := range names {
				if ours.MatchString(name) {
					const idLength = 36
					marked[name[:idLength]] = append(marked[name[:idLength]], name)
				}
			}
			return err
		})
	}
	if err := listings.Wait(); err != nil {
		return nil, err
	}
	return inv, l.dropEmptyFolders(ctx, inv)
}

// dropEmptyFolders drops the folders of forgotten envelopes, which a bucket may still list, or
// another tool's litter may keep in being. A folder with a mark is not looked into.
func (l Layout) dropEmptyFolders(ctx context.Context, inv Inventory) error {
	unmarked := slices.DeleteFunc(inv.With(Folders), func(id string) bool { return inv.Has(id, plainMarks...) })
	empty := make([]bool, len(unmarked))
	var listings errgroup.Group
	listings.SetLimit(16)
	for i, id := range unmarked {
		listings.Go(func() error {
			folder, err := l.Folder(ctx, id)
			empty[i] = folder.Empty()
			return err
		})
	}
	err := listings.Wait()
	for i, id := range unmarked {
		if empty[i] {
			delete(inv[Folders], id)
		}
	}
	return err
}
