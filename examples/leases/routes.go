package main

import (
	"context"
	"crypto/subtle"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"regexp"
	"slices"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.Handle("POST /webhooks/{tenant}", s.deliveries)
	mux.Handle("PUT /{agency}/leases/{lease}", s.forAgency(s.putLease))
	mux.Handle("GET /{agency}/leases/{lease}", s.forAgency(s.getLease))
	mux.Handle("GET /{agency}/leases/{lease}/signed.pdf", s.forAgency(s.getPDF))
	return mux
}

var leaseName = regexp.MustCompile(`^[\w.-]{1,100}$`)

// forAgency admits only the agency's own key, and turns an error into an answer.
func (s *service) forAgency(handle func(http.ResponseWriter, *http.Request, *agency, leaseID) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		a, id := s.agencies[r.PathValue("agency")], leaseID{r.PathValue("agency"), r.PathValue("lease")}
		if a == nil || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+a.apiKey)) != 1 {
			http.Error(w, "give the agency's key as a bearer token", http.StatusUnauthorized)
			return
		} else if !leaseName.MatchString(id.name) {
			http.Error(w, "a lease's name has up to 100 letters, digits, dots and dashes", http.StatusBadRequest)
			return
		}
		switch err := handle(w, r, a, id); {
		case err == nil:
		case errors.Is(err, client.ErrInvalidArgument):
			http.Error(w, err.Error(), http.StatusBadRequest)
		case errors.Is(err, errOtherLease):
			http.Error(w, err.Error(), http.StatusConflict)
		case errors.Is(err, sql.ErrNoRows), errors.Is(err, fs.ErrNotExist):
			http.Error(w, "no such lease, or it has no signed copy yet", http.StatusNotFound)
		default:
			slog.ErrorContext(r.Context(), "a request failed", "agency", id.agency, "lease", id.name, "error", err)
			http.Error(w, "try again later", http.StatusServiceUnavailable)
		}
	}
}

// putLease takes a form with title, name, email and pdf. Once the lease is stored, sending
// it is tried until it works, even if the answer still says DRAFT.
func (s *service) putLease(w http.ResponseWriter, r *http.Request, a *agency, id leaseID) error {
	r.Body = http.MaxBytesReader(w, r.Body, client.MaxFileBytes+1<<20)
	file, _, err := r.FormFile("pdf")
	if err != nil {
		return fmt.Errorf("%w: the form's pdf: %w", client.ErrInvalidArgument, err)
	}
	l := lease{Title: r.FormValue("title"), Name: r.FormValue("name"), Email: r.FormValue("email")}
	if l.PDF, err = io.ReadAll(file); errors.Join(err, file.Close()) != nil {
		return errors.New("the form's pdf cannot be read")
	}
	if _, err := l.contract().Preview(); err != nil {
		return err
	}
	if err := s.leases.add(r.Context(), id, l); err != nil {
		return err
	}
	s.send(context.WithoutCancel(r.Context()), a, id)
	return s.getLease(w, r, a, id)
}

func (s *service) getLease(w http.ResponseWriter, r *http.Request, _ *agency, id leaseID) error {
	p, err := s.leases.progress(r.Context(), id)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(p)
}

func (s *service) getPDF(w http.ResponseWriter, r *http.Request, a *agency, id leaseID) error {
	p, err := s.leases.progress(r.Context(), id)
	if err != nil {
		return err
	} else if p.EnvelopeID == "" {
		return fs.ErrNotExist
	}
	m, err := a.signed.Manifest(r.Context(), p.EnvelopeID)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(m.Files, func(f archive.File) bool { return f.Kind == archive.KindSigned })
	if i < 0 {
		return fs.ErrNotExist
	}
	file, err := a.signed.Open(r.Context(), p.EnvelopeID, m.Files[i].Name)
	if err != nil {
		return err
	}
	defer file.Close()
	pdf, err := io.ReadAll(file) // all of it first, since an altered file fails at its end
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/pdf")
	_, _ = w.Write(pdf)
	return nil
}
