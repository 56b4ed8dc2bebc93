package frameworks

import (
	"github.com/labstack/echo/v5"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// Echo mounts h on an Echo server.
func Echo(h *webhooks.Handler) *echo.Echo {
	server := echo.New()
	server.POST("/webhooks/bb-sign", echo.WrapHandler(h))
	return server
}
