package control

import (
	"cmp"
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

// given returns the names of the fields that are set.
func (f Fault) given() (names []string) {
	for name, isSet := range map[string]bool{
		"envelope": f.Envelope != "", "operation": f.Operation != "", "by": f.By != "",
		"status": f.Status != 0, "code": f.Code != "", "retryAfter": f.RetryAfter != 0, "quota": f.Quota != nil,
	} {
		if isSet {
			names = append(names, name)
		}
	}
	return names
}

type server = bbsigntest.Server

// A method is one of the server's faults, and the fields of a [Fault] that it reads.
type method struct {
	call           func(srv *server, f Fault, by time.Duration) error
	needs, mayHave []string
}

var faults = map[string]struct {
	method
	effect string
}{
	"failNext":            {method{failNext, []string{"operation", "status"}, []string{"code", "retryAfter", "quota"}}, "The next request will be refused."},
	"loseNextReply":       {method{delayNextRequest, []string{"operation"}, nil}, "The next request will take effect, and get no answer."},
	"delayNextRequest":    {method{delayNextRequest, []string{"operation", "by"}, nil}, "The next request will get no answer, and take effect later."},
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
	fault := faults[name]
	if err := fault.check(f.given()); err != nil {
		return "", fmt.Errorf("%s %w", name, err)
	}
	by, err := ParseDuration(cmp.Or(f.By, "0"))
	if err != nil {
		return "", fmt.Errorf("by: %w", err)
	}
	if f.Operation, err = optional("operation", f.Operation, Operations()); err != nil {
		return "", err
	}
	if f.Operation != "" {
		fault.effect = strings.Replace(fault.effect, "request", f.Operation+" request", 1)
	}
	return fault.effect, fault.call(srv, f, by)
}

func (m method) check(given []string) error {
	for _, name := range m.needs {
		if !slices.Contains(given, name) {
			return fmt.Errorf("needs the field %q", name)
		}
	}
	for _, name := range given {
		if !slices.Contains(m.needs, name) && !slices.Contains(m.mayHave, name) {
			return fmt.Errorf("does not take the field %q", name)
		}
	}
	return nil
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

func onServer(do func(*server)) method {
	return method{call: func(srv *server, _ Fault, _ time.Duration) error {
		do(srv)
		return nil
	}}
}

func onEnvelope(do func(*server, string) error) method {
	m := delaying(func(srv *server, id string, _ time.Duration) error { return do(srv, id) })
	m.needs = []string{"envelope"}
	return m
}

func delaying(do func(*server, string, time.Duration) error) method {
	return method{needs: []string{"envelope", "by"}, call: func(srv *server, f Fault, by time.Duration) error {
		return withEnvelope(srv, f.Envelope, func(e *client.Envelope) error { return do(srv, e.ID, by) })
	}}
}

func failNext(srv *server, f Fault, _ time.Duration) error {
	if f.Status < 400 || f.Status > 599 {
		return fmt.Errorf("status is %d, and must be 4xx or 5xx", f.Status)
	}
	srv.FailNext(f.Operation, client.Error{StatusCode: f.Status, Code: f.Code, RetryAfter: time.Duration(f.RetryAfter) * time.Second, Quota: f.Quota})
	return nil
}

func delayNextRequest(srv *server, f Fault, by time.Duration) error {
	srv.DelayNextRequest(f.Operation, by)
	return nil
}
