package main

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// earlierKeys are the keys that the command has used for the same signers and files. A
// spreadsheet rewrites a key that looks like a number or a date, 007 as 7 or 4-1 as 04-Jan,
// and the row would be billed again.
//
// A key may be a person's address, so each is encrypted with its contract's digest, and
// listed under the hash of that digest.
type earlierKeys map[string][][]byte

// numberOrDate matches what a spreadsheet in English or Spanish makes of a cell, such as 42,
// Mar-27 or 4 de enero de 2027.
var numberOrDate = regexp.MustCompile(`(?i)^(\PL|de|[ap]\.? ?m|jan(uary)?|ene(ro)?|feb(ruary|rero)?|mar(ch|zo)?|a[pb]r(il)?|mayo?|` +
	`jun(e|io)?|jul(y|io)?|aug(ust)?|ago(sto)?|sep(t|tember|tiembre)?|oct(ober|ubre)?|nov(ember|iembre)?|dec(ember)?|dic(iembre)?)+$`)

func keysEntry(digest []byte) (name string, lock cipher.AEAD) {
	block, _ := aes.NewCipher(digest) // a digest has the length of an AES-256 key
	lock, _ = cipher.NewGCMWithRandomNonce(block)
	return fmt.Sprintf("%x", sha256.Sum256(digest)), lock
}

func (e earlierKeys) of(digest []byte) (keys []string) {
	name, lock := keysEntry(digest)
	for _, sealed := range e[name] {
		if key, err := lock.Open(nil, nil, sealed, nil); err == nil {
			keys = append(keys, string(key))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// noteKeys writes one file for a run, before it sends anything.
func (a *account) noteKeys(digests map[string][]byte) error {
	if len(digests) == 0 {
		return nil
	}
	keys := earlierKeys{}
	for key, digest := range digests {
		name, lock := keysEntry(digest)
		keys[name] = append(keys[name], lock.Seal(nil, nil, []byte(key), nil))
	}
	content, err := json.Marshal(keys)
	if err != nil {
		return err
	}
	return keepInLedger(filepath.Join(a.ledger, "batches", rand.Text()+".json"), content)
}

func (a *account) readEarlierKeys() (earlierKeys, error) {
	folder := filepath.Join(a.ledger, "batches")
	files, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := earlierKeys{}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		var run earlierKeys
		path := filepath.Join(folder, file.Name())
		content, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(content, &run)
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		}
		for name, keys := range run {
			all[name] = append(all[name], keys...)
		}
	}
	return all, nil
}
