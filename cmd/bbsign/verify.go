package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/binary-bridges-co/bb-sign-go/internal/watchdog"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

func verifyCommand() *cobra.Command {
	var signature string
	var ignoreAge bool
	cmd := &cobra.Command{
		Use:   "verify --signature HEADER [FILE]",
		Short: "Say whether a captured delivery verifies, and if not why",
		Long: `Check a delivery's body, from FILE or standard input, against its
` + webhooks.SignatureHeader + ` header. The body must be the exact bytes that were sent.`,
		Example: `  bbsign verify --signature 't=1786285351,v1=5257a8…' body.json
  bbsign verify --signature "$header" --ignore-age < body.json`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVar(&signature, "signature", "", "the value of the "+webhooks.SignatureHeader+" `HEADER`")
	cmd.Flags().BoolVar(&ignoreAge, "ignore-age", false, "accept a signature of any age")
	cobra.CheckErr(cmd.MarkFlagRequired("signature"))
	source := webhookSecretFlag(cmd)
	jsonFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		key, err := readWebhookSecret(cmd.Context(), source)
		if err != nil {
			return err
		}
		body, err := watchdog.Await(cmd.Context(), func() ([]byte, error) { return readBody(args) })
		if err != nil {
			return err
		}
		v := capture{headerValue(signature), body, key}.diagnose(ignoreAge)
		table := [][]string{row(fmt.Sprintf("Verified: %s %s", v.Type, v.EventID))}
		if !v.Verified {
			table, err = nil, errors.New("the delivery does not verify")
		}
		for _, reason := range v.Reasons {
			table = append(table, row(reason))
		}
		return errors.Join(show(cmd, v, table...), err)
	}
	return cmd
}

// headerValue drops the name and the quotes from a header that was pasted with them.
func headerValue(typed string) string {
	const wrapping = "\"' \t\r\n"
	if name, value, ok := strings.Cut(typed, ":"); ok && strings.EqualFold(strings.Trim(name, wrapping), webhooks.SignatureHeader) {
		typed = value
	}
	return strings.Trim(typed, wrapping)
}

func readBody(args []string) ([]byte, error) {
	switch {
	case len(args) == 1 && args[0] != "-":
		return os.ReadFile(args[0])
	case term.IsTerminal(int(os.Stdin.Fd())):
		return nil, errors.New("name the file that holds the body, or pipe the body in")
	}
	return io.ReadAll(os.Stdin)
}
