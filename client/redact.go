package client

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
)

// Whoever has a link has the file, and whoever has a signer's token can sign. So each
// reply that holds one shows "[hidden]" in its place to packages fmt and slog. JSON, and
// the fields themselves, keep the real values. The contract marks such fields x-secret.

const hiddenText = "[hidden]"

func hideText(secret string) string {
	if secret == "" {
		return ""
	}
	return hiddenText
}

func hideEach[T interface{ hidden() T }](items []T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = items[i].hidden()
	}
	return items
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
