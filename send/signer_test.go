package send_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/binary-bridges-co/bb-sign-go/send"
)

var signerNames = map[string]string{
	`'Nora Vidal' <nora@example.com>`:                           "Nora Vidal",
	`"'Nora Vidal'" <nora@example.com>;`:                        "Nora Vidal",
	`'Nora O'Brien' <'nora@example.com'>`:                       "Nora O'Brien",
	`“Nora Vidal” <nora@example.com>`:                           "Nora Vidal",
	`"Vidal, Nora" <nora@example.com>`:                          "Vidal, Nora",
	`"Nora \"Nita\" <Legal>" <nora@example.com>`:                `Nora "Nita" <Legal>`,
	`Vidal, Nora (Legal) <nora@example.com>`:                    "Vidal, Nora (Legal)",
	`Nora "Nita" <nora@example.com>`:                            `Nora "Nita"`,
	`"Nita" Vidal <nora@example.com>`:                           `"Nita" Vidal`,
	`"Nora Vidal" (Legal) <nora@example.com>`:                   "Nora Vidal (Legal)",
	`"Nora" "Vidal" <nora@example.com>`:                         "Nora Vidal",
	`JOÃO D’ÂNGELO Åsa <nora@example.com>`:                      "JOÃO D’ÂNGELO Åsa",
	`'t Hart <nora@example.com>`:                                "'t Hart",
	`=?UTF-8?Q?Nora_Pe=C3=B1a?= <nora@example.com>`:             "Nora Peña",
	`"=?windows-1252?Q?Nora_=8Aimon?=" <nora@example.com>`:      "Nora Šimon",
	"=?utf-8?B?Tm9yYSA=?=\r\n =?utf-8?Q?V?= <nora@example.com>": "Nora V",
	`Nora <nora@example.com<mailto:nora@example.com>>`:          "Nora",
	`Nora [mailto:nora@example.com]`:                            "Nora",
	`nora@example.com (Nora Vidal)`:                             "Nora Vidal",
	"Nora@example.com <nora@example.com>":                       "Nora@example.com",
	"Nora\u00a0<nora@example.com\u00a0>\u00a0\n":                "Nora",
}

func TestMailSyntaxIsDecoded(t *testing.T) {
	for typed, want := range signerNames {
		signer, err := send.ParseSigner(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, send.Signer{Name: want, Email: "nora@example.com"}, signer)
	}
}

func TestUnusualAddressesAreKept(t *testing.T) {
	for _, email := range []string{"o'brien+x@Mail.Example.CO", "peña@ñandú.example", "a@xn--and-6ma2c.example", "a@3m.example", "a@straße.example"} {
		signer, err := send.ParseSigner("A <" + email + ">")
		require.NoError(t, err)
		assert.Equal(t, email, signer.Email)
	}
}

func TestASignerWhoWouldGetNoMailIsRefused(t *testing.T) {
	for typed, want := range map[string]string{
		"N <nora@example.com\ufffd>":              "not a host name",
		"N <nora@example.com’>":                   "not a host name",
		"N <nora@example.com™>":                   "not a host name",
		"N <nora@ｅxample.com>":                    "not a host name",
		"N <nora@example>":                        "not a host name",
		"N <nora@exa_mple.com>":                   "not a host name",
		"N <nora@-example.com>":                   "not a host name",
		"N <nora@example.com/>":                   "not a host name",
		"N <nora@192.0.2.10>":                     "not a host name",
		"N <nora@example.com.>":                   "not an e-mail address",
		"N <no\ufffdra@example.com>":              "not an e-mail address",
		"N <nora@example.com\u200b>":              "invisible character",
		"N <no\u00a0ra@example.com>":              "invisible character",
		"Pe\ufffda <nora@example.com>":            "lost a letter",
		"Luis PeÃ±a <nora@example.com>":           `seems to mean "Luis Peña"`,
		"?ukasz Wa??sa <nora@example.com>":        "question mark",
		"=?x-none?Q?a?= <nora@example.com>":       "unknown character set",
		"=?utf-8?Q?a=1Bb?= <nora@example.com>":    "control character",
		"nora@example.com":                        "one name and address",
		"luis@example.com, Eva <eva@example.com>": "one name and address",
		"L <l@example.com>; E <e@example.com>":    "one name and address",
	} {
		_, err := send.ParseSigner(typed)
		assert.ErrorContains(t, err, want, typed)
	}
}

func FuzzParseSigner(f *testing.F) {
	for typed := range signerNames {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if signer, err := send.ParseSigner(typed); err == nil {
			c := lease()
			c.Signers = []send.Signer{signer}
			_, err = c.Preview()
			require.NoError(t, err)
		}
	})
}
