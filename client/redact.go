package client

import (
	"fmt"
	"log/slog"
	"maps"
)

// Whoever has a link has the file, and whoever has a signer's token can sign. So each
// reply that holds one shows "[hidden]" in its place to packages fmt and slog. JSON, and
// the fields themselves, keep the real values.

const hiddenText = "[hidden]"

func hideText(secrets ...*string) {
	for _, secret := range secrets {
		if *secret != "" {
			*secret = hiddenText
		}
	}
}

func hideValues(secrets map[string]string) map[string]string {
	hidden := maps.Clone(secrets)
	for key := range hidden {
		hidden[key] = hiddenText
	}
	return hidden
}

// formatAsLogged prints what slog is given for v: a copy without its secrets, of a type
// without its methods.
func formatAsLogged(f fmt.State, verb rune, v slog.LogValuer) {
	fmt.Fprintf(f, fmt.FormatString(f, verb), v.LogValue().Any())
}

// LogValue hides the links.
func (d Document) LogValue() slog.Value {
	type document Document
	hideText(&d.DownloadURL, &d.SignedURL)
	return slog.AnyValue(document(d))
}

// Format hides the links.
func (d Document) Format(f fmt.State, verb rune) { formatAsLogged(f, verb, d) }

// LogValue hides the links.
func (l EvidenceLinks) LogValue() slog.Value {
	type evidenceLinks EvidenceLinks
	hideText(&l.DownloadURL, &l.AuditTrailURL)
	return slog.AnyValue(evidenceLinks(l))
}

// Format hides the links.
func (l EvidenceLinks) Format(f fmt.State, verb rune) { formatAsLogged(f, verb, l) }

// LogValue hides the tokens.
func (r SendResult) LogValue() slog.Value {
	type sendResult SendResult
	r.SignerTokens = hideValues(r.SignerTokens)
	return slog.AnyValue(sendResult(r))
}

// Format hides the tokens.
func (r SendResult) Format(f fmt.State, verb rune) { formatAsLogged(f, verb, r) }

// LogValue hides the links.
func (r SignResult) LogValue() slog.Value {
	type signResult SignResult
	r.SignedDocumentURLs = hideValues(r.SignedDocumentURLs)
	return slog.AnyValue(signResult(r))
}

// Format hides the links.
func (r SignResult) Format(f fmt.State, verb rune) { formatAsLogged(f, verb, r) }

// LogValue hides the link.
func (d DocumentInfo) LogValue() slog.Value {
	type documentInfo DocumentInfo
	hideText(&d.DownloadURL)
	return slog.AnyValue(documentInfo(d))
}

// Format hides the link.
func (d DocumentInfo) Format(f fmt.State, verb rune) { formatAsLogged(f, verb, d) }

// LogValue hides the link.
func (d SignedDocumentInfo) LogValue() slog.Value {
	type signedDocumentInfo SignedDocumentInfo
	hideText(&d.SignedDownloadURL)
	return slog.AnyValue(signedDocumentInfo(d))
}

// Format hides the link.
func (d SignedDocumentInfo) Format(f fmt.State, verb rune) { formatAsLogged(f, verb, d) }

// LogValue hides the documents' links.
func (a SigningAccess) LogValue() slog.Value {
	type signingAccess SigningAccess
	a.Documents = append([]DocumentInfo{}, a.Documents...)
	for i := range a.Documents {
		hideText(&a.Documents[i].DownloadURL)
	}
	return slog.AnyValue(signingAccess(a))
}

// LogValue hides the documents' links.
func (c SignedCopy) LogValue() slog.Value {
	type signedCopy SignedCopy
	c.Documents = append([]SignedDocumentInfo{}, c.Documents...)
	for i := range c.Documents {
		hideText(&c.Documents[i].SignedDownloadURL)
	}
	return slog.AnyValue(signedCopy(c))
}
