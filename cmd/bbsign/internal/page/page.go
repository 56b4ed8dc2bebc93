// Package page is the emulator's web page, the local counterpart of bb-sign's webhook panel.
package page

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
)

var (
	//go:embed templates
	templates embed.FS
	//go:embed static
	static embed.FS

	layout = template.Must(template.New("page.html").Funcs(formats).ParseFS(templates, "templates/*.html"))
)

// Settings are those that the command printed.
type Settings struct {
	API, Secret string
	// HideSecret keeps Secret off the page.
	HideSecret bool
}

type page struct {
	srv      *bbsigntest.Server
	settings Settings
	moving   atomic.Int32 // how many requests are moving the time
}

// New returns the page of srv. It makes no request of the API, so that it neither meets
// a fault nor uses one up.
func New(srv *bbsigntest.Server, settings Settings) http.Handler {
	p := &page{srv: srv, settings: settings}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", p.render)
	mux.Handle("GET /static/", http.FileServerFS(static))
	mux.HandleFunc("GET /subscriptions/{id}/deliveries/{event}", p.download)
	for path, do := range p.actions() {
		mux.Handle("POST "+path, do)
	}
	return guard(mux)
}

func (p *page) render(w http.ResponseWriter, r *http.Request) {
	var html bytes.Buffer
	if err := layout.Execute(&html, p.view(query(r.URL.Query()))); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = html.WriteTo(w) // the browser has gone
}

// download serves the exact body of a delivery.
func (p *page) download(w http.ResponseWriter, r *http.Request) {
	if s := p.subscription(r.PathValue("id")); s != nil {
		for d := range s.NewestFirst() {
			if d.EventID == r.PathValue("event") {
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, d.Body) // the browser has gone
				return
			}
		}
	}
	http.Error(w, "That delivery is no longer in the history.", http.StatusNotFound)
}
