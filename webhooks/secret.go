package webhooks

import (
	"errors"
	"fmt"

	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

// checkSecret says why secret cannot be what bb-sign showed.
func checkSecret(secret string) error {
	switch secret, err := setting.Tidy(secret); {
	case errors.Is(err, setting.ErrLoneQuote):
		return ErrSecretQuoted
	case err != nil:
		return fmt.Errorf("webhooks: the secret %w", err)
	case secret == "":
		return ErrSecretEmpty
	}
	return nil
}

// checkSecrets returns the first fault among secrets. An empty one is a fault only if
// there is no other.
func checkSecrets(secrets []string) error {
	fault := ErrSecretEmpty
	for _, secret := range secrets {
		switch err := checkSecret(secret); {
		case err == nil:
			fault = nil
		case !errors.Is(err, ErrSecretEmpty):
			return err
		}
	}
	return fault
}
