// Package secret reads a secret from the environment or from a file as people save
// one. Its errors never quote what they read.
package secret

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

const maxFileBytes = 64 << 10

// ErrNotSet means that there is neither a file nor a value in the environment.
var ErrNotSet = errors.New("is not set")

// A Source says where a secret is.
type Source struct {
	// Variable is its name in the environment, and in a file of NAME=value lines.
	Variable string
	// File, if set, is read instead of the environment.
	File string
}

// Read returns the secret as it is now.
func (s Source) Read() (string, error) {
	if s.File != "" {
		secret, err := s.readFile()
		if err != nil {
			return "", fmt.Errorf("the file for %s %w", s.Variable, err) // its name may be a secret, typed by mistake
		}
		return secret, nil
	}
	secret, err := "", ErrNotSet
	if value := os.Getenv(s.Variable); value != "" {
		secret, err = tidy(value)
	}
	if err != nil {
		return "", fmt.Errorf("%s %w", s.Variable, err)
	}
	return secret, nil
}

func (s Source) readFile() (string, error) {
	text, err := readText(s.File)
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		return "", fmt.Errorf("cannot be read: %w", failed.Err)
	} else if err != nil {
		return "", err
	}
	value, err := s.find(text)
	if err != nil {
		return "", err
	}
	return tidy(value)
}

func readText(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileBytes+1))
	if len(text) > maxFileBytes {
		return "", errors.New("is too large to be a secret")
	}
	return string(text), err
}

// assignment is a line of a .env file. Base64 has no text after an equals sign.
//
// The libraries for such files do not suit a secret: each cuts it short at a "$" or a "#",
// and takes the last of two values without a word.
var assignment = regexp.MustCompile(`^(?:export\s+|set\s+|\$env:)?([A-Z][A-Z0-9_]*|(?i:bbsign_\w+))\s*=\s*([^=\s].*?)(?:\s+#.*)?$`)

// find returns the value that text gives to the variable, or else its only line.
func (s Source) find(text string) (string, error) {
	var lines, values []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "# ") {
			continue
		}
		lines = append(lines, line)
		if m := assignment.FindStringSubmatch(line); m != nil && strings.EqualFold(m[1], s.Variable) {
			values = append(values, m[2])
		}
	}
	switch {
	case len(values) == 1:
		return values[0], nil
	case len(values) > 1:
		return "", fmt.Errorf("sets %s %d times: keep one", s.Variable, len(values))
	case len(lines) == 0:
		return "", nil
	case strings.ContainsRune(text, 0):
		return "", setting.ErrNotText
	case len(lines) > 1:
		return "", fmt.Errorf("has %d lines, and none is %s=value: keep only the secret", len(lines), s.Variable)
	case assignment.MatchString(lines[0]) || strings.Contains(strings.ToUpper(lines[0]), s.Variable):
		return "", fmt.Errorf("gives no value to %s: write %[1]s=value, or the secret alone", s.Variable)
	}
	return lines[0], nil
}

// tidy also refuses an empty value.
func tidy(value string) (string, error) {
	value, err := setting.Tidy(value)
	if err == nil && value == "" {
		err = errors.New("is empty")
	}
	return value, err
}
