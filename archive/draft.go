package archive

import (
	"context"
	"io"
	"os"
)

// A draft is a download in a temporary file, which enters the store only on commit.
// Its maker must discard it, committed or not.
type draft struct {
	*os.File
	store Store
	name  string
}

// newDraft uses a local store's own folder, which saves a copy and needs no other disk.
func (a *Archive) newDraft(name string) (d draft, err error) {
	d = draft{store: a.store, name: name}
	if local, ok := a.store.(*dir); ok {
		d.File, err = local.createTemp()
	} else if d.File, err = os.CreateTemp("", "bb-sign-"); err == nil {
		_ = os.Remove(d.Name()) // so that a kill leaves nothing, where the system allows it
	}
	return d, err
}

func (d draft) commit(ctx context.Context) error {
	if local, ok := d.store.(*dir); ok {
		return local.moveIntoPlace(ctx, d.File, d.name)
	}
	if _, err := d.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return d.store.Put(ctx, d.name, d.File)
}

func (d draft) discard() { discard(d.File) }

// discard has nothing to report: the file is unwanted, or already closed and moved.
func discard(temp *os.File) {
	_ = temp.Close()
	_ = os.Remove(temp.Name())
}
