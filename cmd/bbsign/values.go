package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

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

// A dayEdge is the moment that a date with no time stands for.
type dayEdge bool

const (
	startOfDay dayEdge = false
	endOfDay   dayEdge = true
)

// parseTime reads a local date or an RFC 3339 time. It returns nil for no text.
func parseTime(flag, typed string, edge dayEdge) (*time.Time, error) {
	text := strings.ToUpper(strings.TrimSpace(typed))
	if text == "" {
		return nil, nil
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return &t, nil
	}
	t, err := time.ParseInLocation(time.DateOnly, text, time.Local)
	if err != nil {
		return nil, fmt.Errorf("%s %q is not a date: write it as 2027-03-31 or 2027-03-31T17:00:00-05:00", flag, typed)
	}
	if edge == endOfDay {
		t = t.AddDate(0, 0, 1).Add(-time.Microsecond)
	}
	return &t, nil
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
	var known []string
	for _, w := range workspaces {
		known = append(known, w.Name)
	}
	i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, typed) })
	if i < 0 {
		return "", fmt.Errorf("no workspace is called %q: the credential can see %q", typed, known)
	}
	return workspaces[i].ID, nil
}
