package confirm_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/internal/confirm"
	"github.com/binary-bridges-co/bb-sign-go/seal"
)

func TestWhatConfirmsADownload(t *testing.T) {
	errLost := errors.New("lost")
	for name, tc := range map[string]struct {
		downloads    []string // the last is the one to keep
		sealErr, err error
	}{
		"an intact seal":               {downloads: []string{"chain"}},
		"damaged, then intact":         {downloads: []string{"edited-after", "chain"}},
		"damaged twice, then intact":   {downloads: []string{"altered", "edited-after", "chain"}},
		"no seal, and two agree":       {downloads: []string{"unsealed", "unsealed"}, sealErr: seal.ErrNone},
		"a broken seal, and two agree": {downloads: []string{"altered", "altered"}, sealErr: seal.ErrBroken},
		"two of three agree":           {downloads: []string{"unsealed", "altered", "unsealed"}, sealErr: seal.ErrNone},
		"none agree":                   {downloads: []string{"unsealed", "altered", "edited-after"}, err: confirm.ErrDisagree},
		"the second fails":             {downloads: []string{"unsealed"}, err: errLost},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := os.Create(filepath.Join(t.TempDir(), "draft"))
			require.NoError(t, err)
			defer func() { require.NoError(t, file.Close()) }()
			var last []byte
			left := tc.downloads
			got, err := confirm.Download(file, func(w io.Writer) (int64, string, error) {
				if len(left) == 0 {
					return 0, "", errLost
				}
				last, err = os.ReadFile("../../seal/testdata/" + left[0] + ".pdf")
				require.NoError(t, err)
				left = left[1:]
				n, err := w.Write(last)
				return int64(n), fmt.Sprintf("%x", sha256.Sum256(last)), err
			})
			require.ErrorIs(t, err, tc.err)
			assert.Empty(t, left)
			if err != nil {
				return
			}
			require.ErrorIs(t, got.SealErr, tc.sealErr)
			assert.Equal(t, tc.sealErr == nil, got.Seal != nil)
			kept, err := os.ReadFile(file.Name())
			require.NoError(t, err)
			assert.Equal(t, last, kept)
			assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(kept)), got.SHA256)
		})
	}
}
