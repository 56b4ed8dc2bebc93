package client

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/binary-bridges-co/bb-sign-go/internal/watchdog"
)

const (
	pdfType     = "application/pdf"
	unknownSize = -1
)

var (
	errFileEmpty = fmt.Errorf("%w: the file is empty, or its reader is already at the end", ErrInvalidArgument)
	// A server that says "100 Continue" before it has looked at the request, as Tomcat
	// does, refuses an upload by closing the connection, and its answer may be lost.
	errUploadCut = errors.New("the upload was cut before its end")

	errFileTooLarge = fmt.Errorf("%w: the file is too large: bb-sign's limit is 50 MB (%d bytes)", ErrInvalidArgument, MaxFileBytes)
)

// An upload is a request body that streams the caller's file between a head and a tail.
type upload struct {
	source      io.Reader
	head, tail  []byte
	contentType string

	seeker io.Seeker // nil if the source cannot seek
	offset int64     // where the file starts in a source that can
	size   int64

	pipe   *io.PipeReader
	done   chan struct{} // closed when the attempt has let go of the source
	stuck  bool          // it never did
	ending atomic.Bool   // the attempt has come to the tail

	// These may be read once done is closed.
	consumed bool
	readErr  error
}

func (c *Client) setFilePart(ctx context.Context, r *request, filename string, pdf io.Reader) {
	if !utf8.ValidString(filename) {
		r.refuse("the file name is not UTF-8")
	}
	filename = strings.TrimSpace(strings.Map(controlToSpace, filename))
	if filename == "" {
		r.refuse("the file name is empty")
	}
	var frame bytes.Buffer // which cannot fail
	form := multipart.NewWriter(&frame)
	_, _ = form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition("file", filename)},
		"Content-Type":        {pdfType},
	})
	split := frame.Len()
	_ = form.Close()
	c.setFile(ctx, r, &upload{source: pdf, head: frame.Bytes()[:split], tail: frame.Bytes()[split:], contentType: form.FormDataContentType()})
}

func controlToSpace(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

func (c *Client) setFile(ctx context.Context, r *request, u *upload) {
	if u.source == nil {
		r.refuse("the file's reader is nil")
	}
	if r.err == nil {
		ctx, dog := watchdog.Watch(ctx, c.stallTimeout)
		defer dog.Stop()
		r.upload, r.err = u, u.measure(ctx)
	}
}

// measure refuses, before any request, what it can tell is empty or too large.
func (u *upload) measure(ctx context.Context) (err error) {
	if buf, ok := u.source.(*bytes.Buffer); ok {
		u.source = bytes.NewReader(buf.Next(buf.Len()))
	}
	if seeker, ok := u.source.(io.Seeker); ok {
		// A pipe has a Seek method that fails.
		if u.offset, err = seeker.Seek(0, io.SeekCurrent); err == nil {
			u.seeker = seeker
			end, err := seeker.Seek(0, io.SeekEnd)
			if err != nil {
				return fmt.Errorf("measuring the file: %w", err)
			}
			u.size = end - u.offset
			return checkSize(u.size)
		}
	}
	buffered := bufio.NewReader(u.source)
	u.source, u.size = buffered, unknownSize
	first, err := watchdog.Await(ctx, func() ([]byte, error) { return buffered.Peek(1) })
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("reading the file: %w", err)
	}
	return checkSize(int64(len(first)))
}

func checkSize(size int64) error {
	switch {
	case size <= 0:
		return errFileEmpty
	case size > MaxFileBytes:
		return errFileTooLarge
	}
	return nil
}

func (u *upload) rewind() error {
	if u.seeker == nil || u.stuck {
		return nil
	}
	if _, err := u.seeker.Seek(u.offset, io.SeekStart); err != nil {
		return fmt.Errorf("rewinding the file: %w", err)
	}
	return nil
}

// start gives req its body. The source is read through a pipe, because net/http
// would wait for a stuck reader beyond the end of the context.
func (u *upload) start(req *http.Request, dog *watchdog.Dog) error {
	req.Header.Set("Content-Type", u.contentType)
	req.Header.Set("Expect", "100-continue") // a refusal then comes whole, not as a broken pipe
	req.ContentLength = unknownSize
	if err := u.rewind(); err != nil {
		return err
	}
	if u.seeker != nil {
		req.ContentLength = int64(len(u.head)+len(u.tail)) + u.size
	}
	u.ending.Store(false)
	r, w := io.Pipe()
	req.Body, u.pipe, u.done = r, r, make(chan struct{})
	context.AfterFunc(req.Context(), func() { w.CloseWithError(context.Cause(req.Context())) })
	go func() {
		defer close(u.done)
		u.readErr = u.writeTo(w, dog)
		w.CloseWithError(u.readErr)
	}()
	return nil
}

// writeTo returns only the source's failures. A write fails when the attempt is
// over, which has an error of its own.
func (u *upload) writeTo(w io.Writer, dog *watchdog.Dog) error {
	send := func(p []byte) bool {
		_, err := w.Write(p)
		return err == nil
	}
	if !send(u.head) { // blocks until there is a connection
		return nil
	}
	u.consumed = true
	source := u.source
	if u.seeker != nil {
		source = io.LimitReader(source, u.size)
	}
	buf, sent := make([]byte, 64<<10), int64(0)
	for {
		n, err := source.Read(buf)
		if sent += int64(n); sent > MaxFileBytes {
			return errFileTooLarge
		}
		if n > 0 {
			if !send(buf[:n]) {
				return nil
			}
			// The last few megabytes may still be draining out of buffers on the way, unseen.
			const mostBuffered, drainedPerLimit = 4 << 20, 512 << 10
			dog.Feed(1 + min(sent, mostBuffered)/drainedPerLimit)
		}
		switch {
		case err == io.EOF && sent < u.size:
			return errors.New("reading the file: it shrank during the upload")
		case err == io.EOF:
			u.ending.Store(true)
			send(u.tail)
			return nil
		case err != nil:
			return fmt.Errorf("reading the file: %w", err)
		}
	}
}

// abort sends no more, and reports whether the end of the form is still unsent. If so,
// bb-sign cannot have taken the file.
func (u *upload) abort() bool {
	_ = u.pipe.Close()
	return !u.ending.Load()
}

// finish ends an attempt and returns its error. If the source failed, bb-sign never
// had the whole request, so the outcome is not in doubt.
func (u *upload) finish(ctx context.Context, err error) error {
	_ = u.pipe.Close()
	select {
	case <-u.done:
	case <-ctx.Done():
		select {
		case <-u.done:
		case <-time.After(releaseGrace):
			u.stuck = true
			return err
		}
	}
	if err != nil && u.readErr != nil {
		return u.readErr
	}
	return err
}

// releaseGrace is how long an ended attempt waits for a read of the source to return.
const releaseGrace = 100 * time.Millisecond

func (u *upload) repeatable() bool {
	return !u.stuck && (u.seeker != nil || !u.consumed)
}
