package send_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/send"
)

// sampleID is the id of the key lease-1042 in the stored sample.
const sampleID = "1c32716c135b2413920c93ff328fcdf5b4c1bf099b295c4e70166fdbe7580a67"

func TestAFolderOfFormat1StillOpens(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, os.CopyFS(w.dir, os.DirFS(filepath.Join("testdata", "format1"))))
	c := lease()
	c.Files[0].Content = strings.NewReader("%PDF-1.4 the lease")
	id, err := w.sender().Check(t.Context(), "lease-1042", c)
	require.NoError(t, err)
	assert.Equal(t, "31fc32c9-43d4-4585-a054-2ed497e965af", id)

	require.NoError(t, os.Remove(filepath.Join(w.dir, sampleID+".3.json")))
	_, err = w.sender().Check(t.Context(), "lease-1042", c)
	require.ErrorIs(t, err, send.ErrPending)
}

func TestARecordThatCannotBeReadIsNeverTakenForAFreeKey(t *testing.T) {
	w := newWorld(t)
	for record, want := range map[string]string{
		"":   "damaged",
		"{}": "damaged",
		`{"format":1,"creating":"2027-01-04T12:00:00Z"}`: "damaged",
		`{"format":2,"envelope":{}}`:                     "later release",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(w.dir, sampleID+".1.json"), []byte(record), 0o600))
		_, err := w.sender().Send(t.Context(), "lease-1042", lease())
		require.ErrorContains(t, err, want)
	}
	assert.Empty(t, w.srv.Calls())
}

func TestALedgerHoldsNoTextOfTheContractOrTheKey(t *testing.T) {
	w := newWorld(t)
	mail, err := w.srv.Mail(w.send("ana@example.com", lease()).ID, "ana@example.com")
	require.NoError(t, err)
	files, err := os.ReadDir(w.dir)
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		record, err := os.ReadFile(filepath.Join(w.dir, file.Name()))
		require.NoError(t, err)
		assert.NotRegexp(t, "(?i)example|ruiz|lease|pdf", file.Name()+string(record))
		assert.NotContains(t, string(record), mail.Token)
	}
}
