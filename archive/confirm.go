package archive

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// A quota allows ten calls in any minute: each holds a place until a minute after it ends.
type quota chan struct{}

func newQuota() quota { return make(quota, 10) }

func (q quota) take(ctx context.Context) (done func(), err error) {
	select {
	case q <- struct{}{}:
		return func() { time.AfterFunc(time.Minute, func() { <-q }) }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// verifiable leaves out a copy that signing has made too large for verify-by-file.
func verifiable(f File) bool { return f.Unconfirmed && f.Size <= client.MaxFileBytes }

var errDisowned = fmt.Errorf("%w: verify-by-file does not know it", client.ErrHashMismatch)

// confirm puts the unconfirmed files of an outcome to verify-by-file. One that bb-sign
// does not know is fetched again, so there is a second round for what replaced it.
func (a *Archive) confirm(ctx context.Context, envelope *client.Envelope, out outcome) outcome {
	id := out.manifest.Envelope.ID
	asked := map[File]bool{}
	var failures problems
	for round := 0; round < 2 && out.manifest != nil; round++ {
		before := len(asked)
		for _, file := range out.manifest.Files {
			isGap := func(g Gap) bool { return g.Item == file.Item }
			if verifiable(file) && !asked[file] && !slices.ContainsFunc(out.manifest.Gaps, isGap) {
				asked[file] = true
				failures.add(id, file.Name, a.verify(ctx, id, file))
			}
		}
		if len(asked) == before {
			break
		}
		fetched := out.fetched
		out = a.keep(ctx, id, envelope)
		out.fetched += fetched
	}
	out.problems = append(out.problems, failures...)
	return out
}

// verify records whether bb-sign knows the file as this document's signed copy.
func (a *Archive) verify(ctx context.Context, id string, file File) error {
	verdict, err := a.upload(ctx, path.Join(id, file.Name))
	if err != nil {
		return err
	}
	if !strings.EqualFold(verdict.SHA256, file.SHA256) {
		return nil // the file has changed since its manifest, which keep will find
	}
	agrees := func(said, ours string) bool { return said == "" || strings.EqualFold(said, ours) }
	key := disownedKey(file.Item)
	if verdict.Match && agrees(verdict.EnvelopeID, id) && agrees(verdict.DocumentID, file.DocumentID) {
		key = file.key()
	}
	return a.record(ctx, id, statement{key: file.SHA256})
}

func (a *Archive) upload(ctx context.Context, name string) (*client.FileVerification, error) {
	done, err := a.verifyQuota.take(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	content, err := a.store.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return a.client.VerifyDocumentFile(ctx, content)
}

// confirmStored is confirm for an envelope that Sync has no other work on.
func (a *Archive) confirmStored(ctx context.Context, id string) (out outcome) {
	m, err := a.readManifest(ctx, id)
	if err != nil || !slices.ContainsFunc(m.Files, verifiable) {
		return out // a manifest that cannot be read is Check's to report
	}
	envelope, err := a.client.GetEnvelope(ctx, id)
	if err != nil {
		out.problems.add(id, "", err)
		return out
	}
	return a.confirm(ctx, envelope, outcome{manifest: m})
}
