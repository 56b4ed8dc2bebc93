package webhooks

import (
	"context"
	"sync"
	"time"
)

// A callbackContext is context.WithDeadline(context.WithoutCancel(request), deadline),
// made only when something first consults it. Its timer costs as much as verifying a
// signature, and most event types have no callback or one that never waits.
type callbackContext struct {
	request  context.Context
	deadline time.Time

	mu     sync.Mutex
	made   context.Context
	cancel context.CancelFunc
	ended  bool
}

func (c *callbackContext) get() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.made == nil {
		c.made, c.cancel = context.WithDeadline(context.WithoutCancel(c.request), c.deadline)
		if c.ended {
			c.cancel()
		}
	}
	return c.made
}

func (c *callbackContext) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended = true; c.made != nil {
		c.cancel()
	}
}

func (c *callbackContext) Deadline() (time.Time, bool) { return c.deadline, true }
func (c *callbackContext) Done() <-chan struct{}       { return c.get().Done() }
func (c *callbackContext) Err() error                  { return c.get().Err() }
func (c *callbackContext) Value(key any) any           { return c.get().Value(key) }
