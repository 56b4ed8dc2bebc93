package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/inbox"
	"github.com/binary-bridges-co/bb-sign-go/send"
)

// settings come from the environment variables that stand beside them.
type settings struct {
	addr        string             // ADDR
	metricsAddr string             // METRICS_ADDR, where Prometheus may read /metrics
	agencies    map[string]account // AGENCIES, a JSON file with an account under each agency's name

	// Replicas need both of these.
	databaseURL string // DATABASE_URL, of PostgreSQL
	bucketURL   string // BUCKET_URL, such as s3://contracts/leases?region=eu-west-1
	// One machine with a lasting disk needs only this.
	dataDir string // DATA_DIR

	catchUpEvery    time.Duration // CATCH_UP_EVERY, an hour by default
	settleTime      time.Duration // SETTLE_TIME: see send.WithSettleTime
	callbackTimeout time.Duration // CALLBACK_TIMEOUT: see inbox.WithTimeout
}

// An account is an agency's own organization in bb-sign, and its key to this service.
type account struct {
	APIKey       string `json:"apiKey"`
	ClientID     string `json:"clientId"`
	ClientSecret string `json:"clientSecret"`
	// WebhookSecrets has two during a rotation.
	WebhookSecrets []string `json:"webhookSecrets"`
	// BaseURL and TokenURL are by default BBSIGN_BASE_URL and BBSIGN_TOKEN_URL, or else production.
	BaseURL  string `json:"baseUrl,omitzero"`
	TokenURL string `json:"tokenUrl,omitzero"`
}

// agencyName keeps a name fit for a URL, a folder and a bucket's prefix.
var agencyName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)

func readSettings() (set settings, err error) {
	env := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	duration := func(name string, usual time.Duration) time.Duration {
		d, _ := time.ParseDuration(cmp.Or(env(name), usual.String()))
		if d <= 0 {
			err = errors.Join(err, fmt.Errorf("%s must be a time such as 90s or 1h", name))
		}
		return d
	}
	set = settings{
		addr: cmp.Or(env("ADDR"), "127.0.0.1:8080"), metricsAddr: env("METRICS_ADDR"),
		databaseURL: env("DATABASE_URL"), bucketURL: env("BUCKET_URL"), dataDir: env("DATA_DIR"),
		catchUpEvery: duration("CATCH_UP_EVERY", time.Hour), settleTime: duration("SETTLE_TIME", send.DefaultSettleTime),
		callbackTimeout: duration("CALLBACK_TIMEOUT", inbox.DefaultTimeout),
	}
	replicas, alone := set.databaseURL != "" && set.bucketURL != "", set.dataDir != ""
	switch {
	case err != nil:
		return set, err
	case env("AGENCIES") == "" && set.databaseURL+set.bucketURL+set.dataDir == "":
		return set, nil
	case env("AGENCIES") == "" || replicas == alone || alone && set.databaseURL+set.bucketURL != "":
		return set, errors.New("set AGENCIES, with either DATABASE_URL and BUCKET_URL or else DATA_DIR; or set none of them for the demo")
	}
	set.agencies, err = readAgencies(env("AGENCIES"))
	return set, err
}

func readAgencies(path string) (agencies map[string]account, _ error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("AGENCIES: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&agencies); err != nil {
		return nil, fmt.Errorf("%s must be JSON, in UTF-8: %w", path, err)
	} else if len(agencies) == 0 {
		return nil, fmt.Errorf("%s has no agency", path)
	}
	for name, a := range agencies {
		if !agencyName.MatchString(name) || len(a.APIKey) < 16 || a.ClientID == "" || a.ClientSecret == "" || len(a.WebhookSecrets) == 0 {
			return nil, fmt.Errorf("%s: agency %q needs a name of a-z, 0-9 and -, an apiKey of 16 characters or more, a clientId, a clientSecret and webhookSecrets", path, name)
		}
	}
	return agencies, nil
}
