package secret

import (
	"log/slog"
	"os"
	"sync"
)

// Follow reads the secret, and returns a function that gives its latest good value.
// The function reads the file at each call, so a change counts at once. While the
// file is missing, empty or broken, it keeps to the value that it had.
func (s Source) Follow(log *slog.Logger) (func() string, error) {
	secret, err := s.Read()
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(s.File); err != nil || !info.Mode().IsRegular() { // the environment, or a pipe
		return func() string { return secret }, nil
	}
	f := &follower{source: s, log: log, secret: secret}
	return f.latest, nil
}

type follower struct {
	source Source
	log    *slog.Logger

	mu     sync.Mutex
	secret string
	broken bool
}

func (f *follower) latest() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	secret, err := f.source.Read()
	switch {
	case err != nil && !f.broken:
		f.log.Warn("keeping the last good secret", "error", err)
	case err == nil && secret != f.secret:
		f.log.Info("the secret file has changed, and the old secret is no longer accepted")
		f.secret = secret
	}
	f.broken = err != nil
	return f.secret
}
