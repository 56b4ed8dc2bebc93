package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/send"
)

// An order is a contract from flags or from a row, whose files are opened only while it is in use.
type order struct {
	contract send.Contract
	paths    []string
	// places says where each field of the contract was typed, by its name in a [send.Problem].
	places map[string]string
}

func newOrder() *order { return &order{places: map[string]string{}} }

func (o *order) addFile(place, path string) {
	field := fmt.Sprintf("Files[%d]", len(o.paths))
	o.places[field], o.places[field+".Name"] = place, place+", its name"
	o.paths = append(o.paths, path)
}

func (o *order) addSigner(namePlace, emailPlace string, signer send.Signer) {
	field := fmt.Sprintf("Signers[%d]", len(o.contract.Signers))
	o.places[field+".Name"], o.places[field+".Email"] = namePlace, emailPlace
	o.contract.Signers = append(o.contract.Signers, signer)
}

func (o *order) addLabel(place, key, value string) {
	if o.contract.Labels == nil {
		o.contract.Labels = map[string]string{}
	}
	o.places[fmt.Sprintf("Labels[%q]", key)] = place
	o.contract.Labels[key] = value
}

// withContract calls use with the order's files open, and rewords a contract's problems
// to say where each was typed.
func withContract[T any](o *order, use func(send.Contract) (T, error)) (T, error) {
	c := o.contract
	var seen []os.FileInfo
	for _, path := range o.paths {
		var content io.ReadSeeker
		if file, err := openOnce(path, &seen); err != nil {
			content = unreadable{err} // so that it is reported among the other problems
		} else {
			defer func() { _ = file.Close() }() // it was only read
			content = file
		}
		c.Files = append(c.Files, send.File{Name: filepath.Base(path), Content: content})
	}
	result, err := use(c)
	if problems, ok := errors.AsType[send.Problems](err); ok {
		var faults []error
		for _, p := range problems {
			faults = append(faults, fmt.Errorf("%s: %w", cmp.Or(o.places[p.Field], p.Field), p.Err))
		}
		err = errors.Join(faults...)
	}
	return result, err
}

func openOnce(path string, seen *[]os.FileInfo) (*os.File, error) {
	info, err := os.Stat(path) // before opening, which waits on a pipe
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is a folder or a pipe, not a file")
	case slices.ContainsFunc(*seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }):
		return nil, errors.New("it is given twice")
	}
	*seen = append(*seen, info)
	return os.Open(path)
}

// size is that of the files which can be found.
func (o *order) size() (bytes int64) {
	for _, path := range o.paths {
		if info, err := os.Stat(path); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// unreadable stands for a file that could not be opened.
type unreadable struct{ err error }

func (u unreadable) Read([]byte) (int, error) { return 0, u.err }

func (u unreadable) Seek(int64, int) (int64, error) { return 0, nil }
