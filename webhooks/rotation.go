package webhooks

import (
	"context"
	"sync"
	"time"
)

// rotationWarnings holds when each tenant was last warned of. The zero value is ready.
type rotationWarnings struct {
	mu sync.Mutex
	at map[string]time.Time
}

// due reports true once an hour at most for each tenant.
func (w *rotationWarnings) due(tenant string, now time.Time) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now.Sub(w.at[tenant]) < time.Hour {
		return false
	}
	if w.at == nil {
		w.at = map[string]time.Time{}
	}
	w.at[tenant] = now
	return true
}

// warnOfRotation says that the secret that verified a delivery is about to end.
func (h *Handler) warnOfRotation(ctx context.Context, now time.Time, secrets []string) {
	if !h.rotations.due(Tenant(ctx), now) {
		return
	}
	h.logger(ctx).WarnContext(ctx, "bb-sign webhook secret was rotated: the one in use ends within 24 h, so deploy the new one")
	if fault := checkSecrets(secrets); fault != nil {
		h.logger(ctx).ErrorContext(ctx, "bb-sign webhook secret cannot be used", "error", fault)
	}
}
