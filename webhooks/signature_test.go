package webhooks_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const secret = "c2VjcmV0IG9mIHRoZSB3ZWJob29rIHVuZGVyIHRlc3Q="

var signedAt = time.Unix(1793697300, 0)

type vector struct {
	Name, Secret, Header         string
	Body                         string `json:"bodyUtf8"`
	Now                          int64
	Expected, SignerReproducible bool
}

func TestVectors(t *testing.T) {
	files := map[string]string{"ours": "../testdata/signature-vectors.json"}
	if path := os.Getenv("BBSIGN_VECTORS"); path != "" {
		files["BBSIGN_VECTORS"] = path
	}
	for name, path := range files {
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			var file struct{ Cases []vector }
			require.NoError(t, json.Unmarshal(data, &file))
			require.NotEmpty(t, file.Cases)
			for _, v := range file.Cases {
				got := webhooks.VerifyAt(v.Header, []byte(v.Body), v.Secret, webhooks.Tolerance, time.Unix(v.Now, 0))
				assert.Equal(t, v.Expected, got, v.Name)
				if v.SignerReproducible {
					assert.Equal(t, v.Header, signLike(t, v, file.Cases), v.Name)
				}
			}
		})
	}
}

// signLike signs as v was signed. A rotation starts with the "wrong secret" case's secret.
func signLike(t *testing.T, v vector, all []vector) string {
	t.Helper()
	var unix int64
	_, err := fmt.Sscanf(v.Header, "t=%d,", &unix)
	require.NoError(t, err)
	secrets := []string{v.Secret}
	for _, other := range all {
		if other.Name == "wrong secret" && strings.Count(v.Header, "v1=") == 2 {
			secrets = []string{other.Secret, v.Secret}
		}
	}
	return webhooks.Sign([]byte(v.Body), time.Unix(unix, 0), secrets...)
}

func TestHeaderForms(t *testing.T) {
	body := []byte("{}")
	ts, v1, _ := strings.Cut(webhooks.Sign(body, signedAt, secret), ",")
	for header, want := range map[string]bool{
		v1 + "," + ts:                         true,
		ts + ",v1=" + strings.ToUpper(v1[3:]): true,
		" " + ts + " ,\t" + v1 + "\r\n":       true,
		ts + ",v1=zz,v1=,v1," + v1:            true,
		ts + ",v0=a=b,," + v1 + ",":           true,
		ts + "," + ts + "," + v1:              false,
		"t=," + ts + "," + v1:                 false,
		ts + ".0," + v1:                       false,
		"t=+" + ts[2:] + "," + v1:             false,
		"t=0" + ts[2:] + "," + v1:             false,
		ts + "," + v1 + "00":                  false,
		ts + ",v2=" + v1[3:]:                  false,
		ts:                                    false,
		fmt.Sprintf("t=%d,%s", int64(math.MinInt64), v1): false,
		fmt.Sprintf("t=%d,%s", int64(math.MaxInt64), v1): false,
	} {
		assert.Equal(t, want, webhooks.VerifyAt(header, body, secret, webhooks.Tolerance, signedAt), "%q", header)
	}
}

func TestWindowIsInclusiveInWholeSeconds(t *testing.T) {
	header := webhooks.Sign(nil, signedAt, secret)
	for offset, want := range map[time.Duration]bool{
		300*time.Second + 999*time.Millisecond: true,
		301 * time.Second:                      false,
		-300 * time.Second:                     true,
		-300*time.Second - time.Millisecond:    false,
	} {
		assert.Equal(t, want, webhooks.VerifyAt(header, nil, secret, webhooks.Tolerance, signedAt.Add(offset)), offset)
	}
	assert.False(t, webhooks.VerifyAt(header, nil, secret, 0, signedAt.Add(time.Second)), "0 is no window, not an endless one")
	assert.False(t, webhooks.VerifyAt(header, nil, secret, -time.Millisecond, signedAt))
}

func TestSecrets(t *testing.T) {
	header := webhooks.Sign(nil, time.Now(), secret)
	assert.True(t, webhooks.Verify(header, nil, " "+secret+"\r\n"))
	assert.True(t, webhooks.Verify(header, nil, "\ufeff"+secret+"\r\n"), "as Notepad saves it")
	assert.False(t, webhooks.Verify(header, []byte("\n"), secret), "a body is never trimmed")

	mac := hmac.New(sha256.New, nil)
	fmt.Fprintf(mac, "%d.", signedAt.Unix())
	keyless := fmt.Sprintf("t=%d,v1=%x", signedAt.Unix(), mac.Sum(nil))
	assert.False(t, webhooks.VerifyAt(keyless, nil, "", webhooks.Tolerance, signedAt))
	assert.False(t, webhooks.VerifyAt(keyless, nil, " \n", webhooks.Tolerance, signedAt))

	for i := range 500 { // more secrets than there are pools of keyed HMACs
		own := fmt.Sprint(secret, i)
		require.True(t, webhooks.Verify(webhooks.Sign(nil, time.Now(), own), nil, own))
		require.False(t, webhooks.Verify(header, nil, own))
	}
}

func TestParseVerifiesFirst(t *testing.T) {
	body := fixture(t, events.TypeEnvelopeSent)
	header := webhooks.Sign(body, time.Now(), secret)
	event, err := webhooks.Parse(header, body, secret)
	require.NoError(t, err)
	assert.IsType(t, &events.EnvelopeSent{}, event)

	_, err = webhooks.Parse(header, []byte("not JSON"), secret)
	require.ErrorIs(t, err, webhooks.ErrSignatureMismatch)
	_, err = webhooks.Parse(header, body, "")
	require.ErrorIs(t, err, webhooks.ErrSecretEmpty)
	_, err = webhooks.Parse(header, body, `"`+secret+`"`)
	require.NoError(t, err, "as docker --env-file leaves it")
	_, err = webhooks.Parse(header, body, `"`+secret)
	require.ErrorIs(t, err, webhooks.ErrSecretQuoted)
}

func FuzzSignatureHeader(f *testing.F) {
	body := []byte("{}")
	good := webhooks.Sign(body, signedAt, secret)
	_, mac, _ := strings.Cut(good, "v1=")
	for _, seed := range []string{good, "", "t=,v1=", "t=-1,v1=" + mac, good + ",t=1", ",,==,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, header string) {
		if webhooks.VerifyAt(header, body, secret, webhooks.Tolerance, signedAt) {
			require.Contains(t, strings.ToLower(header), mac)
		}
		require.False(t, webhooks.VerifyAt(header, []byte("{ }"), secret, webhooks.Tolerance, signedAt))
	})
}
