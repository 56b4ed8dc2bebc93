package inbox

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/queue"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
)

// gaugeTimeout keeps a database that hangs from holding up the application's other metrics.
const gaugeTimeout = 3 * time.Second

// Stats describes the stored events, those of all replicas and tenants together.
type Stats struct {
	// Waiting counts the events that wait for their first run or for a retry.
	Waiting int
	// Retrying counts those of Waiting that have run before.
	Retrying int
	// Running counts the events in a callback, and those of a dead process until
	// they are put back.
	Running int
	// Failed counts the events that wait for Retry or Discard. Alert when it is not zero.
	Failed int
	// Finished counts the handled and discarded events whose ids are still remembered.
	Finished int
	// OldestWaiting is how long ago the oldest of Waiting arrived, or zero.
	OldestWaiting time.Duration
	// OldestRetrying is the same for Retrying. It grows while a callback is broken.
	OldestRetrying time.Duration
}

// Stats counts the stored events. It queries the database each time.
func (o *operator) Stats(ctx context.Context) (s Stats, err error) {
	err = o.use("counting events", func() error {
		d, err := o.depths(ctx, States()...)
		s = Stats{
			Waiting: d[Waiting].events + d[Retrying].events, Retrying: d[Retrying].events,
			Running: d[Running].events, Failed: d[Failed].events, Finished: d[Finished].events,
			OldestWaiting: max(d[Waiting].age, d[Retrying].age), OldestRetrying: d[Retrying].age,
		}
		return err
	})
	return s, err
}

// A depth is the number of events in a state, and the time since the oldest arrived.
type depth struct {
	events int
	age    time.Duration
}

// depths reads the states at one moment.
func (o *operator) depths(ctx context.Context, states ...State) (map[State]depth, error) {
	selects := make([]string, len(states))
	for i, state := range states {
		selects[i] = fmt.Sprintf("SELECT '%[1]s', count(*), coalesce((SELECT %[2]s FROM %[3]s WHERE %[4]s = '%[1]s' ORDER BY %[5]s LIMIT 1), 0) "+
			"FROM %[3]s WHERE %[4]s = '%[1]s'", state, o.micros("created_at"), o.jobs(), store.StateSQL, store.ArrivalSQL)
	}
	depths := map[State]depth{}
	err := o.db.Query(ctx, func(row store.Row) error {
		var (
			state  State
			d      depth
			oldest int64
		)
		err := row.Scan(&state, &d.events, &oldest)
		if d.events > 0 {
			d.age = max(time.Since(time.UnixMicro(oldest)), 0) // the database has its own clock
		}
		depths[state] = d
		return err
	}, strings.Join(selects, " UNION ALL "))
	return depths, err
}

// registerGauges leaves out finished events, which are many and need no attention.
func (o *operator) registerGauges(cfg config) (metric.Registration, error) {
	meter := cfg.Meters.Meter(queue.Scope)
	events, err := meter.Int64ObservableGauge("bbsign.inbox.events",
		metric.WithUnit("{event}"), metric.WithDescription("The stored events in a state, of all replicas."))
	if err != nil {
		return nil, err
	}
	age, err := meter.Float64ObservableGauge("bbsign.inbox.oldest.age",
		metric.WithUnit("s"), metric.WithDescription("How long ago the oldest event in a state arrived."))
	if err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
		ctx, cancel := context.WithTimeout(ctx, gaugeTimeout)
		defer cancel()
		depths, err := o.depths(ctx, Waiting, Retrying, Running, Failed)
		if err != nil {
			cfg.Logger.WarnContext(ctx, "bb-sign inbox cannot count its events for metrics", "error", err)
			return nil // after an error, OpenTelemetry exports none of the application's metrics
		}
		for state, d := range depths {
			labels := metric.WithAttributes(attribute.String("bbsign.inbox.state", string(state)), attribute.String("bbsign.inbox.store", o.db.Name()))
			observer.ObserveInt64(events, int64(d.events), labels)
			observer.ObserveFloat64(age, d.age.Seconds(), labels)
		}
		return nil
	}, events, age)
}
