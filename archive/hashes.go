package archive

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
)

// A signed copy's hash comes only in an event, so it is stored before anything that
// can fail. Each statement is a file named by its own hash: none is ever rewritten,
// so none can be lost to another process.
const hashesFolder = stateFolder + "/hashes"

// A statement is the hashes that bb-sign gave at one time, by Item.key. Under
// disownedKey it has a hash that verify-by-file did not know.
type statement map[string]string

func disownedKey(i Item) string { return "not " + i.key() }

func statementOf(documents []events.WebhookEventDocument, evidence *events.WebhookEventEvidenceCertificate) statement {
	s := statement{}
	add := func(key, hash string) {
		if key != "" && hash != "" {
			s[strings.ToLower(key)] = strings.ToLower(hash)
		}
	}
	for _, d := range documents {
		add(d.DocumentID, d.SignedSHA256)
	}
	if evidence != nil {
		add(string(KindCertificate), evidence.SHA256)
		add(string(KindAuditTrail), evidence.AuditTrailSHA256)
	}
	return s
}

// record stores a statement. A new one sends Sync back to the envelope.
func (a *Archive) record(ctx context.Context, id string, s statement) error {
	if len(s) == 0 {
		return nil
	}
	data, err := json.Marshal(s, json.Deterministic(true))
	if err != nil {
		return err
	}
	name := hashesFolder + "/" + id + "/" + statementName(data)
	if stored, _ := a.read(ctx, name); bytes.Equal(stored, data) {
		return nil
	}
	if err := a.store.Delete(ctx, markStored.of(id)); err != nil {
		return err
	}
	return a.store.Put(ctx, name, bytes.NewReader(data))
}

func statementName(data []byte) string { return fmt.Sprintf("%x.json", sha256.Sum256(data)) }

// vouched is every hash that bb-sign has given for each file of an envelope.
type vouched map[string][]string

// contradict reports whether bb-sign has said that hash is not the item's.
func (v vouched) contradict(i Item, hash string) bool {
	if want := v[i.key()]; len(want) > 0 {
		return !slices.Contains(want, hash)
	}
	return slices.Contains(v[disownedKey(i)], hash)
}

func (a *Archive) loadHashes(ctx context.Context, id string) (vouched, error) {
	folder := hashesFolder + "/" + id
	names, err := a.store.List(ctx, folder)
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	v := vouched{}
	for _, name := range names {
		data, err := a.read(ctx, folder+"/"+name)
		if err != nil {
			return nil, err
		}
		var s statement
		if name != statementName(data) || jsonx.Unmarshal(data, &s) != nil {
			continue // damaged or foreign, so it must not condemn a good file
		}
		for key, hash := range s {
			if !slices.Contains(v[key], hash) {
				v[key] = append(v[key], hash)
			}
		}
	}
	return v, nil
}
