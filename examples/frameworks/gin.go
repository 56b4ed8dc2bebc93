package frameworks

import (
	"github.com/gin-gonic/gin"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// Gin mounts h on a Gin engine.
func Gin(h *webhooks.Handler) *gin.Engine {
	engine := gin.New()
	engine.POST("/webhooks/bb-sign", gin.WrapH(h))
	return engine
}
