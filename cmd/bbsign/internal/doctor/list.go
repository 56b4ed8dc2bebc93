package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

var noEnvelope = notTestable("the credential sees no envelope", "Run it again once there is one.")

// page asks bb-sign itself, with none of the allowances of AllEnvelopes. Envelopes that
// cannot be read are left to the replies check.
func (v *visit) page(ctx context.Context, params client.ListEnvelopesParams) (*client.EnvelopePage, error) {
	page, err := v.c.ListEnvelopes(ctx, params)
	if page == nil {
		return nil, err
	}
	for _, fault := range page.Unreadable {
		v.wire.note("an envelope in the list: " + describe(fault))
	}
	return page, nil
}

func length(page *client.EnvelopePage) int { return len(page.Content) + len(page.Unreadable) }

func holds(page *client.EnvelopePage, id string) bool {
	return slices.ContainsFunc(page.Content, func(e client.Envelope) bool { return strings.EqualFold(e.ID, id) })
}

func (v *visit) list(ctx context.Context) Result {
	var err error
	switch v.firstPage, err = v.page(ctx, client.ListEnvelopesParams{}); {
	case err != nil:
		return callFailed(err)
	case length(v.firstPage) == 0:
		return noEnvelope
	case len(v.firstPage.Content) == 0:
		return failed("no envelope can be read: see the replies check", report)
	case !slices.IsSortedFunc(v.firstPage.Content, func(a, b client.Envelope) int { return b.CreatedAt.Compare(a.CreatedAt) }):
		return failed("it is not newest first, so AllEnvelopes and the archive's sync will fail", report)
	}
	return passed("it is newest first")
}

// dateBounds moves each bound across the newest envelope, which is on the first page
// whenever it matches.
func (v *visit) dateBounds(ctx context.Context) Result {
	const copes = "Use AllEnvelopes, which allows for that, and not ListEnvelopes. Please report this output."
	newest := v.firstPage.Content[0]
	result := passed("they apply to creation, to the second")
	for _, bound := range []string{"fromDate", "toDate"} {
		// listed[d] says whether the envelope is listed when it lies d inside the bound.
		listed := map[time.Duration]bool{}
		for _, inside := range []time.Duration{-time.Second, 0, time.Second} {
			params := client.ListEnvelopesParams{FromDate: new(newest.CreatedAt.Add(-inside))}
			if bound == "toDate" {
				params = client.ListEnvelopesParams{ToDate: new(newest.CreatedAt.Add(inside))}
			}
			page, err := v.page(ctx, params)
			if isRefusedAsInvalid(err) {
				return failed("bb-sign refuses "+bound+" in the SDK's form, RFC 3339", copes)
			} else if err != nil {
				return callFailed(err)
			}
			listed[inside] = holds(page, newest.ID)
		}
		switch {
		case listed[-time.Second] || !listed[time.Second]:
			return failed(bound+" is rounded, shifted or ignored", copes)
		case listed[0]:
			result.Details = append(result.Details, bound+" includes an envelope created at the bound")
		default:
			result.Details = append(result.Details, bound+" leaves out an envelope created at the bound")
		}
	}
	return result
}

func (v *visit) largestPage(ctx context.Context) Result {
	const promised = 20
	refused := ""
	for _, size := range []int32{1000, 100, promised} {
		page, err := v.page(ctx, client.ListEnvelopesParams{Size: size})
		switch {
		case isRefusedAsInvalid(err):
			refused = fmt.Sprintf("; a size of %d is refused", size)
			continue
		case err != nil:
			return callFailed(err)
		}
		got := length(page)
		switch cut := got < int(size) && int64(got) < page.TotalElements; {
		case cut && got < promised:
			return failed(fmt.Sprintf("it holds only %d, where bb-sign promises %d", got, promised), report)
		case cut:
			return passed("it holds %d; a larger size is cut down", got)
		case page.Size > 0 && page.Size < size:
			return passed("bb-sign says that it holds %d", page.Size)
		case got == int(size), refused != "":
			return passed("a size of %d is accepted%s", size, refused)
		}
		return notTestable(fmt.Sprintf("a size of %d is accepted, but only %d envelopes are listed", size, got), "Nothing: AllEnvelopes works with any limit.")
	}
	return failed(fmt.Sprintf("even a size of %d is refused", promised), report)
}

func (v *visit) longLists(ctx context.Context) Result {
	if !v.firstPage.TotalCapped {
		return notTestable("the list is within the 10,000 that bb-sign counts", "Nothing, until it is longer.")
	}
	const size = 20
	page, err := v.page(ctx, client.ListEnvelopesParams{Size: size, Page: int32((v.firstPage.TotalElements + size - 1) / size)})
	switch {
	case isRefusedAsInvalid(err), err == nil && length(page) == 0:
		return passed("pages stop where the count does; AllEnvelopes goes on by date")
	case err != nil:
		return callFailed(err)
	}
	return passed("pages go on where the count stops")
}

// labelFilter takes a format for the right one if it finds an envelope by its label, and
// does not find it by another value.
func (v *visit) labelFilter(ctx context.Context) Result {
	id, key, value := v.plainLabel()
	if id == "" {
		return notTestable("none of the newest envelopes has a label without punctuation", "Give one such a label in bb-sign's web app, and run it again.")
	}
	for _, format := range []struct {
		name  string
		write func(value string) string
	}{
		{"key:value", func(value string) string { return key + ":" + value }},
		{"key=value", func(value string) string { return key + "=" + value }},
		{`{"key":"value"}`, func(value string) string {
			text, _ := json.Marshal(map[string]string{key: value}) // which cannot fail
			return string(text)
		}},
	} {
		var found [2]bool
		for i, value := range []string{value, "no-such-value"} {
			page, err := v.page(ctx, client.ListEnvelopesParams{Labels: format.write(value)})
			if err != nil && !isRefusedAsInvalid(err) {
				return callFailed(err)
			}
			found[i] = err == nil && holds(page, id)
		}
		if found[0] && !found[1] {
			return passed("it is written %s", format.name)
		}
	}
	return failed("it is not key:value, key=value or a JSON object", "Compare each envelope's Labels yourself, and ask bb-sign for the format.")
}

func (v *visit) plainLabel() (envelopeID, key, value string) {
	for _, e := range v.firstPage.Content {
		for _, key := range slices.Sorted(maps.Keys(e.Labels)) {
			if !strings.ContainsAny(key+e.Labels[key], ",;:=") {
				return e.ID, key, e.Labels[key]
			}
		}
	}
	return "", "", ""
}

func (v *visit) archived(ctx context.Context) Result {
	listed := passed("archived envelopes are listed")
	left := passed("archived envelopes leave the list, so the archive must sync within 30 days of each creation")
	if v.archivedID != "" {
		e, err := v.c.GetEnvelope(ctx, v.archivedID)
		if err != nil {
			return notTestable("the envelope of --archived cannot be read: "+describe(err), "Check its id.")
		} else if !e.Archived {
			return notTestable("the envelope of --archived is not archived", "Name a closed one that was created over 31 days ago.")
		}
		for other, err := range v.c.AllEnvelopes(ctx, client.ListEnvelopesParams{FromDate: &e.CreatedAt, ToDate: new(e.CreatedAt.Add(time.Second))}) {
			if other.ID == e.ID {
				return listed
			} else if err != nil && !isUnreadable(err) {
				return callFailed(err)
			}
		}
		return left
	}

	old, err := v.page(ctx, client.ListEnvelopesParams{ToDate: new(time.Now().AddDate(0, 0, -32))})
	if err != nil {
		return notTestable("older envelopes cannot be listed: "+describe(err), "")
	}
	if v.firstPage != nil {
		old.Content = append(old.Content, v.firstPage.Content...)
	}
	if slices.ContainsFunc(old.Content, func(e client.Envelope) bool { return e.Archived }) {
		return listed
	}
	return notTestable("none is listed, but there may be none", "Pass --archived with the id of a closed envelope that was created over 31 days ago.")
}
