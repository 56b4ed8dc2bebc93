package archive

import (
	"context"
	"errors"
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

func isUnconfirmed(f File) bool { return f.Unconfirmed }

var errDisowned = fmt.Errorf("%w: verify-by-file does not know it", client.ErrHashMismatch)

// confirm puts the unconfirmed files of an outcome to verify-by-file. A file that
// bb-sign does not know is fetched again, and put to it again if it differs.
func (a *Archive) confirm(ctx context.Context, envelope *client.Envelope, out outcome) outcome {
	id := out.manifest.Envelope.ID
	verdicts := map[File]error{}
	for range 2 {
		var disowned []string
		asked := false
		for _, file := range out.manifest.Files {
			if _, done := verdicts[file]; done || !file.Unconfirmed {
				continue
			}
			asked, verdicts[file] = true, a.verify(ctx, id, file)
			if errors.Is(verdicts[file], errDisowned) {
				disowned = append(disowned, file.SHA256)
			}
		}
		if !asked {
			break
		}
		fetched := out.fetched
		out = a.keep(ctx, id, envelope, disowned)
		if out.fetched += fetched; out.manifest == nil {
			return out
		}
	}
	for _, file := range out.manifest.Files {
		if file.Unconfirmed {
			out.problems.add(id, file.Name, verdicts[file])
		}
	}
	return out
}

// verify records the file's hash if bb-sign knows it as this document's signed copy.
func (a *Archive) verify(ctx context.Context, id string, file File) error {
	done, err := a.verifyQuota.take(ctx)
	if err != nil {
		return err
	}
	defer done()
	content, err := a.store.Open(ctx, path.Join(id, file.Name))
	if err != nil {
		return err
	}
	defer content.Close()
	verdict, err := a.client.VerifyDocumentFile(ctx, content)
	if err != nil {
		return err
	}
	agrees := func(said, ours string) bool { return said == "" || strings.EqualFold(said, ours) }
	if !verdict.Match || !strings.EqualFold(verdict.SHA256, file.SHA256) || !agrees(verdict.EnvelopeID, id) || !agrees(verdict.DocumentID, file.DocumentID) {
		return errDisowned
	}
	return a.record(ctx, id, statement{file.key(): file.SHA256})
}

// confirmStored is confirm for an envelope that Sync has no other work on.
func (a *Archive) confirmStored(ctx context.Context, id string) (out outcome) {
	m, err := a.readManifest(ctx, id)
	if err != nil || !slices.ContainsFunc(m.Files, isUnconfirmed) {
		return out // a manifest that cannot be read is Check's to report
	}
	envelope, err := a.client.GetEnvelope(ctx, id)
	if err != nil {
		out.problems.add(id, "", err)
		return out
	}
	return a.confirm(ctx, envelope, outcome{manifest: m})
}
