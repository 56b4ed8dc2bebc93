package api

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest/internal/wire"
)

const (
	maxLabelKey   = 50
	maxLabelValue = 200
)

func storedKey(key string) string { return strings.ToLower(strings.TrimSpace(key)) }

// CheckLabelKey says why an administrator could not create a key.
func CheckLabelKey(key string) error {
	if n := utf8.RuneCountInString(storedKey(key)); n == 0 || n > maxLabelKey {
		return fmt.Errorf("label key %q must have 1 to %d characters", key, maxLabelKey)
	}
	return nil
}

func (s *Service) defineLabelKey(key string) { s.labelKeys[storedKey(key)] = true }

// storedLabels returns the labels that an envelope keeps of those that were asked for.
func (s *Service) storedLabels(asked map[string]string) (map[string]string, error) {
	stored := make(map[string]string, len(asked))
	for key, value := range asked {
		key = storedKey(key)
		switch known := s.labelKeys[key]; {
		case !known && s.dropUnknownLabels:
		case !known:
			return nil, wire.Invalid("label key %q does not exist: an administrator must create it (in the emulator, WithLabelKeys or --label-key)", key)
		case value == "" || utf8.RuneCountInString(value) > maxLabelValue:
			return nil, wire.Invalid("the value of label %q must have 1 to %d characters", key, maxLabelValue)
		case stored[key] != "":
			return nil, wire.Invalid("label key %q is given twice", key)
		default:
			stored[key] = value
		}
	}
	return stored, nil
}
