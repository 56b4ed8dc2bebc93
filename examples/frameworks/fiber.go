package frameworks

import (
	"github.com/gofiber/fiber/v3"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// Fiber mounts h on a Fiber app.
func Fiber(h *webhooks.Handler) *fiber.App {
	app := fiber.New()
	app.Post("/webhooks/bb-sign", func(c fiber.Ctx) error {
		// BodyRaw is the bytes as they came; Body would decompress them first. Fiber
		// reuses its buffers, which is safe because Receive keeps no reference to them.
		err := h.Receive(c.Context(), c.Get(webhooks.SignatureHeader), c.BodyRaw())
		return c.Status(webhooks.StatusCode(err)).Send(nil)
	})
	return app
}
