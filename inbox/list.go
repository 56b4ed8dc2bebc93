package inbox

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/binary-bridges-co/bb-sign-go/events"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
	"github.com/binary-bridges-co/bb-sign-go/webhooks"
)

const pageSize = 100

// A Filter chooses the events that meet all of its fields. A zero field allows any.
type Filter struct {
	State State
	// Tenant can only be that of the context, if it has one; see [webhooks.ContextWithTenant].
	Tenant     string
	Type       events.Type
	EnvelopeID string
	EventID    string
	// From and To bound the time of arrival, and are included.
	From, To time.Time
}

// List yields the events that f chooses, in the order they arrived, and stops after an
// error. It leaves out discarded events, and those that arrive after the loop began. The
// loop's body may call Retry, Replay and Discard: no connection is held meanwhile.
func (o *operator) List(ctx context.Context, f Filter) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		err := o.use("listing events", func() error {
			return o.each(ctx, f, func(j job) bool { return yield(j.Entry, nil) })
		})
		if err != nil {
			yield(Entry{}, err)
		}
	}
}

// each calls visit for the jobs that f chooses, until it returns false.
func (o *operator) each(ctx context.Context, f Filter, visit func(job) bool) error {
	if f.State != "" && !slices.Contains(States(), f.State) {
		return fmt.Errorf("%q is not a state: use one of %v", f.State, States())
	}
	if own := webhooks.Tenant(ctx); own != "" {
		if f.Tenant != "" && f.Tenant != own {
			return errors.New("the filter names another tenant than the context does")
		}
		f.Tenant = own
	}
	var after, last int64
	if err := o.db.Query(ctx, store.Into(&last), "SELECT coalesce(max(id), 0) FROM "+o.jobs()); err != nil {
		return err
	}
	query, args := o.pageQuery(f)
	for {
		var page []job
		err := o.db.Query(ctx, func(row store.Row) error {
			j, err := scanJob(row)
			page = append(page, j)
			return err
		}, query, append([]any{after}, args...)...)
		if err != nil {
			return err
		}
		for _, j := range page {
			if after = j.id; j.id > last || f.allows(j.Entry) && !visit(j) {
				return nil
			}
		}
		if len(page) < pageSize {
			return nil
		}
	}
}

// pageQuery returns SQL for the jobs after the id $1, and the rest of its arguments. It
// names one indexed field, the most telling, so that a planner has no worse index to
// choose. The others are left to Filter.allows.
func (o *operator) pageQuery(f Filter) (query string, args []any) {
	param := func(value any) string {
		args = append(args, value)
		return fmt.Sprint("$", len(args)+1)
	}
	var unindexed string
	if f.Tenant != "" {
		unindexed += " AND args ->> 'tenant' = " + param(store.Encode(f.Tenant))
	}
	if f.Type != "" {
		unindexed += " AND args ->> 'type' = " + param(store.Encode(f.Type))
	}
	if !f.From.IsZero() {
		unindexed += " AND " + o.micros("created_at") + " >= " + param(f.From.UnixMicro())
	}
	if !f.To.IsZero() {
		unindexed += " AND " + o.micros("created_at") + " <= " + param(f.To.UnixMicro())
	}
	page := func(indexed, order string) string {
		return fmt.Sprintf("SELECT %s FROM %s WHERE %s AND %s > $1%s ORDER BY %[4]s LIMIT %[6]d", o.jobColumns(), o.jobs(), indexed, order, unindexed, pageSize)
	}
	switch {
	case f.EventID != "":
		id := store.Encode(f.EventID)
		query = page(store.IDPrefixSQL+" = "+param(id[:min(len(id), store.IDPrefixLength)]), store.ArrivalSQL)
	case f.EnvelopeID != "":
		// The first release stored no key for the envelope, so any of its events may be the one.
		keyed := page(store.EnvelopeSQL+" = "+param(store.Encode(store.EnvelopeKey(f.EnvelopeID))), store.ArrivalSQL)
		query = fmt.Sprintf("SELECT * FROM (%s) AS keyed UNION ALL SELECT * FROM (%s) AS unkeyed ORDER BY arrival LIMIT %d",
			keyed, page(store.EnvelopeSQL+" = ''", store.ArrivalSQL), pageSize)
	case f.State != "":
		query = page(store.StateSQL+" = '"+string(f.State)+"'", store.ArrivalSQL)
	default:
		query = page("true", "id")
	}
	return query, args
}

// allows checks the indexed fields. A discarded event, or another River's job, has no id or no state.
func (f Filter) allows(e Entry) bool {
	return e.EventID != "" && e.State != "" &&
		(f.EventID == "" || f.EventID == e.EventID) &&
		(f.EnvelopeID == "" || strings.EqualFold(f.EnvelopeID, e.EnvelopeID)) &&
		(f.State == "" || f.State == e.State)
}
