package archive

import "time"

// What the tests outside the package cannot reach or wait for.

var ClosesAs = closesAs

func WithClock(now func() time.Time) Option { return func(a *Archive) { a.now = now } }

func WithCallbackTimeout(d time.Duration) Option { return func(a *Archive) { a.callbackTimeout = d } }

func WithStoreTimeout(d time.Duration) Option { return func(a *Archive) { a.storeTimeout = d } }
