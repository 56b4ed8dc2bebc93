package pdf_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/pdf"
	"github.com/binary-bridges-co/bb-sign-go/seal"
)

var sealedAt = time.Date(2061, 3, 4, 5, 6, 7, 0, time.UTC)

func TestWhateverIsSealedVerifies(t *testing.T) {
	page := pdf.Page("Lease")
	for name, file := range map[string][]byte{
		"a page":                 page,
		"a sealed page":          pdf.Seal(page, sealedAt),
		"only a header":          []byte("%PDF-"),
		"an offset past the end": []byte("%PDF-1.7\nstartxref\n99999999999999999999999\n"),
		"a byte order mark":      append([]byte("\ufeff"), page...),
	} {
		sealed := pdf.Seal(file, sealedAt)
		s, err := seal.Verify(bytes.NewReader(sealed), int64(len(sealed)), pdf.Certificate())
		require.NoError(t, err, name)
		assert.Equal(t, sealedAt, s.SealedAt, name)
		assert.True(t, bytes.HasPrefix(sealed, file), name)
	}
}

// run runs an outside PDF tool on a file, which stands where args has "FILE".
func run(t *testing.T, file []byte, tool string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(tool); err != nil {
		t.Skip(tool, "is not installed")
	}
	cmd := exec.CommandContext(t.Context(), tool, args...)
	cmd.Dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, "FILE"), file, 0o600))
	out, err := cmd.Output()
	require.NoError(t, err, "%s", out)
	return out
}

func TestOtherReadersAgree(t *testing.T) {
	page := pdf.Annotate(pdf.Page("Lease"), "signed")
	for _, layout := range []string{"--object-streams=disable", "--object-streams=generate", "--linearize"} {
		run(t, pdf.Seal(run(t, page, "qpdf", layout, "FILE", "-"), sealedAt), "qpdf", "--check", "FILE")
	}
	report := string(run(t, pdf.Seal(page, sealedAt), "pdfsig", "-nocert", "FILE"))
	assert.Contains(t, report, "Signature is Valid")
	assert.Contains(t, report, "Total document signed")
}
