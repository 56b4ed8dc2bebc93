package control

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/internal/contract"
)

// A Fault names a method of [bbsigntest.Server], and holds its arguments.
type Fault struct {
	Name                    string `json:"fault"`
	Envelope, Operation, By string

	// These make the error of failNext.
	Status     int
	Code       client.ErrorCode
	RetryAfter uint16 // in seconds
	Quota      *client.QuotaViolation
}

type (
	server = bbsigntest.Server
	cause  func(*server, Fault) error
)

var faults = map[string]struct {
	cause  cause
	effect string
}{
	"failNext":            {onOperation(failNext), "The next such request will be refused."},
	"loseNextReply":       {onOperation(loseNextReply), "The next such request will take effect, and get no answer."},
	"delayNextRequest":    {onOperation(delayNextRequest), "The next such request will get no answer, and take effect later."},
	"delayNextHash":       {onServer((*server).DelayNextHash), "The next upload will have no hash for up to an hour."},
	"dropUnknownLabels":   {onServer((*server).DropUnknownLabels), "Labels with unknown keys will be dropped, not refused."},
	"expireTokens":        {onServer((*server).ExpireTokens), "Every bearer token has expired."},
	"expireLinks":         {onServer((*server).ExpireLinks), "Every download link has expired."},
	"cutNextDownload":     {onServer((*server).CutNextDownload), "The next download will stop halfway."},
	"corruptNextDownload": {onServer((*server).CorruptNextDownload), "The next download will have a wrong byte."},
	"delaySignedCopies":   {delaying((*server).DelaySignedCopies), "Its signed copies will come late."},
	"delayCertificate":    {delaying((*server).DelayCertificate), "Its certificate will come late."},
	"failCertificate":     {onEnvelope((*server).FailCertificate), "Its certificate will fail."},
	"reissueCertificate":  {onEnvelope((*server).ReissueCertificate), "Its certificate was made again."},
	"omitCertificate":     {onEnvelope((*server).OmitCertificate), "It will have no certificate."},
	"failSealing":         {onEnvelope((*server).FailSealing), "Its sealing will fail."},
	"failRestore":         {onEnvelope((*server).FailRestore), "Its next restore will fail."},
	"forgetSignedCopies":  {onEnvelope((*server).ForgetSignedCopies), "Verify-by-file will not know its signed copies."},
}

// Cause calls the method, and returns a sentence that says what follows.
func (f Fault) Cause(srv *bbsigntest.Server) (effect string, err error) {
	name, err := oneOf("fault", f.Name, slices.Sorted(maps.Keys(faults)))
	if err != nil {
		return "", err
	}
	return faults[name].effect, faults[name].cause(srv, f)
}

// Operations returns the names of the requests that a fault can meet.
var Operations = sync.OnceValue(func() []string {
	names := []string{"token", "download"}
	for _, found := range regexp.MustCompile(`"operationId":"(\w+)"`).FindAllStringSubmatch(contract.JSON, -1) {
		names = append(names, found[1])
	}
	slices.Sort(names)
	return names
})

// oneOf returns the choice that was typed, in any letter case.
func oneOf[T ~string](field, typed string, choices []T) (T, error) {
	i := slices.IndexFunc(choices, func(choice T) bool { return strings.EqualFold(string(choice), strings.TrimSpace(typed)) })
	if i < 0 {
		return "", fmt.Errorf("%s %q is not one of %v", field, typed, choices)
	}
	return choices[i], nil
}

func onServer(method func(*server)) cause {
	return func(srv *server, _ Fault) error {
		method(srv)
		return nil
	}
}

func onEnvelope(method func(*server, string) error) cause {
	return func(srv *server, f Fault) error {
		return withEnvelope(srv, f.Envelope, func(e *client.Envelope) error { return method(srv, e.ID) })
	}
}

func delaying(method func(*server, string, time.Duration) error) cause {
	return func(srv *server, f Fault) error {
		d, err := ParseDuration(f.By)
		if err != nil {
			return fmt.Errorf("by: %w", err)
		}
		return withEnvelope(srv, f.Envelope, func(e *client.Envelope) error { return method(srv, e.ID, d) })
	}
}

// onOperation checks the operation first, since the methods panic on an unknown one.
func onOperation(next cause) cause {
	return func(srv *server, f Fault) (err error) {
		if f.Operation, err = oneOf("operation", f.Operation, Operations()); err != nil {
			return err
		}
		return next(srv, f)
	}
}

func failNext(srv *server, f Fault) error {
	if f.Status < 400 || f.Status > 599 {
		return fmt.Errorf("status is %d, and must be 4xx or 5xx", f.Status)
	}
	srv.FailNext(f.Operation, client.Error{StatusCode: f.Status, Code: f.Code, RetryAfter: time.Duration(f.RetryAfter) * time.Second, Quota: f.Quota})
	return nil
}

func loseNextReply(srv *server, f Fault) error {
	srv.LoseNextReply(f.Operation)
	return nil
}

func delayNextRequest(srv *server, f Fault) error {
	d, err := ParseDuration(f.By)
	if err != nil {
		return fmt.Errorf("by: %w", err)
	}
	srv.DelayNextRequest(f.Operation, d)
	return nil
}
