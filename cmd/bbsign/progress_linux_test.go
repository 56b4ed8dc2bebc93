package main_test

import (
	"fmt"
	"io"
	"os"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

// onTerminal runs a command with a pseudo-terminal as its standard error.
func (s shell) onTerminal(args ...string) (stdout, shown string) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(s.t, err)
	defer func() { _ = screen.Close() }()
	var number uint32 // zero unlocks the terminal, and then it is told its number
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} {
		_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, screen.Fd(), request, uintptr(unsafe.Pointer(&number)))
		require.Zero(s.t, errno)
	}
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(s.t, err)

	p := s.prepare(args...)
	p.cmd.Stderr = tty
	p.start()
	require.NoError(s.t, tty.Close())
	text, _ := io.ReadAll(screen) // it ends with an error when the command exits
	stdout, _ = p.exits(0)
	return stdout, string(text)
}

func TestProgressIsDrawnAndWipedOnATerminal(t *testing.T) {
	s := newShell(t)
	s.seedSigned(bbsigntest.Sample{})
	s.seedSigned(bbsigntest.Sample{})
	const barThenBlank = ` .*\(\d/2\).*\r +\r`

	stdout, shown := s.onTerminal("archive", "sync", "signed", "--verify-by-file", "--json")
	assert.Regexp(t, `^\rSyncing`+barThenBlank+`Closed envelopes older than 30 days`, shown)
	assert.Equal(t, 2, decode[struct{ Envelopes int }](t, stdout).Envelopes)
	_, shown = s.onTerminal("archive", "check", "signed")
	assert.Regexp(t, `^\rChecking`+barThenBlank+`$`, shown)
}

func TestABatchShowsItsProgressOnATerminal(t *testing.T) {
	s := newShell(t)
	_, shown := s.onTerminal(s.batch(leaseRows(2), "--yes")...)
	assert.Regexp(t, `\rSending .*\(\d/2\).*\r +\r2 sent`, shown)
}
