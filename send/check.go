package send

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

const (
	maxLabelKey   = 50
	maxLabelValue = 200
)

// Preview returns the request that would create c's envelope, but for its documents and
// placements, or else everything that is wrong with c, as [Problems]. It reads the files,
// and calls nothing.
func (c Contract) Preview() (client.CreateEnvelopeRequest, error) {
	o, problems := prepare(c, time.Now())
	if problems != nil {
		return client.CreateEnvelopeRequest{}, named(problems)
	}
	return o.withLinkTTL(), nil
}

// An order is a contract that has been checked and tidied.
type order struct {
	request     client.CreateEnvelopeRequest // with no documents or placements yet
	files       []document
	placements  []placement
	fingerprint fingerprint
}

type placement struct {
	file int
	spec client.SignaturePlacementSpec
}

// prepare refuses an expiry that is before earliest.
func prepare(c Contract, earliest time.Time) (*order, Problems) {
	var problems Problems
	o := &order{request: client.CreateEnvelopeRequest{
		Message:           strings.TrimSpace(c.Message),
		OTPRequired:       c.OTP,
		SequentialSigning: new(c.Sequential || slices.ContainsFunc(c.Signers, func(s Signer) bool { return s.Turn != 0 })),
		WorkspaceID:       strings.TrimSpace(c.WorkspaceID),
		LinkTTLHours:      wholeHours(c.LinkTTL),
	}}
	var err error
	o.request.Title, err = tidyLine(c.Title)
	problems.add("Title", err)
	o.files = checkFiles(c.Files, &problems)
	o.request.Signers = checkSigners(c.Signers, &problems)
	o.placements = checkPlacements(c, o.request.Signers, &problems)
	o.request.Labels = checkLabels(c.Labels, &problems)
	problems.add("Message", checkEncoding(c.Message))
	if !c.Expires.IsZero() {
		o.request.ExpiresAt = &c.Expires
		problems.add("Expires", checkExpiry(c.Expires, earliest))
	}
	if c.LinkTTL != 0 && c.LinkTTL < time.Hour {
		problems.add("LinkTTL", fmt.Errorf("it is %v, and links last at least an hour", c.LinkTTL))
	}
	if id := o.request.WorkspaceID; id != "" && uuid.Validate(id) != nil {
		problems.add("WorkspaceID", fmt.Errorf("%q is not a workspace's id, which is a UUID", id))
	}
	o.fingerprint = fingerprintOf(o)
	return o, problems
}

func checkExpiry(expires, earliest time.Time) error {
	switch {
	case expires.Before(earliest):
		return fmt.Errorf("%s is in the past", expires.Format(time.RFC3339))
	case expires.UTC().Year() > 9999:
		return errors.New("it is after the year 9999")
	}
	return nil
}

func wholeHours(d time.Duration) int32 { return int32(math.Ceil(d.Hours())) }

// withLinkTTL returns the request with the lifetime that links need from now on.
func (o *order) withLinkTTL() client.CreateEnvelopeRequest {
	req := o.request
	if req.LinkTTLHours == 0 && req.ExpiresAt != nil {
		req.LinkTTLHours = max(wholeHours(time.Until(*req.ExpiresAt)), 1)
	}
	return req
}

// requestFor completes the request with the ids of the files' uploads.
func (o *order) requestFor(documentIDs []string) client.CreateEnvelopeRequest {
	req := o.withLinkTTL()
	req.DocumentIDs = documentIDs
	for _, p := range o.placements {
		p.spec.DocumentID = documentIDs[p.file]
		req.SignaturePlacements = append(req.SignaturePlacements, p.spec)
	}
	return req
}

func checkSigners(signers []Signer, problems *Problems) []client.CreateSignerSpec {
	if len(signers) == 0 {
		problems.add("Signers", errors.New("there is no signer"))
	}
	specs := make([]client.CreateSignerSpec, len(signers))
	seen := map[string]bool{}
	for i, s := range signers {
		field := fmt.Sprintf("Signers[%d].", i)
		email, badEmail := tidyAddress(s.Email)
		if badEmail == nil && seen[strings.ToLower(email)] {
			badEmail = errors.New("the address is given twice")
		}
		seen[strings.ToLower(email)] = true
		name, badName := tidyName(s.Name)
		problems.add(field+"Name", badName)
		problems.add(field+"Email", badEmail)
		if s.Turn < 0 || s.Turn > math.MaxInt32 {
			problems.add(field+"Turn", fmt.Errorf("it is %d, and turns count from 1", s.Turn))
		}
		specs[i] = client.CreateSignerSpec{Name: name, Email: email, SignOrder: int32(cmp.Or(s.Turn, i+1))}
	}
	return specs
}

func checkPlacements(c Contract, signers []client.CreateSignerSpec, problems *Problems) []placement {
	var placements []placement
	placed := make([][]int, len(c.Files)) // the signers who have a box, by file
	for i, p := range c.Placements {
		field := fmt.Sprintf("Placements[%d]", i)
		hasName := func(f File) bool { return f.Name == p.File }
		file := slices.IndexFunc(c.Files, hasName)
		if file < 0 {
			problems.add(field+".File", fmt.Errorf("no file is called %q", p.File))
		} else if slices.ContainsFunc(c.Files[file+1:], hasName) {
			problems.add(field+".File", fmt.Errorf("several files are called %q", p.File))
		}
		email, _ := tidyAddress(p.Signer) // a bad address is nobody's, or was reported with its signer
		signer := slices.IndexFunc(signers, func(s client.CreateSignerSpec) bool { return strings.EqualFold(s.Email, email) })
		if signer < 0 {
			problems.add(field+".Signer", fmt.Errorf("no signer has the address %q", p.Signer))
		}
		if p.Page < 1 || p.Page > math.MaxInt32 {
			problems.add(field+".Page", fmt.Errorf("it is %d, and pages count from 1", p.Page))
		}
		if !fitsPage(p.X, p.Width) || !fitsPage(p.Y, p.Height) {
			problems.add(field, errors.New("the box is empty or leaves the page: X, Y, Width and Height are fractions from 0 to 1"))
		}
		if file >= 0 {
			placed[file] = append(placed[file], signer)
		}
		placements = append(placements, placement{file, client.SignaturePlacementSpec{
			SignerIndex: int32(signer), Page: int32(p.Page - 1), X: p.X, Y: p.Y, Width: p.Width, Height: p.Height,
		}})
	}
	for file, have := range placed {
		for i, s := range signers {
			if len(have) > 0 && !slices.Contains(have, i) {
				problems.add("Placements", fmt.Errorf("%q has none in %q, where every signer needs one or none does", s.Email, c.Files[file].Name))
			}
		}
	}
	return placements
}

func fitsPage(start, length float64) bool {
	return start >= 0 && length > 0 && start+length <= math.Nextafter(1, 2) // allows for rounding
}

func checkLabels(given map[string]string, problems *Problems) map[string]string {
	if len(given) == 0 {
		return nil
	}
	labels := map[string]string{}
	for _, typed := range slices.Sorted(maps.Keys(given)) {
		field := fmt.Sprintf("Labels[%q]", typed)
		key, err := tidyLabelPart("key", strings.ToLower(typed), maxLabelKey)
		if _, taken := labels[key]; taken && err == nil {
			err = errors.New("the key is given twice, since bb-sign ignores its letter case")
		}
		problems.add(field, err)
		labels[key], err = tidyLabelPart("value", given[typed], maxLabelValue)
		problems.add(field, err)
	}
	return labels
}

func tidyLabelPart(part, typed string, limit int) (string, error) {
	text, err := tidyLine(typed)
	if n := utf8.RuneCountInString(text); err == nil && n > limit {
		err = fmt.Errorf("it has %d characters, and bb-sign takes %d at most", n, limit)
	}
	if err != nil {
		return text, fmt.Errorf("the %s: %w", part, err)
	}
	return text, nil
}
