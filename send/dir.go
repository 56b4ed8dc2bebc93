package send

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/binary-bridges-co/bb-sign-go/internal/wholefile"
)

// Dir returns a ledger in a folder, for the processes of one machine. The folder is made
// when it is first written to. Its file system must have hard links, which FAT has not.
func Dir(path string) Ledger { return dir(path) }

// A dir keeps each version of a record as a file that is never changed or removed, so the
// one writer who gives the next version its name wins.
type dir string

func (d dir) file(id string, version int64) string {
	return filepath.Join(string(d), fmt.Sprintf("%s.%d.json", id, version))
}

func (d dir) Read(_ context.Context, id string) (record []byte, version int64, err error) {
	if d == "" {
		return nil, 0, errors.New("the folder's path is empty")
	}
	for ; ; version++ {
		next, err := os.ReadFile(d.file(id, version+1))
		if errors.Is(err, fs.ErrNotExist) {
			return record, version, nil
		} else if err != nil {
			return nil, 0, err
		}
		record = next
	}
}

func (d dir) Write(_ context.Context, id string, after int64, record []byte) error {
	draft, err := wholefile.New(string(d))
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := draft.Write(record); err != nil {
		return err
	}
	if err := draft.Claim(d.file(id, after+1)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return ErrConflict
}
