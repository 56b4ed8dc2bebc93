package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

// startDemo gives the settings one agency, whose bb-sign is an emulator. The emulator
// forgets everything when it ends, so the data goes with it.
func startDemo(set *settings, url string) (end func(), err error) {
	if set.dataDir, err = os.MkdirTemp("", "leases"); err != nil {
		return nil, err
	}
	srv, key, pdf := bbsigntest.NewServer(), rand.Text(), filepath.Join(set.dataDir, "lease.pdf")
	set.agencies = map[string]account{"demo": {
		APIKey: key, ClientID: srv.ClientID, ClientSecret: srv.ClientSecret, BaseURL: srv.URL, TokenURL: srv.TokenURL,
		WebhookSecrets: []string{srv.Subscribe(url + "/webhooks/demo").Secret()},
	}}
	signer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := srv.SignAll(path.Base(r.URL.Path)); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}))
	fmt.Printf(`Send a lease, sign it with the id that the first command gives, and fetch it:

  curl -H 'Authorization: Bearer %[1]s' -X PUT %[3]s/demo/leases/1 -F title='Flat 4' -F name='Ana Ruiz' -F email=ana@example.com -F 'pdf=@%[2]s'
  curl -X POST %[4]s/sign/ENVELOPE-ID
  curl -H 'Authorization: Bearer %[1]s' %[3]s/demo/leases/1
  curl -H 'Authorization: Bearer %[1]s' -fO %[3]s/demo/leases/1/signed.pdf

`, key, pdf, url, signer.URL)
	return func() {
		signer.Close()
		srv.Close()
		_ = os.RemoveAll(set.dataDir)
	}, os.WriteFile(pdf, bbsigntest.PDF("Lease of flat 4"), 0o600)
}
