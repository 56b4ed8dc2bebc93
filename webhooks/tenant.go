package webhooks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxTenantBytes = 255
	noTenant       = "no tenant is named: put {tenant} in the route, or use ContextWithTenant"
)

// To its sender, each of these is a forgery like any other.
var (
	errNoTenant      = fmt.Errorf("%w: %s", ErrSignatureMismatch, noTenant)
	errTenantName    = fmt.Errorf("%w: the tenant is not printable text of at most %d bytes", ErrSignatureMismatch, maxTenantBytes)
	errUnknownTenant = fmt.Errorf("%w: the tenant is unknown, or has no secret", ErrSignatureMismatch)
)

// NewTenantHandler returns one handler for many organizations, each with its own webhook.
// The tenant is the one in the request's context, or else the path value "tenant":
//
//	mux.Handle("POST /webhooks/bb-sign/{tenant}", h)
//
// secrets is asked at each delivery, from many goroutines, and only the secrets that it
// returns then are valid. For a tenant that it does not know it returns none, with a nil
// error, and the answer is 401. An error gives 503, so that bb-sign tries again.
//
// Callbacks learn the tenant from [Tenant]. Event ids are remembered for each tenant.
func NewTenantHandler(secrets func(ctx context.Context, tenant string) ([]string, error), d Dispatcher, opts ...Option) (*Handler, error) {
	h, err := newHandler(d, opts)
	switch {
	case err != nil:
		return nil, err
	case secrets == nil:
		return nil, errors.New("webhooks: the function that gives secrets is nil")
	case h.furtherSecrets != nil:
		return nil, errors.New("webhooks: WithSecretFunc would let one secret sign for every tenant: return it from the tenant's secrets instead")
	}
	h.hasTenants = true
	h.secrets = func(ctx context.Context) ([]string, error) {
		tenant := Tenant(ctx)
		if !isTenantName(tenant) {
			return nil, errTenantName
		}
		switch found, err := secrets(ctx, tenant); {
		case err != nil && tenant == "":
			return nil, fmt.Errorf("%w: %w (%s)", ErrSecretLookup, err, noTenant)
		case err != nil:
			return nil, fmt.Errorf("%w: %w", ErrSecretLookup, err)
		case len(found) > 0:
			return found, nil
		case tenant == "":
			return nil, errNoTenant
		}
		return nil, errUnknownTenant
	}
	return h, nil
}

// isTenantName keeps what a stranger put in the path away from databases and logs.
func isTenantName(tenant string) bool {
	return len(tenant) <= maxTenantBytes && !strings.ContainsFunc(tenant, func(r rune) bool { return r == utf8.RuneError || !strconv.IsPrint(r) })
}

// contextOf returns the request's context, with its tenant.
func (h *Handler) contextOf(r *http.Request) context.Context {
	if h.hasTenants && Tenant(r.Context()) == "" {
		return ContextWithTenant(r.Context(), r.PathValue("tenant"))
	}
	return r.Context()
}

type tenantKey struct{}

// ContextWithTenant returns a context that names the organization whose event is being
// handled. Use it where the tenant is not in the path, or with [Handler.Receive].
func ContextWithTenant(ctx context.Context, tenant string) context.Context {
	return context.WithValue(ctx, tenantKey{}, strings.Clone(tenant)) // some frameworks reuse a string's bytes
}

// Tenant returns the organization whose event a callback is handling, or "" if the
// context names none.
func Tenant(ctx context.Context) string {
	tenant, _ := ctx.Value(tenantKey{}).(string)
	return tenant
}
