package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/singleflight"

	"github.com/binary-bridges-co/bb-sign-go/internal/watchdog"
)

// renewEarly is how long before its expiry a token is replaced.
const renewEarly = 30 * time.Second

// A tokenCache shares one token, and one request for the next, among all callers.
// Secrets sit behind functions and pointers, where fmt does not print them.
type tokenCache struct {
	fetch   func(context.Context) (*oauth2.Token, error)
	timeout time.Duration
	trace   Trace
	// advice is what to check when the API refuses a token that was just fetched.
	advice  string
	current atomic.Pointer[token]
	flight  singleflight.Group
}

type token struct {
	value   string
	renewAt time.Time // zero if the token has no expiry
}

func newTokenCache(s settings, hc *http.Client) *tokenCache {
	tc := &tokenCache{timeout: s.stallTimeout, trace: s.trace, fetch: exchangeCredentials(s, hc)}
	tc.advice = "a new token was refused too: check that the API URL and the token URL are of the same bb-sign"
	if s.tokenSource != nil {
		tc.advice = "the token from WithTokenSource was refused twice: a source that caches gives the same one until it expires"
		tc.fetch = func(context.Context) (*oauth2.Token, error) {
			t, err := s.tokenSource.Token()
			return t, tokenError(err, nil)
		}
	}
	return tc
}

func exchangeCredentials(s settings, hc *http.Client) func(context.Context) (*oauth2.Token, error) {
	config := clientcredentials.Config{
		ClientID: s.clientID.value, ClientSecret: s.clientSecret.value, TokenURL: s.tokenURL.value, AuthStyle: oauth2.AuthStyleInParams,
	}
	return func(ctx context.Context) (*oauth2.Token, error) {
		if config.ClientID == "" || config.ClientSecret == "" {
			return nil, fmt.Errorf("%w: set both %s and %s", ErrUnauthorized, s.clientID.name, s.clientSecret.name)
		}
		t, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, hc))
		if err = tokenError(err, secrets{config.ClientSecret}); errors.Is(err, ErrUnauthorized) {
			err = fmt.Errorf("%w: check %s and %s", err, s.clientID.name, s.clientSecret.name)
		}
		return t, err
	}
}

// tokenError describes a failure of the token endpoint. The API has not been
// called at this point, so even a write may be tried again.
func tokenError(err error, hidden secrets) error {
	if err == nil {
		return nil
	}
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok || refusal.Response == nil {
		return retryUnlessPermanent(hidden.hideIn(err))
	}
	e := newError(fromTokenEndpoint, refusal.Response)
	e.Code, e.Message = ErrorCode(hidden.clean(refusal.ErrorCode)), hidden.clean(refusal.ErrorDescription)
	e.foreign = e.Code == "" && len(refusal.Body) > 0 && e.judgesTheCaller()
	// A token source's secret is not known, so it could not be hidden in an echo.
	if e.foreign && hidden != nil && strings.HasPrefix(refusal.Response.Header.Get("Content-Type"), "text/plain") {
		e.Message = hidden.clean(string(refusal.Body))
	}
	return retryIf(e.temporary() || e.foreign, e)
}

func (tc *tokenCache) usable() *token {
	if t := tc.current.Load(); t != nil && (t.renewAt.IsZero() || time.Now().Before(t.renewAt)) {
		return t
	}
	return nil
}

// get waits for a token as long as ctx allows. The request for it belongs to no
// caller, so one who gives up does not fail the others.
func (tc *tokenCache) get(ctx context.Context) (*token, error) {
	if t := tc.usable(); t != nil {
		return t, nil
	}
	select {
	case result := <-tc.flight.DoChan("", func() (any, error) { return tc.renew(context.WithoutCancel(ctx)) }):
		if result.Err != nil {
			return nil, fmt.Errorf("getting a token: %w", result.Err)
		}
		t, _ := result.Val.(*token)
		return t, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for a token: %w", ctx.Err())
	}
}

func (tc *tokenCache) renew(ctx context.Context) (_ *token, err error) {
	if t := tc.usable(); t != nil {
		return t, nil
	}
	ctx, done := tc.trace.call(ctx, "Token")
	defer func() {
		if err != nil {
			done(0, err)
		} else {
			done(http.StatusOK, nil)
		}
	}()
	ctx, dog := watchdog.Watch(ctx, tc.timeout)
	defer dog.Stop()
	fetched, err := watchdog.Await(ctx, func() (*oauth2.Token, error) { return tc.fetch(ctx) })
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, retryIf(true, context.Cause(ctx))
	case err != nil:
		return nil, err
	case fetched == nil || len(strings.Fields(fetched.AccessToken)) != 1:
		return nil, errors.New("the token is empty or has white space in it")
	}
	t := &token{value: strings.TrimSpace(fetched.AccessToken)}
	if !fetched.Expiry.IsZero() {
		// Without its monotonic reading, the time also passes while the machine sleeps.
		t.renewAt = fetched.Expiry.Add(-min(renewEarly, time.Until(fetched.Expiry)/2)).Round(0)
	}
	tc.current.Store(t)
	return t, nil
}

// reject forgets t, unless another caller has already replaced it.
func (tc *tokenCache) reject(t *token) { tc.current.CompareAndSwap(t, nil) }
