package storage

import (
	"bytes"
	"net/http"
	"strconv"
)

// A Fault spoils one download.
type Fault func(http.ResponseWriter) http.ResponseWriter

// Inject queues a fault for the next download that has none.
func (b *Bucket) Inject(f Fault) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.faults = append(b.faults, f)
}

// Cut drops the connection halfway through the body.
func Cut(w http.ResponseWriter) http.ResponseWriter { return &cutWriter{ResponseWriter: w} }

type cutWriter struct {
	http.ResponseWriter
	sent int
}

func (w *cutWriter) Write(p []byte) (int, error) {
	length, _ := strconv.Atoi(w.Header().Get("Content-Length"))
	n, err := w.ResponseWriter.Write(p[:min(len(p), length/2-w.sent)])
	if w.sent += n; w.sent == length/2 {
		_ = http.NewResponseController(w.ResponseWriter).Flush() // the connection is lost either way
		panic(http.ErrAbortHandler)
	}
	return n, err
}

// Corrupt returns a fault that changes one byte of the body. Each one changes another,
// so that two corrupted downloads do not agree.
func (b *Bucket) Corrupt() Fault {
	const firstPlace, stride = 10, 997
	place := firstPlace + stride*int(b.corruptions.Add(1)-1)
	return func(w http.ResponseWriter) http.ResponseWriter {
		return &corruptWriter{ResponseWriter: w, place: place}
	}
}

type corruptWriter struct {
	http.ResponseWriter
	place int
	done  bool
}

func (w *corruptWriter) Write(p []byte) (int, error) {
	if !w.done && len(p) > 0 {
		p, w.done = bytes.Clone(p), true
		p[w.place%len(p)] ^= 0xff
	}
	return w.ResponseWriter.Write(p)
}
