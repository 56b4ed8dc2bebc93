package client_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// stream hides a reader's Seek method.
func stream(r io.Reader) io.Reader { return io.MultiReader(r) }

// expectFile accepts a form whose only part is this file.
func expectFile(t *testing.T, filename, content string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !assert.NoError(t, r.ParseMultipartForm(1<<20)) || !assert.Len(t, r.MultipartForm.File["file"], 1) {
			return
		}
		file, header, _ := r.FormFile("file")
		got, _ := io.ReadAll(file)
		assert.Equal(t, filename, header.Filename)
		assert.Equal(t, content, string(got))
		assert.Equal(t, "application/pdf", header.Header.Get("Content-Type"))
		assert.Len(t, header.Header, 2)
		success(w, r)
	}
}

func TestFileNamesStayText(t *testing.T) {
	for given, want := range map[string]string{
		"Contrato de Prestación.pdf": "Contrato de Prestación.pdf",
		`a "b"; name="c" \.pdf`:      `a "b"; name="c" \.pdf`,
		"a\r\nX-Evil: 1\x00.pdf\n":   "a  X-Evil: 1 .pdf",
	} {
		for _, pdf := range []io.Reader{strings.NewReader("%PDF-"), stream(strings.NewReader("%PDF-"))} {
			_, err := newTCPFake(t, expectFile(t, want, "%PDF-")).UploadDocument(t.Context(), given, pdf)
			require.NoError(t, err)
		}
	}
}

func TestAnUploadIsRetriedFromWhereItBegan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		flaky := func() *fake {
			return newFake(t, inTurn(answer(401, ""), refuse(503, client.ErrorCodeStorageNotReady), expectFile(t, "a.pdf", "%PDF-")))
		}
		pdf := strings.NewReader("skip%PDF-")
		_, _ = pdf.Seek(4, io.SeekStart)
		for _, source := range []io.Reader{pdf, bytes.NewBufferString("%PDF-")} {
			_, err := flaky().UploadDocument(t.Context(), "a.pdf", source)
			require.NoError(t, err)
		}

		f := flaky()
		_, err := f.UploadDocument(t.Context(), "a.pdf", stream(strings.NewReader("%PDF-")))
		require.ErrorContains(t, err, "cannot go back")
		assert.EqualValues(t, 1, f.calls.Load())

		f = newFake(t, success)
		f.unreachable.Store(1)
		_, err = f.VerifyDocumentFile(t.Context(), stream(strings.NewReader("%PDF-")))
		require.NoError(t, err, "a stream that nothing was taken from can be sent")
	})
}

func TestFilesThatCannotBeUploaded(t *testing.T) {
	over := make([]byte, client.MaxFileBytes+1)
	for _, tc := range []struct {
		pdf      io.Reader
		want     string
		requests int32
	}{
		{nil, "nil", 0},
		{strings.NewReader(""), "empty", 0},
		{stream(strings.NewReader("")), "empty", 0},
		{bytes.NewReader(over), "50 MB", 0},
		{stream(bytes.NewReader(over)), "50 MB", 1},
		{io.MultiReader(bytes.NewReader(over[:1<<20]), iotest.ErrReader(errors.New("bad disk"))), "bad disk", 1},
	} {
		f := newTCPFake(t, success)
		_, err := f.UploadDocument(t.Context(), "a.pdf", tc.pdf)
		require.ErrorContains(t, err, tc.want)
		require.NotErrorIs(t, err, client.ErrOutcomeUnknown)
		assert.LessOrEqual(t, f.calls.Load(), tc.requests)
	}
	_, err := newTCPFake(t, success).UploadDocument(t.Context(), "a.pdf", bytes.NewReader(over[1:]))
	require.NoError(t, err, "a file at the limit")
}

func TestAFailedUploadLeavesTheReaderWhereItWas(t *testing.T) {
	noToken := newTCPFake(t, success, client.WithCredentials("", ""))
	for _, f := range []*fake{newTCPFake(t, cut), noToken} {
		pdf := strings.NewReader("skip%PDF-")
		_, _ = pdf.Seek(4, io.SeekStart)
		_, err := f.UploadDocument(t.Context(), "a.pdf", pdf)
		require.Error(t, err)
		assert.Equal(t, len("%PDF-"), pdf.Len())
	}
}

func TestAnUploadThatIsRefusedUnreadIsRetried(t *testing.T) {
	busy := func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.NoBody
		refuse(503, client.ErrorCodeStorageNotReady, "Connection", "close")(w, r)
	}
	f := newTCPFake(t, inTurn(busy, success))
	_, err := f.UploadDocument(t.Context(), "a.pdf", stream(bytes.NewReader(make([]byte, 20<<20))))
	require.NoError(t, err)
}

func TestAnUploadMayDrainSlowlyFromBuffers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			time.Sleep(5 * time.Minute) // 3 MB at 10 KB/s
			success(w, r)
		})
		_, err := f.UploadDocument(t.Context(), "a.pdf", bytes.NewReader(make([]byte, 3<<20)))
		require.NoError(t, err)
	})
}

type slowReader struct{ io.Reader }

func (r slowReader) Read(p []byte) (int, error) {
	time.Sleep(30 * time.Second)
	return r.Reader.Read(p[:1])
}

func TestASlowUploadFinishesAndAStuckOneEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := newFake(t, expectFile(t, "a.pdf", "%PDF-1.7")).UploadDocument(t.Context(), "a.pdf", slowReader{strings.NewReader("%PDF-1.7")})
		require.NoError(t, err)

		stuck, w := io.Pipe()
		defer func() { require.NoError(t, w.Close()) }()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = newFake(t, success).UploadDocument(ctx, "a.pdf", io.MultiReader(strings.NewReader("%PDF-"), stuck))
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func BenchmarkUpload50MB(b *testing.B) {
	f, pdf := newTCPFake(b, success), make([]byte, client.MaxFileBytes)
	b.SetBytes(int64(len(pdf)))
	b.ReportAllocs()
	for b.Loop() {
		_, err := f.UploadDocument(b.Context(), "a.pdf", bytes.NewReader(pdf))
		require.NoError(b, err)
	}
}

func TestAnUploadThatIsCutIsRepeatedWhereThatIsSafe(t *testing.T) {
	pdf := func() io.Reader { return bytes.NewReader(make([]byte, 1<<20)) }
	// As Tomcat does, it asks for the body first and looks at the token afterwards.
	cutIfExpired := func(w http.ResponseWriter, r *http.Request) {
		if _, _ = r.Body.Read(make([]byte, 1)); r.Header.Get("Authorization") == "Bearer bearer-1" {
			panic(http.ErrAbortHandler)
		}
		success(w, r)
	}
	synctest.Test(t, func(t *testing.T) {
		_, err := newFake(t, cutIfExpired).UploadDocument(t.Context(), "a.pdf", pdf())
		require.NoError(t, err)
		_, err = newFake(t, cutIfExpired).UploadEnvelopeDocument(t.Context(), someID, "a.pdf", pdf())
		require.NoError(t, err, "bb-sign cannot have attached half a file")

		_, err = newFake(t, inTurn(cut, answer(502, ""), success)).UploadDocument(t.Context(), "a.pdf", pdf())
		require.NoError(t, err, "a spare upload is harmless")
		_, err = newFake(t, inTurn(cut, success)).UploadEnvelopeDocument(t.Context(), someID, "a.pdf", pdf())
		require.ErrorIs(t, err, client.ErrOutcomeUnknown, "a spare document is not")
		_, err = newFake(t, inTurn(cut, success)).UploadDocument(t.Context(), "a.pdf", stream(pdf()))
		require.ErrorIs(t, err, client.ErrOutcomeUnknown)
	})
}
