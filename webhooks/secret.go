package webhooks

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/binary-bridges-co/bb-sign-go/internal/setting"
)

var errSecretNotText = errors.New("webhooks: the secret is not UTF-8 text: it was decoded from base64, or saved as UTF-16")

// checkSecret says why secret cannot be what bb-sign showed.
func checkSecret(secret string) error {
	secret = setting.Trim(secret)
	switch _, opened, closed := setting.Unquote(secret); {
	case secret == "":
		return ErrSecretEmpty
	case opened && closed:
		return ErrSecretQuoted
	case !utf8.ValidString(secret):
		return errSecretNotText
	}
	return nil
}

// checkFurther returns the first fault among the secrets from WithSecretFunc, which
// NewHandler never sees.
func checkFurther(secrets []string) error {
	for _, secret := range secrets {
		if err := checkSecret(secret); err != nil && !errors.Is(err, ErrSecretEmpty) {
			return fmt.Errorf("WithSecretFunc: %w", err)
		}
	}
	return nil
}
