// Package doctor checks this SDK against a running bb-sign. It only reads: it creates
// nothing, and never asks for evidence links, which would add to an audit trail.
//
// Its results are made to be pasted into a bug report. So they quote no title, name,
// label, id or message from bb-sign, and an error reaches them only through describe.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/drift"
	"github.com/binary-bridges-co/bb-sign-go/internal/contract"
	"github.com/binary-bridges-co/bb-sign-go/internal/jsonx"
)

// A Status is the outcome of a check.
type Status string

// The outcomes.
const (
	Passed      Status = "passed"
	Failed      Status = "failed"
	NotTestable Status = "not testable"
)

// A Result is what one check found.
type Result struct {
	Check   string   `json:"check"`
	Status  Status   `json:"status"`
	Finding string   `json:"finding"`
	Details []string `json:"details,omitempty"`
	// Advice says what to do. A check that had to wait for another has none of its own.
	Advice string `json:"advice,omitempty"`
}

const report = "Update the SDK, and if that does not help, report this output to its maintainers."

func passed(format string, args ...any) Result {
	return Result{Status: Passed, Finding: fmt.Sprintf(format, args...)}
}

func failed(finding, advice string) Result {
	return Result{Status: Failed, Finding: finding, Advice: advice}
}

func notTestable(finding, advice string) Result {
	return Result{Status: NotTestable, Finding: finding, Advice: advice}
}

// A Connector makes a client with the user's settings and the given options. Its error
// must not quote a setting's value.
type Connector func(context.Context, ...client.Option) (*client.Client, error)

// A visit is one run. Its checks go one at a time, and leave here what later ones use.
type visit struct {
	connect    Connector
	archivedID string

	ours *drift.Document
	wire *wire
	c    *client.Client

	workspaces  int
	firstPage   *client.EnvelopePage
	fetchSigned func(context.Context, io.Writer) error // downloads one signed PDF
	signedPDF   []byte
}

// Run returns each check's result, and stops early if ctx ends. archivedID, which may be
// empty, names an envelope that bb-sign has archived.
func Run(ctx context.Context, connect Connector, archivedID string) (results []Result) {
	v := &visit{connect: connect, archivedID: archivedID}
	byName := map[string]Result{"": {Status: Passed}}
	for _, check := range []struct {
		name, needs string
		run         func(context.Context) Result
	}{
		{"settings", "", v.settings},
		{"credential", "settings", v.credential},
		{"clock", "settings", v.clock},
		{"workspaces", "credential", v.workspacesSeen},
		{"contract", "credential", v.contract},
		{"list", "credential", v.list},
		{"date bounds", "list", v.dateBounds},
		{"largest page", "list", v.largestPage},
		{"long lists", "list", v.longLists},
		{"label filter", "list", v.labelFilter},
		{"archived", "credential", v.archived},
		{"permission", "list", v.permission},
		{"download", "list", v.download},
		{"resume", "download", v.resume},
		{"seal", "download", v.seal},
		{"replies", "credential", v.replies}, // last, since it judges those of all the others
	} {
		var result Result
		switch needed := byName[check.needs]; needed.Status {
		case Passed:
			result = check.run(ctx)
		case Failed:
			result = notTestable("the "+check.needs+" check failed", "")
		case NotTestable:
			result = notTestable(needed.Finding, "")
		}
		if ctx.Err() != nil {
			break
		}
		result.Check, byName[check.name] = check.name, result
		results = append(results, result)
	}
	return results
}

func (v *visit) settings(ctx context.Context) Result {
	var err error
	if v.ours, err = drift.Parse([]byte(contract.JSON)); err != nil {
		return failed("this build's own contract cannot be read", report)
	}
	v.wire = newWire(v.ours)
	if v.c, err = v.connect(ctx, append(v.wire.options(), client.WithMaxRetries(1))...); err != nil {
		return failed(err.Error(), "Correct the setting. 'bbsign help' lists them all.")
	}
	return passed("they are complete and well formed")
}

func (v *visit) credential(ctx context.Context) Result {
	workspaces, err := v.c.ListWorkspaces(ctx)
	switch {
	case errors.Is(err, client.ErrUnauthorized) && v.wire.gotToken():
		return failed("the token endpoint accepts it, but the API refuses the token", "Check that BBSIGN_BASE_URL and BBSIGN_TOKEN_URL are of the same bb-sign.")
	case errors.Is(err, client.ErrUnauthorized):
		return failed("the token endpoint refuses it", "Check BBSIGN_CLIENT_ID and BBSIGN_CLIENT_SECRET. Rotating a secret ends the old one at once.")
	case err != nil && !v.wire.gotToken():
		return failed("no token could be had: "+describe(err), "Check BBSIGN_TOKEN_URL, the network and any proxy.")
	case errors.As(err, new(*jsonx.Error)): // JSON of another shape, so the API did answer
		v.workspaces = -1
	case err != nil:
		return failed("the API could not be called: "+describe(err), "Check the network, any proxy, and that BBSIGN_BASE_URL has no path such as /api/v1.")
	default:
		v.workspaces = len(workspaces)
	}
	return passed("it gets a token that the API accepts")
}

func (v *visit) workspacesSeen(context.Context) Result {
	switch {
	case v.workspaces < 0:
		return failed("their list cannot be read: see the replies check", report)
	case v.workspaces == 0:
		return failed("the credential sees none, so every list is empty", "Have an administrator give it a role in a workspace.")
	}
	return passed("the credential sees %d", v.workspaces)
}

// maxSkew is well inside the five minutes beyond which a webhook's signature is refused.
const maxSkew = time.Minute

func (v *visit) clock(context.Context) Result {
	ahead, known := v.wire.clockAhead()
	side := "ahead of"
	if ahead < 0 {
		side = "behind"
	}
	switch off := ahead.Abs().Round(time.Second); {
	case !known:
		return notTestable("no answer had a Date header", "Compare this machine's clock with another.")
	case off > maxSkew:
		return failed(fmt.Sprintf("this machine is %v %s bb-sign", off, side), "Turn on time synchronisation. At five minutes, every webhook is refused.")
	}
	return passed("this machine is within a minute of bb-sign")
}
