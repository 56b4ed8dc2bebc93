package send

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/mail"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/unicode/norm"

	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

var (
	// mailboxForms leave the name free, where net/mail would refuse "Ruiz, Ana" and drop
	// "(Legal)". The last two are how Outlook quotes a header, and RFC 822's older form.
	mailboxForms = []*regexp.Regexp{
		regexp.MustCompile(`^(?P<name>"(?:[^"\\]|\\.)*"\s*|[^<>]*)<(?P<email>[^<>]*)(?:<mailto:[^<>]*>\s*)?>$`),
		regexp.MustCompile(`^(?P<name>[^<>]*)\[(?P<email>mailto:[^\[\]]*)\]$`),
		regexp.MustCompile(`^(?P<email>\S+@\S+)\s*\((?P<name>[^<>]*)\)$`),
	}
	someAddress = regexp.MustCompile(`\S@\S+\.\S`)

	doubleQuoted = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"`)
	// allQuoted is a name with nothing outside quotes but a comment. In Ana "Nita" Ruiz they are meant.
	allQuoted = regexp.MustCompile(`^(?:` + doubleQuoted.String() + ` ?)+(?:\([^"]*\))?$`)
	escaped   = regexp.MustCompile(`\\(.)`)
	// otherQuoted allows an apostrophe inside a word, as in 'Nora O'Brien'.
	otherQuoted = regexp.MustCompile(`^['‘]((?:[^'’]|['’]\pL)*)['’]$|^“([^“”]*)”$`)
	// wrappedAddress is an address with what mail programs and web pages put around it.
	wrappedAddress = regexp.MustCompile(`(?i)^(?:<(.*)>|'(.*)'|"(.*)"|mailto:(.*)|(.*)[;,])$`)

	hostNames = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.VerifyDNSLength(true))
	// hostName wants a dot, and a last part that starts with a letter. It leaves out the
	// symbols and punctuation that package idna lets through.
	hostName = regexp.MustCompile(`^(?:[\pL\pM\p{Nd}-]+\.)+\pL[\pL\pM\p{Nd}-]+$`)
)

// ParseSigner reads a name and an address as people type them or copy them from a mail
// program, such as "Ruiz, Ana <ana@example.com>".
func ParseSigner(text string) (Signer, error) {
	text = strings.TrimRight(setting.TrimCopied(text), ";, ")
	for _, form := range mailboxForms {
		m := form.FindStringSubmatch(text)
		if m == nil || setting.TrimCopied(m[form.SubexpIndex("name")]) == "" {
			continue
		}
		email, err := tidyAddress(m[form.SubexpIndex("email")])
		if err != nil {
			return Signer{}, err
		}
		name, err := tidyName(m[form.SubexpIndex("name")])
		if err != nil {
			return Signer{}, fmt.Errorf("the name: %w", err)
		}
		if someAddress.MatchString(name) && !strings.EqualFold(name, email) {
			break // a second signer would be lost
		}
		return Signer{Name: name, Email: email}, nil
	}
	return Signer{}, errors.New("write one name and address for each signer, as 'Ana Ruiz <ana@example.com>'")
}

// tidyName undoes the quotes, escapes and encoded words of mail headers.
func tidyName(typed string) (string, error) {
	name, err := encodedWords.DecodeHeader(typed)
	if err != nil {
		return "", err
	}
	for {
		name = strings.Join(strings.Fields(setting.TrimCopied(name)), " ")
		if allQuoted.MatchString(name) {
			name = escaped.ReplaceAllString(doubleQuoted.ReplaceAllString(name, "$1"), "$1")
		} else if m := otherQuoted.FindStringSubmatch(name); m != nil {
			name = m[1] + m[2]
		} else if strings.Contains(name, "?") {
			return name, fmt.Errorf("%q has a question mark, which is what another encoding leaves of a letter that it lacks", name)
		} else {
			return tidyLine(name)
		}
	}
}

var encodedWords = mime.WordDecoder{CharsetReader: func(charset string, r io.Reader) (io.Reader, error) {
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return nil, fmt.Errorf("it is encoded in the unknown character set %q", charset)
	}
	return encoding.NewDecoder().Reader(r), nil
}}

func tidyAddress(typed string) (string, error) {
	email := strings.TrimSpace(norm.NFC.String(typed))
	for wrappedAddress.MatchString(email) {
		email = strings.TrimSpace(wrappedAddress.ReplaceAllString(email, "$1$2$3$4$5"))
	}
	local, domain, _ := strings.Cut(email, "@")
	parsed, err := mail.ParseAddress(email)
	switch {
	case email == "":
		return "", errors.New("it is empty")
	case strings.ContainsFunc(email, func(r rune) bool { return !strconv.IsPrint(r) }):
		return email, errors.New("the address has an invisible character: type it again")
	case err != nil, parsed.Address != email, strings.ContainsFunc(local, isForeignSymbol):
		return email, fmt.Errorf("%q is not an e-mail address", email)
	case !isHostName(domain):
		return email, fmt.Errorf("%q is not an e-mail address: %+q is not a host name", email, domain)
	}
	return email, nil
}

// isForeignSymbol finds what net/mail accepts only because it is not ASCII, such as a
// curly quote.
func isForeignSymbol(r rune) bool {
	return r > unicode.MaxASCII && !unicode.In(r, unicode.L, unicode.M, unicode.Nd)
}

// isHostName also refuses a name that only looks like the one it would be mapped to, such
// as one in full-width letters, since bb-sign gets it as it was typed.
func isHostName(domain string) bool {
	ascii, err := hostNames.ToASCII(domain)
	unmapped, _ := idna.Punycode.ToASCII(strings.ToLower(domain))
	return err == nil && ascii == unmapped && hostName.MatchString(domain)
}
