package layout

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Statement is the hashes that bb-sign gave at one time, by the key of their file: a
// document's id in lower case, "certificate" or "audit-trail".
type Statement map[string]string

// unknownPrefix is put before a key to say that verify-by-file did not know the hash.
const unknownPrefix = "not "

// Unknown returns the statement that verify-by-file did not know a file with this hash.
func Unknown(key, hash string) Statement { return Statement{unknownPrefix + key: hash} }

const receiptPrefix = "kept-"

var recordName = regexp.MustCompile(`^(` + receiptPrefix + `)?[0-9a-f]{64}\.json$`)

// Records is what the store has on record of one envelope, apart from its folder.
type Records struct {
	// Vouched has the hashes that bb-sign gave, and Unknown those that verify-by-file did
	// not know, by the key of their file.
	Vouched, Unknown map[string][]string
	// Receipts say what the archive kept. They are JSON.
	Receipts [][]byte

	layout Layout
	id     string
	names  []string // of the statements and receipts, damaged ones too
	notes  []note
}

func recordsFolder(id string) string { return state + "/hashes/" + id }

func nameOf(prefix string, data []byte) string {
	return fmt.Sprintf("%s%x.json", prefix, sha256.Sum256(data))
}

// Records reads an envelope's records. It skips one that is damaged, which must not
// condemn a good file.
func (l Layout) Records(ctx context.Context, id string) (*Records, error) {
	r, err := l.listRecords(ctx, id)
	if err != nil {
		return nil, err
	}
	for _, name := range r.names {
		data, err := l.read(ctx, recordsFolder(id)+"/"+name)
		if unlessMissing(err) != nil {
			return nil, err
		}
		var s Statement
		if name == nameOf(receiptPrefix, data) {
			r.Receipts = append(r.Receipts, data)
		} else if name == nameOf("", data) && json.Unmarshal(data, &s) == nil {
			r.add(s)
		}
	}
	return r, nil
}

func (l Layout) listRecords(ctx context.Context, id string) (*Records, error) {
	names, err := l.store.list(ctx, recordsFolder(id), 1)
	slices.Sort(names)
	r := &Records{Vouched: map[string][]string{}, Unknown: map[string][]string{}, layout: l, id: id}
	for _, name := range names {
		if recordName.MatchString(name) {
			r.names = append(r.names, name)
		} else if n, ok := parseNote(name); ok {
			r.notes = append(r.notes, n)
		}
	}
	return r, err
}

func (r *Records) add(s Statement) {
	for key, hash := range s {
		into := r.Vouched
		if rest, unknown := strings.CutPrefix(key, unknownPrefix); unknown {
			into, key = r.Unknown, rest
		}
		if !slices.Contains(into[key], hash) {
			into[key] = append(into[key], hash)
		}
	}
}

// Empty reports whether there is no statement, not even an empty one, and no receipt.
func (r *Records) Empty() bool { return len(r.names) == 0 }

// AddStatement records what bb-sign has said of an envelope.
func (l Layout) AddStatement(ctx context.Context, id string, s Statement) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return l.write(ctx, recordsFolder(id)+"/"+nameOf("", data), data)
}

// AddReceipt records what the archive has kept, unless that is on record already.
func (r *Records) AddReceipt(ctx context.Context, data []byte) error {
	if slices.ContainsFunc(r.Receipts, func(kept []byte) bool { return bytes.Equal(kept, data) }) {
		return nil
	}
	name := nameOf(receiptPrefix, data)
	r.names = append(r.names, name)
	return r.layout.write(ctx, recordsFolder(r.id)+"/"+name, data)
}

// removeReceipts removes an envelope's receipts, which hold its signers' names and addresses.
func (l Layout) removeReceipts(ctx context.Context, id string) error {
	r, err := l.listRecords(ctx, id)
	for _, name := range r.names {
		if err == nil && strings.HasPrefix(name, receiptPrefix) {
			err = l.store.delete(ctx, recordsFolder(id)+"/"+name)
		}
	}
	return err
}

// Outdated reports whether someone else has added a statement or a receipt since r was read.
func (r *Records) Outdated(ctx context.Context) (bool, error) {
	latest, err := r.layout.listRecords(ctx, r.id)
	return slices.ContainsFunc(latest.names, func(name string) bool { return !slices.Contains(r.names, name) }), err
}
