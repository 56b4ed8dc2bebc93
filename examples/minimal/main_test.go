package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

// TestMain lets the test binary stand in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_PROGRAM") != "" {
		main()
	}
	m.Run()
}

func TestTheProgramKeepsASignedContract(t *testing.T) {
	srv := bbsigntest.NewServer()
	defer srv.Close()
	free := httptest.NewServer(nil)
	free.Close()
	sub := srv.Subscribe(free.URL + "/webhooks/bb-sign")

	self, err := os.Executable()
	require.NoError(t, err)
	var log bytes.Buffer
	program := exec.CommandContext(t.Context(), self)
	program.Dir, program.Stderr = t.TempDir(), &log
	program.Env = append(os.Environ(), "RUN_AS_PROGRAM=1", "ADDR="+strings.TrimPrefix(free.URL, "http://"),
		"BBSIGN_BASE_URL="+srv.URL, "BBSIGN_TOKEN_URL="+srv.TokenURL, "BBSIGN_CLIENT_ID="+srv.ClientID,
		"BBSIGN_CLIENT_SECRET="+srv.ClientSecret, "BBSIGN_WEBHOOK_SECRET="+sub.Secret())
	require.NoError(t, program.Start())
	require.Eventually(t, func() bool { return sub.SendTest().StatusCode == http.StatusOK }, time.Minute, 10*time.Millisecond)

	id, err := srv.Seed(bbsigntest.Sample{Title: "Lease"})
	require.NoError(t, err)
	require.NoError(t, srv.SignAll(id))
	srv.Settle()
	require.NoError(t, program.Process.Kill())
	_ = program.Wait()

	assert.FileExists(t, filepath.Join(program.Dir, "signed", id, "contract.pdf"))
	assert.Contains(t, log.String(), `"Ana Ruiz" signed "Lease"`)
}
