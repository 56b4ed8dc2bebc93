//go:build unix

package main_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestInterruptEndsAWaitOnAPipe(t *testing.T) {
	for _, line := range []string{
		"verify --signature x pipe",
		"verify --signature x --secret-file pipe",
		"envelopes list --client-secret-file pipe",
		"emulate --port 0 --page-port 0 --secret-file pipe",
		"serve --archive signed --listen 127.0.0.1:0 --secret-file pipe",
	} {
		t.Run(line, func(t *testing.T) {
			s := newShell(t)
			require.NoError(t, syscall.Mkfifo(s.path("pipe"), 0o600))
			p := s.start(strings.Fields(line)...)
			pipe, err := os.OpenFile(s.path("pipe"), os.O_WRONLY, 0) // returns once the command has opened it
			require.NoError(t, err)
			defer func() { _ = pipe.Close() }()
			defer time.AfterFunc(20*time.Second, func() { _ = p.cmd.Process.Kill() }).Stop()
			p.signal(os.Interrupt)
			p.exits(130)
		})
	}
}
