package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/cmd/bbsign/internal/secret"
	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const maxAnswerBytes = 1 << 10

var triggerTypes = append(events.Types(), bbsigntest.TypeTest)

type trigger struct {
	to, envelopeID                      string
	twice, stale, wrongSecret, rotating bool
	timeout                             time.Duration
	secret                              *secret.Source
}

// An answer is what an endpoint made of one delivery.
type answer struct {
	EventID      string      `json:"eventId"`
	Type         events.Type `json:"type"`
	StatusCode   int         `json:"statusCode"`
	Milliseconds int64       `json:"milliseconds"`
	Body         string      `json:"body"`
}

func triggerCommand() *cobra.Command {
	var t trigger
	cmd := &cobra.Command{
		Use:   "trigger TYPE --to URL",
		Short: "Send one signed event to a receiver",
		Long: `Send a made-up event, signed as bb-sign would, and show the answer. It succeeds
if the receiver does the right thing: 2xx, or 4xx with --stale or --wrong-secret.

The types are:
  ` + strings.Join(names(triggerTypes), "\n  "),
		Example: `  bbsign trigger envelope.completed --to http://localhost:8080/webhooks/bb-sign
  bbsign trigger signer.signed --to http://localhost:8080/webhooks/bb-sign --stale`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: names(triggerTypes),
		RunE:      func(cmd *cobra.Command, args []string) error { return t.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&t.to, "to", "", "the receiver's `URL`")
	cmd.Flags().StringVar(&t.envelopeID, "envelope", "", "the envelope's `ID` (default random)")
	cmd.Flags().BoolVar(&t.twice, "twice", false, "send the same event twice")
	cmd.Flags().BoolVar(&t.stale, "stale", false, "sign it ten minutes ago")
	cmd.Flags().BoolVar(&t.wrongSecret, "wrong-secret", false, "sign it with another secret")
	cmd.Flags().BoolVar(&t.rotating, "rotating", false, "sign it with a new secret and then yours, as during a rotation")
	cmd.Flags().DurationVar(&t.timeout, "timeout", 30*time.Second, "how long to wait for an answer")
	cobra.CheckErr(cmd.MarkFlagRequired("to"))
	t.secret = webhookSecretFlag(cmd)
	jsonFlag(cmd)
	return cmd
}

func (t *trigger) run(cmd *cobra.Command, typeName string) error {
	event, err := t.event(typeName)
	if err != nil {
		return err
	}
	t.to = strings.TrimSpace(t.to)
	if u, err := url.Parse(t.to); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("--to needs a whole URL, such as http://localhost:8080/webhooks/bb-sign")
	}
	key := rand.Text()
	if !t.wrongSecret {
		if key, err = readWebhookSecret(cmd.Context(), t.secret); err != nil {
			return err
		}
	}

	times := 1
	if t.twice {
		times = 2
	}
	var answers []answer
	var table [][]string
	var verdict error
	for range times {
		a, err := t.deliver(cmd.Context(), t.request(event, key))
		if err != nil {
			return fmt.Errorf("the receiver did not answer: %w", err)
		}
		a.EventID, a.Type = event.Metadata().EventID, event.Metadata().Type
		answers, verdict = append(answers, a), cmp.Or(verdict, t.judge(a.StatusCode))
		table = append(table, row(string(a.Type), a.EventID, fmt.Sprint(a.StatusCode, " ", http.StatusText(a.StatusCode)), fmt.Sprint(a.Milliseconds, " ms"), a.Body))
	}
	return errors.Join(show(cmd, answers, table...), verdict)
}

func (t *trigger) event(typeName string) (events.Event, error) {
	eventType, err := choose("an event type", typeName, triggerTypes)
	if err != nil {
		return nil, err
	}
	var sample bbsigntest.Sample
	if t.envelopeID != "" {
		if sample.ID, err = parseEnvelopeID(t.envelopeID); err != nil {
			return nil, err
		}
	}
	return bbsigntest.NewEvent(eventType, bbsigntest.WithSample(sample)), nil
}

func (t *trigger) request(event events.Event, key string) *http.Request {
	var opts []bbsigntest.RequestOption
	if t.stale {
		opts = append(opts, bbsigntest.WithSignedAt(time.Now().Add(-2*webhooks.Tolerance)))
	}
	if t.rotating {
		opts, key = append(opts, bbsigntest.WithOldSecret(key)), rand.Text()
	}
	return bbsigntest.NewRequest(t.to, event, key, opts...)
}

func (t *trigger) deliver(ctx context.Context, r *http.Request) (answer, error) {
	sender := http.Client{Timeout: t.timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	began := time.Now()
	resp, err := sender.Do(r.WithContext(ctx))
	if err != nil {
		return answer{}, errors.Unwrap(err) // without the URL, which may hold a key
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes)) // the status stands even if the body is cut
	return answer{StatusCode: resp.StatusCode, Milliseconds: time.Since(began).Milliseconds(), Body: strings.TrimSpace(string(body))}, nil
}

// judge returns what is wrong with a receiver that answered with this status.
func (t *trigger) judge(status int) error {
	forged, class := t.stale || t.wrongSecret, status/100
	switch {
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return errors.New("no receiver takes a POST at that path: check --to")
	case class == 3:
		return errors.New("the receiver redirects, which counts as a failed delivery: use the final URL")
	case forged && class == 2:
		return errors.New("the receiver accepted a delivery that it must refuse: verify the signature and its time")
	case forged && class == 4, !forged && class == 2:
		return nil
	case class == 4 && t.rotating:
		return errors.New("the receiver refused a good delivery: check that it has the same secret, and tries every v1 value")
	case class == 4:
		return errors.New("the receiver refused a good delivery: check that it has the same secret, and verifies the body's exact bytes")
	}
	return errors.New("the receiver failed, and bb-sign would try again: see the receiver's log")
}
