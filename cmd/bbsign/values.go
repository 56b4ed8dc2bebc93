package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"github.com/binary-bridges-co/bb-sign-go/client"
)

// This file reads values as people type them.

// choose finds a value in any letter case, and with any of the usual separators.
func choose[T ~string](what, typed string, choices []T) (T, error) {
	separators := strings.NewReplacer(".", "_", "-", "_", " ", "_")
	for _, choice := range choices {
		if strings.EqualFold(separators.Replace(strings.TrimSpace(typed)), separators.Replace(string(choice))) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("%q is not %s: use one of %s", typed, what, strings.Join(names(choices), ", "))
}

func names[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = strings.ToLower(string(value))
	}
	return texts
}

func parseEnvelopeID(typed string) (string, error) {
	id, err := uuid.Parse(strings.TrimSpace(typed))
	if err != nil {
		return "", fmt.Errorf("%q is not an envelope's id, which is a UUID: 'bbsign envelopes list' shows them", typed)
	}
	return id.String(), nil
}

func parseEnvelopeIDs(typed []string) (ids []string, err error) {
	ids = make([]string, len(typed))
	for i := range typed {
		if ids[i], err = parseEnvelopeID(typed[i]); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// findWorkspace returns the id of the workspace that has this name or id.
func findWorkspace(ctx context.Context, c *client.Client, typed string) (string, error) {
	if typed = strings.TrimSpace(typed); typed == "" || uuid.Validate(typed) == nil {
		return strings.ToLower(typed), nil
	}
	workspaces, err := c.ListWorkspaces(ctx)
	if err != nil {
		return "", err
	}
	return pickWorkspace(workspaces, typed)
}

func pickWorkspace(workspaces []client.WorkspaceSummary, typed string) (id string, _ error) {
	if typed = norm.NFC.String(strings.TrimSpace(typed)); typed == "" {
		return "", nil
	}
	var known []string
	for _, w := range workspaces {
		if strings.EqualFold(w.Name, typed) || strings.EqualFold(w.ID, typed) {
			return w.ID, nil
		}
		known = append(known, w.Name)
	}
	return "", fmt.Errorf("no workspace is called %q: the credential can see %q", typed, known)
}

// parseYesNo also reads what a Spanish spreadsheet writes. It returns nil for no text.
func parseYesNo(typed string) (*bool, error) {
	switch strings.ToLower(norm.NFC.String(strings.TrimSpace(typed))) {
	case "":
		return nil, nil
	case "yes", "y", "true", "1", "x", "sí", "si", "verdadero":
		return new(true), nil
	case "no", "n", "false", "0", "falso":
		return new(false), nil
	}
	return nil, fmt.Errorf("%q is neither yes nor no", typed)
}

// parseKey makes a key the same from a flag and from a cell.
func parseKey(typed string) string { return norm.NFC.String(strings.TrimSpace(typed)) }
