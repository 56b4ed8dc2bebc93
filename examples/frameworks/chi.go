package frameworks

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// Chi mounts h on a chi router.
func Chi(h *webhooks.Handler) chi.Router {
	router := chi.NewRouter()
	router.Method(http.MethodPost, "/webhooks/bb-sign", h)
	return router
}
