package inbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/queue"
	"github.com/binary-bridges-co/bb-sign-go/inbox/internal/store"
)

// The refusals of Retry, Replay and Discard. Test for them with errors.Is.
var (
	// ErrNotFailed is from Retry and Discard: the id is unknown, or its event is in a
	// state that they leave alone.
	ErrNotFailed = errors.New("no failed event has that id")
	// ErrNotFinished is the same from Replay.
	ErrNotFinished = errors.New("no finished event has that id")
)

// Retry has a failed or retrying event run now, and returns without waiting for that.
// An event that had no retries left gets one run, and is failed again if that fails.
//
// If ctx names a tenant, only that tenant's event is touched. That is needed only when
// several tenants have an event with the id; see [webhooks.ContextWithTenant].
func (o *operator) Retry(ctx context.Context, eventID string) error {
	// The limit on runs never falls, since an event that could not be read still has its retries.
	limit := fmt.Sprintf("max_attempts = CASE WHEN max_attempts > attempt + %[1]d THEN max_attempts ELSE attempt + %[1]d END", 1+queue.CrashAllowance)
	return o.change(ctx, eventID, change{"retrying", []State{Failed, Retrying}, ErrNotFailed, o.runNow() + ", " + limit})
}

// Replay has a finished event run again as if it were new, with all of its retries, and
// returns without waiting for that. It finds the event as Retry does.
func (o *operator) Replay(ctx context.Context, eventID string) error {
	return o.change(ctx, eventID, change{"replaying", []State{Finished}, ErrNotFinished, o.runNow() + ", attempt = 0, errors = NULL"})
}

// Discard erases a failed event for good. Only a hash of its id stays, until seven days
// after it failed, so that a repeat of it is still dropped. It finds the event as Retry does.
func (o *operator) Discard(ctx context.Context, eventID string) error {
	return o.change(ctx, eventID, change{"discarding", []State{Failed}, ErrNotFailed, "state = 'completed', args = '{}', errors = NULL"})
}

func (o *operator) runNow() string {
	return "state = 'available', finalized_at = NULL, scheduled_at = " + o.db.Dialect().Now
}

// A change is made to an event in one of some states, and is otherwise refused.
type change struct {
	doing   string
	from    []State
	refusal error
	set     string
}

func (o *operator) change(ctx context.Context, eventID string, c change) error {
	return o.use(fmt.Sprintf("%s %.100q", c.doing, eventID), func() error {
		j, err := o.find(ctx, eventID, c)
		if err != nil {
			return err
		}
		// The state is checked again, since a worker or an operator may have been quicker.
		// Appending nothing to it keeps a planner off its index, and on the primary key.
		var changed int64
		update := fmt.Sprintf("UPDATE %s SET %s WHERE id = $1 AND %s || '' = $2 RETURNING id", o.jobs(), c.set, store.StateSQL)
		if err := o.db.Query(ctx, store.Into(&changed), update, j.id, string(j.State)); err != nil {
			return err
		}
		if changed == 0 {
			return fmt.Errorf("%w: it is no longer %s", c.refusal, j.State)
		}
		o.wake(store.QueueOf(j.Tenant))
		return nil
	})
}

// find returns the one event with the id to which c applies.
func (o *operator) find(ctx context.Context, eventID string, c change) (job, error) {
	if eventID == "" { // which a Filter would take for any id
		return job{}, c.refusal
	}
	var found []job
	refusal := c.refusal
	err := o.each(ctx, Filter{EventID: eventID}, func(j job) bool {
		if slices.Contains(c.from, j.State) {
			found = append(found, j)
		} else {
			refusal = fmt.Errorf("%w: it is %s", c.refusal, j.State)
		}
		return true
	})
	plain := slices.IndexFunc(found, func(j job) bool { return j.Tenant == "" })
	switch {
	case err != nil:
		return job{}, err
	case len(found) == 0:
		return job{}, refusal
	case len(found) == 1:
		return found[0], nil
	case plain >= 0: // a context with no tenant names this one, and nothing else could
		return found[plain], nil
	}
	tenants := make([]string, len(found))
	for i, j := range found {
		tenants[i] = fmt.Sprintf("%.100q", j.Tenant)
	}
	return job{}, fmt.Errorf("tenants %s each have an event with that id: name one with webhooks.ContextWithTenant", strings.Join(tenants, ", "))
}
