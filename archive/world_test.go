package archive_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const day = 24 * time.Hour

var quiet = archive.WithLogger(slog.New(slog.DiscardHandler))

// A world is an emulator whose events a test hands out itself, and an archive's folder.
type world struct {
	*bbsigntest.Server
	t   testing.TB
	dir string
	sub *bbsigntest.Subscription
}

func newWorld(t testing.TB, opts ...bbsigntest.Option) *world {
	t.Helper()
	w := &world{Server: bbsigntest.NewServer(opts...), t: t, dir: filepath.Join(t.TempDir(), "signed")}
	t.Cleanup(w.Close)
	sink := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(sink.Close)
	w.sub = w.Subscribe(sink.URL)
	return w
}

// archive returns a new Archive on the world's folder, as another process would have.
func (w *world) archive(opts ...archive.Option) *archive.Archive {
	return archive.New(w.Client(client.WithMaxRetries(0)), archive.Dir(w.dir), append(opts, quiet)...)
}

// send makes a sent envelope with documents of these names, each with its own content.
func (w *world) send(names ...string) string {
	w.t.Helper()
	var sample bbsigntest.Sample
	for i, name := range names {
		sample.Files = append(sample.Files, bbsigntest.File{Name: name, Content: bbsigntest.PDF(fmt.Sprint("document ", i))})
	}
	id, err := w.Seed(sample)
	require.NoError(w.t, err)
	return id
}

func (w *world) complete(names ...string) string {
	w.t.Helper()
	id := w.send(names...)
	require.NoError(w.t, w.SignAll(id))
	return id
}

func (w *world) completeSample(sample bbsigntest.Sample) string {
	w.t.Helper()
	id, err := w.Seed(sample)
	require.NoError(w.t, err)
	require.NoError(w.t, w.SignAll(id))
	return id
}

// completeWithoutEvidence makes an envelope whose only downloads are its signed PDFs.
func (w *world) completeWithoutEvidence(names ...string) string {
	w.t.Helper()
	id := w.send(names...)
	require.NoError(w.t, w.FailCertificate(id))
	require.NoError(w.t, w.SignAll(id))
	return id
}

// event returns the latest event of a type for an envelope.
func (w *world) event(id string, eventType events.Type) events.Event {
	w.t.Helper()
	w.Settle()
	var body string
	for _, d := range w.sub.Deliveries() {
		if d.EnvelopeID == id && d.Type == eventType {
			body = d.Body
		}
	}
	event, err := events.Parse([]byte(body))
	require.NoError(w.t, err, "no %s", eventType)
	return event
}

func (w *world) completion(id string) *events.EnvelopeCompleted {
	w.t.Helper()
	e, _ := w.event(id, events.TypeEnvelopeCompleted).(*events.EnvelopeCompleted)
	return e
}

func (w *world) manifest(id string) *archive.Manifest {
	w.t.Helper()
	m, err := w.archive().Manifest(w.t.Context(), id)
	require.NoError(w.t, err)
	return m
}

// gaps returns the reasons in an envelope's manifest.
func (w *world) gaps(id string) (reasons []archive.Reason) {
	w.t.Helper()
	for _, gap := range w.manifest(id).Gaps {
		reasons = append(reasons, gap.Reason)
	}
	return reasons
}

func (w *world) sync(opts ...archive.Option) archive.Report {
	w.t.Helper()
	report, err := w.archive(opts...).Sync(w.t.Context())
	require.NoError(w.t, err)
	return report
}

// check returns what Check finds, as "file: reason".
func (w *world) check() []string { return named(w.checked().Problems) }

func (w *world) checked() archive.Report {
	w.t.Helper()
	report, err := archive.New(nil, archive.Dir(w.dir)).Check(w.t.Context())
	require.NoError(w.t, err)
	return report
}

func named(problems []archive.Problem) (found []string) {
	for _, p := range problems {
		found = append(found, p.File+": "+string(p.Reason))
	}
	return found
}

// read returns what Open gives of a file, also when it fails.
func (w *world) read(id, name string) ([]byte, error) {
	file, err := w.archive().Open(w.t.Context(), id, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// write replaces a file behind the archive's back.
func (w *world) write(content []byte, path ...string) {
	w.t.Helper()
	name := filepath.Join(w.dir, filepath.Join(path...))
	require.NoError(w.t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(w.t, os.WriteFile(name, content, 0o600))
}

func (w *world) remove(path ...string) {
	w.t.Helper()
	require.NoError(w.t, os.RemoveAll(filepath.Join(w.dir, filepath.Join(path...))))
}

// editManifest changes a manifest behind the archive's back.
func (w *world) editManifest(id string, edit func(*archive.Manifest)) {
	w.t.Helper()
	m := w.manifest(id)
	edit(m)
	data, err := json.Marshal(m)
	require.NoError(w.t, err)
	w.write(data, id, archive.ManifestName)
}

// evidenceRequests counts the lines that downloads have added to an audit trail.
func (w *world) evidenceRequests(id string) int {
	w.t.Helper()
	lines, err := w.AuditEvents(id)
	require.NoError(w.t, err)
	return len(slices.DeleteFunc(lines, func(kind string) bool { return kind != "EVIDENCE_DOWNLOADED" }))
}

func hashOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// contents returns the hash of every file in the envelopes' folders.
func (w *world) contents() map[string]string {
	w.t.Helper()
	hashes := map[string]string{}
	root := os.DirFS(w.dir)
	names, err := fs.Glob(root, "[^.]*/*")
	require.NoError(w.t, err)
	for _, name := range names {
		data, err := fs.ReadFile(root, name)
		require.NoError(w.t, err)
		hashes[name] = hashOf(data)
	}
	return hashes
}

// elsewhere is the same bb-sign with an empty archive.
func (w *world) elsewhere() *world {
	other := *w
	other.dir = w.t.TempDir()
	return &other
}

// A ledger is an application's record of closed envelopes.
type ledger struct {
	mu       sync.Mutex
	statuses map[string][]events.EnvelopeStatus
}

func (l *ledger) option() archive.Option { return archive.WithOnClosed(l.record) }

func (l *ledger) record(_ context.Context, e *client.Envelope) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.statuses == nil {
		l.statuses = map[string][]events.EnvelopeStatus{}
	}
	l.statuses[e.ID] = append(l.statuses[e.ID], e.Status)
	return nil
}

func isDownload(r *http.Request) bool {
	return r.Method == http.MethodGet && r.Header.Get("Authorization") == ""
}

// intercepting lets answer take a request from the emulator, by returning true.
func intercepting(answer func(http.ResponseWriter, *http.Request) bool) bbsigntest.Option {
	return bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if !answer(rw, r) {
				next.ServeHTTP(rw, r)
			}
		})
	})
}

// rewriting lets edit change the body of each of the emulator's answers.
func rewriting(edit func(r *http.Request, body string) string) bbsigntest.Option {
	return bbsigntest.WithMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			answer := httptest.NewRecorder()
			next.ServeHTTP(answer, r)
			maps.Copy(rw.Header(), answer.Header())
			rw.Header().Del("Content-Length")
			rw.WriteHeader(answer.Code)
			fmt.Fprint(rw, edit(r, answer.Body.String()))
		})
	})
}

// storageOutage has bb-sign's file storage answer 403 while down is set.
func storageOutage(down *atomic.Bool) bbsigntest.Option {
	return intercepting(func(rw http.ResponseWriter, r *http.Request) bool {
		refused := isDownload(r) && down.Load()
		if refused {
			rw.WriteHeader(http.StatusForbidden)
		}
		return refused
	})
}
