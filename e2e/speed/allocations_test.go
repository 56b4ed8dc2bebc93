//go:build !race

package speed_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

// The race detector makes sync.Pool drop what it is given, hence the build constraint.
func TestVerifyDoesNotAllocate(t *testing.T) {
	body := make([]byte, 500)
	signature := webhooks.Sign(body, time.Now(), "newer", secret)
	verified := false
	assert.Zero(t, testing.AllocsPerRun(1000, func() { verified = webhooks.Verify(signature, body, secret) }))
	assert.True(t, verified)
}
