package webhooks

import "context"

type tenantKey struct{}

// ContextWithTenant returns a context that names the organization whose event is being
// handled. Use it where the tenant is not in the path, or with [Handler.Receive].
func ContextWithTenant(ctx context.Context, tenant string) context.Context {
	return context.WithValue(ctx, tenantKey{}, tenant)
}

// Tenant returns the organization whose event a callback is handling, or "" if the
// context names none.
func Tenant(ctx context.Context) string {
	tenant, _ := ctx.Value(tenantKey{}).(string)
	return tenant
}
