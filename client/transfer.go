package client

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/internal/watchdog"
)

var (
	errFileChanged = fmt.Errorf("%w: it changed in storage during the download", ErrHashMismatch)
	errFileShrank  = fmt.Errorf("%w, and is now shorter", errFileChanged)
	errNotTheFile  = errors.New("file storage answered with something other than the file, such as an error page")
	errCutShort    = retryable{fmt.Errorf("the download ended early: %w", io.ErrUnexpectedEOF)}
)

// A transfer writes one file from storage exactly once, over as many attempts as it takes.
type transfer struct {
	c    *Client
	w    io.Writer
	want string // the hash that the caller will check, if any

	hash  hash.Hash // of the bytes written
	size  int64     // bytes written
	tail  []byte    // the last few of them
	total int64

	version string // the file's ETag, or else its date
	status  int    // of the last answer
}

func (t *transfer) sum() string { return hex.EncodeToString(t.hash.Sum(nil)) }

func versionOf(resp *http.Response) string {
	return cmp.Or(resp.Header.Get("ETag"), resp.Header.Get("Last-Modified"))
}

// attempt asks for what has not been written yet. It returns nil when the file is whole.
func (t *transfer) attempt(ctx context.Context, link string) error {
	t.status = 0
	ctx, dog := watchdog.Watch(ctx, t.c.stallTimeout)
	defer dog.Stop()
	req, err := t.request(ctx, link)
	if err != nil {
		return err
	}
	hidden := secrets{req.URL.RawQuery}
	resp, err := t.c.storage.Do(req)
	if err != nil {
		return retryUnlessPermanent(hidden.hideIn(dog.Explain(err)))
	}
	defer resp.Body.Close()
	body := bufio.NewReaderSize(&networkReader{Reader: dog.Reader(resp.Body), hidden: hidden}, 64<<10)

	t.status = resp.StatusCode
	resuming := t.size > 0
	switch {
	case resp.StatusCode/100 == 2 && encoded(resp):
		return fmt.Errorf("file storage sent the file with Content-Encoding %q, not as it is: check any proxy on the way", hidden.clean(resp.Header.Get("Content-Encoding")))
	case resp.StatusCode == http.StatusOK:
		err = t.restart(resp, body)
	case resp.StatusCode == http.StatusPartialContent && resuming:
		err = t.resume(resp)
	case resp.StatusCode == http.StatusRequestedRangeNotSatisfiable && resuming && t.total == unknownSize &&
		resp.Header.Get("Content-Range") == fmt.Sprintf("bytes */%d", t.size):
		return nil
	case resp.StatusCode == http.StatusRequestedRangeNotSatisfiable && resuming:
		return errFileShrank
	default:
		return readStorageError(resp, body, hidden)
	}
	if err != nil {
		return err
	}

	before := t.size
	if _, err := body.WriteTo(t); err != nil && t.size != t.total || errors.Is(err, errWriting) {
		return err
	}
	unframed := resp.ContentLength < 0 && resp.ProtoMajor == 1 && !slices.Contains(resp.TransferEncoding, "chunked")
	if t.size < t.total || t.total == unknownSize && unframed && !t.seemsWhole(t.size > before) {
		return errCutShort
	}
	return nil
}

// encoded allows aws-chunked, which describes how a file was uploaded. Some stores of
// the S3 kind repeat it on every download.
func encoded(resp *http.Response) bool {
	return slices.ContainsFunc(resp.Header.Values("Content-Encoding"), func(name string) bool {
		return !slices.Contains([]string{"", "identity", "aws-chunked"}, strings.ToLower(name))
	})
}

// seemsWhole judges a body that ended with its connection, which looks the same whole
// or cut. Without a hash to tell, asking again must have brought nothing more, and the
// file must end as a PDF does.
func (t *transfer) seemsWhole(grew bool) bool {
	if t.want != "" {
		return t.sum() == t.want || !grew
	}
	return !grew && bytes.Contains(t.tail, []byte("%%EOF"))
}

func (t *transfer) request(ctx context.Context, link string) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, errors.New("the download link is not a URL")
	}
	if err := t.c.schemes.check(req.URL); err != nil {
		return nil, fmt.Errorf("the download link %w", err)
	}
	req.Header.Set("User-Agent", userAgent)
	req.Header.Set("Accept-Encoding", "identity") // so that offsets count the file's own bytes
	if t.size > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", t.size))
		if t.version != "" && !strings.HasPrefix(t.version, "W/") { // a weak ETag may not be used
			req.Header.Set("If-Range", t.version)
		}
	}
	return req, nil
}

// restart takes an answer that starts at byte 0. What was already written is read
// again, to prove that this is the same file.
func (t *transfer) restart(resp *http.Response, body *bufio.Reader) error {
	if err := t.checkStart(body); err != nil {
		return err
	}
	if resp.ContentLength != unknownSize && resp.ContentLength < t.size {
		return errFileShrank
	}
	again := sha256.New()
	if _, err := io.CopyN(again, body, t.size); errors.Is(err, io.EOF) {
		return errCutShort
	} else if err != nil {
		return err
	}
	if !bytes.Equal(again.Sum(nil), t.hash.Sum(nil)) {
		return errFileChanged
	}
	t.total, t.version = resp.ContentLength, versionOf(resp)
	return nil
}

// checkStart refuses an error page that came with status 200. Only PDFs come without
// a hash, and readers look for their mark in the first 1,024 bytes.
func (t *transfer) checkStart(body *bufio.Reader) error {
	const pdfMark = "%PDF-"
	start, _ := body.Peek(len(pdfMark))
	if string(start) == pdfMark || t.want != "" && len(start) > 0 && start[0] != '<' {
		return nil
	}
	start, err := body.Peek(1024)
	switch {
	case bytes.Contains(start, []byte(pdfMark)):
		return nil
	case err != nil && !errors.Is(err, io.EOF):
		return err
	}
	return errNotTheFile
}

// resume takes a partial answer if it continues the same file at the right byte.
func (t *transfer) resume(resp *http.Response) error {
	var first, last, total int64
	if _, err := fmt.Sscanf(resp.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &total); err != nil || first != t.size {
		return fmt.Errorf("file storage did not resume at byte %d", t.size)
	}
	if version := versionOf(resp); t.total != unknownSize && total != t.total || version != "" && t.version != "" && version != t.version {
		return errFileChanged
	}
	t.total = total
	return nil
}

var errWriting = errors.New("writing the file")

func (t *transfer) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	if t.total != unknownSize && t.size+int64(len(p)) > t.total {
		return 0, fmt.Errorf("%w: storage sent more than its %d bytes", errWriting, t.total)
	}
	n, err := t.w.Write(p)
	t.hash.Write(p[:n])
	t.size += int64(n)
	t.tail = append(t.tail[:copy(t.tail, lastBytes(t.tail))], lastBytes(p[:n])...)
	if err == nil && n < len(p) {
		err = io.ErrShortWrite
	}
	if err != nil {
		return n, fmt.Errorf("%w: %w", errWriting, err)
	}
	return n, nil
}

func lastBytes(p []byte) []byte { return p[max(len(p)-32, 0):] }

// A networkReader marks its failures as retryable, and repeats one on every later read.
type networkReader struct {
	io.Reader
	hidden secrets
	err    error
}

func (r *networkReader) Read(p []byte) (n int, _ error) {
	if r.err == nil {
		if n, r.err = r.Reader.Read(p); r.err != nil && !errors.Is(r.err, io.EOF) {
			r.err = retryable{r.hidden.hideIn(r.err)}
		}
	}
	return n, r.err
}

// readStorageError keeps only the code of S3's XML, whose other parts repeat the
// link's signature.
func readStorageError(resp *http.Response, body io.Reader, hidden secrets) error {
	var reply struct{ Code string }
	_ = xml.NewDecoder(io.LimitReader(body, maxErrorBodyBytes)).Decode(&reply) // other bodies have no code
	e := newError(fromStorage, resp)
	e.Message = hidden.clean(reply.Code)
	return retryIf(e.temporary(), e)
}
