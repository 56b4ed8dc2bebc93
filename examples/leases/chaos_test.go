package main

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"golang.org/x/sync/errgroup"

	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/events"
)

const (
	rounds          = 20 // each kills a replica
	leasesPerRound  = 5  // for each of the three agencies
	completedLeases = 88 // of each agency's hundred: see fate
)

// A cluster is two replicas behind a load balancer, with their database, bucket and agencies.
type cluster struct {
	t        *testing.T
	set      settings
	env      []string
	replicas [2]*replica
	targets  [2]atomic.Pointer[url.URL]
	offices  []*office
}

// An office is an agency, with a bb-sign of its own.
type office struct {
	desk
	srv     *bbsigntest.Server
	webhook *bbsigntest.Subscription
	cutOff  atomic.Bool // the load balancer refuses its deliveries
	// envelopes has the id of each lease's envelope, once it is sent.
	envelopes [rounds * leasesPerRound]string
}

// The leases of an agency are numbered. All have one title and one signer, so that
// only their files tell them apart.
func (o *office) lease(n int) lease {
	return lease{"Lease", "Ana Ruiz", "ana@example.com", bbsigntest.PDF(fmt.Sprintf("Lease %d of %s", n, o.agency))}
}

// fate is the status in which a lease must end.
func fate(n int) events.EnvelopeStatus {
	switch n % 25 {
	case 3:
		return events.EnvelopeStatusCancelled
	case 11:
		return events.EnvelopeStatusExpired
	case 17:
		return events.EnvelopeStatusSent
	}
	return events.EnvelopeStatusCompleted
}

func (o *office) meetFate(n int) error {
	switch id := o.envelopes[n]; fate(n) {
	case events.EnvelopeStatusCancelled:
		return o.srv.Cancel(id)
	case events.EnvelopeStatusExpired:
		return o.srv.Expire(id)
	case events.EnvelopeStatusCompleted:
		return o.srv.SignAll(id)
	default:
		return o.srv.View(id, "ana@example.com")
	}
}

// submit repeats a lease's request until it is sent, as an agency's own system would.
func (o *office) submit(ctx context.Context, n int) error {
	for retry := time.Tick(200 * time.Millisecond); ; <-retry {
		p, err := o.put(ctx, fmt.Sprint(n), o.lease(n))
		if o.envelopes[n] = p.EnvelopeID; p.EnvelopeID != "" {
			return nil
		} else if ctx.Err() != nil {
			return fmt.Errorf("lease %d of %s was never sent: %w", n, o.agency, err)
		}
	}
}

func newCluster(t *testing.T) *cluster {
	server, endpoint := os.Getenv("BBSIGN_TEST_POSTGRES"), os.Getenv("BBSIGN_TEST_S3")
	if server == "" || endpoint == "" {
		t.Skip("run the tests under .ci/postgres and .ci/s3")
	}
	name := "leases" + strings.ToLower(rand.Text())
	c := &cluster{t: t, set: settings{
		databaseURL: strings.Replace(server, "/postgres?", "/"+name+"?", 1), agencies: map[string]account{},
		bucketURL: "s3://" + name + "?use_path_style=true&endpoint=" + endpoint,
	}}
	conn, err := pgx.Connect(t.Context(), server)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), "CREATE DATABASE "+name)
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))
	b, err := blob.OpenBucket(t.Context(), c.set.bucketURL)
	require.NoError(t, err)
	var api *s3.Client
	require.True(t, b.As(&api))
	_, err = api.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name})
	require.NoError(t, err)

	front := httptest.NewServer(c.balancer())
	t.Cleanup(front.Close)
	for _, agency := range []string{"north", "south", "west"} {
		o := &office{desk: desk{front.URL, agency, rand.Text()}, srv: bbsigntest.NewServer()}
		t.Cleanup(o.srv.Close)
		o.webhook = o.srv.Subscribe(front.URL+"/webhooks/"+agency, bbsigntest.WithSecret(rand.Text()), bbsigntest.WithDuplicates())
		c.offices = append(c.offices, o)
		c.set.agencies[agency] = account{o.key, o.srv.ClientID, o.srv.ClientSecret, []string{o.webhook.Secret()}, o.srv.URL, o.srv.TokenURL}
	}
	c.env = []string{
		agenciesSetting(t, c.set.agencies), "DATABASE_URL=" + c.set.databaseURL, "BUCKET_URL=" + c.set.bucketURL,
		"CATCH_UP_EVERY=10s", "SETTLE_TIME=6s", "CALLBACK_TIMEOUT=20s",
	}
	c.restart(0)
	c.restart(1)
	return c
}

func (c *cluster) balancer() http.HandlerFunc {
	var turn atomic.Uint32
	proxy := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(c.targets[turn.Add(1)%2].Load()) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if slices.ContainsFunc(c.offices, func(o *office) bool { return o.cutOff.Load() && r.URL.Path == "/webhooks/"+o.agency }) {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		proxy.ServeHTTP(w, r)
	}
}

func (c *cluster) restart(i int) {
	if old := c.replicas[i]; old != nil {
		old.kill()
	}
	c.replicas[i] = startReplica(c.t, c.env...)
	target, err := url.Parse(c.replicas[i].url())
	require.NoError(c.t, err)
	c.targets[i].Store(target)
}

// control gives a command to the script that runs PostgreSQL or the S3 server.
func (c *cluster) control(variable, command string) {
	out, err := exec.CommandContext(c.t.Context(), os.Getenv(variable), command).CombinedOutput()
	require.NoError(c.t, err, "%s", out)
}

func TestTheServiceSurvivesChaos(t *testing.T) {
	c, random := newCluster(t), mathrand.New(mathrand.NewPCG(16, 0))
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()
	north, west := c.offices[0], c.offices[2]

	work, ctx := errgroup.WithContext(ctx)
	for round := range rounds {
		sent := make(chan struct{}, len(c.offices)*leasesPerRound)
		for _, o := range c.offices {
			o.srv.LoseNextReply([]string{"createEnvelope", "sendEnvelope", "uploadDocument"}[random.IntN(3)])
			o.srv.CorruptNextDownload()
			for n := round * leasesPerRound; n < (round+1)*leasesPerRound; n++ {
				work.Go(func() error {
					err := o.submit(ctx, n)
					if sent <- struct{}{}; err != nil {
						return err
					}
					return o.meetFate(n)
				})
			}
		}
		for range 1 + random.IntN(cap(sent)-5) { // so the kill comes while some are being sent, and others archived
			<-sent
		}
		switch round {
		case 2:
			west.cutOff.Store(true)
		case 4, 15:
			c.control("BBSIGN_TEST_POSTGRES_CTL", "crash")
			c.control("BBSIGN_TEST_POSTGRES_CTL", "start")
		case 6:
			north.srv.DelayNextRequest("createEnvelope", 2*time.Second)
		case 8:
			c.control("BBSIGN_TEST_S3_CTL", "stop")
		case 11:
			c.control("BBSIGN_TEST_S3_CTL", "start")
		}
		c.restart(random.IntN(2))
		if round == 12 {
			c.disableWebhook(west)
		}
	}
	require.NoError(t, work.Wait())

	for _, o := range c.offices {
		o.srv.Advance(10 * time.Minute) // bb-sign retries the deliveries that met a dead replica
	}
	c.requireAnEmptyInbox()
	for _, o := range c.offices {
		assert.Equal(t, o != west, o.webhook.Enabled())
		c.requireEveryLeaseRight(o)
		c.requireEveryFileProven(o)
		c.requireOnlyItsOwn(o)
	}
}

// disableWebhook moves an agency's time past bb-sign's last retry. Its events are dropped from then on.
func (c *cluster) disableWebhook(o *office) {
	o.srv.Advance(15 * time.Hour)
	require.False(c.t, o.webhook.Enabled())
}
