// Package page is the emulator's web page, the local counterpart of bb-sign's webhook panel.
package page

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

//go:embed page.html page.css page.js icon.svg
var files embed.FS

var layout = template.Must(template.New("page.html").Funcs(formats).ParseFS(files, "page.html"))

// A Secret signs for the subscriptions that are added on the page.
type Secret struct {
	Value string
	// Hidden keeps Value off the page.
	Hidden bool
}

type page struct {
	srv    *bbsigntest.Server
	api    *client.Client
	secret Secret
}

// New returns the page of srv.
func New(srv *bbsigntest.Server, secret Secret) http.Handler {
	p := &page{srv, srv.Client(), secret}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", p.render)
	for _, name := range []string{"page.css", "page.js", "icon.svg"} {
		mux.Handle("GET /"+name, http.FileServerFS(files))
	}
	for path, do := range p.actions() {
		mux.Handle("POST "+path, do)
	}
	return guard(mux)
}

func (p *page) render(w http.ResponseWriter, r *http.Request) {
	var html bytes.Buffer
	v, err := p.view(r.Context(), parseQuery(r.URL.Query()))
	if err == nil {
		err = layout.Execute(&html, v)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = html.WriteTo(w) // the browser has gone
}
