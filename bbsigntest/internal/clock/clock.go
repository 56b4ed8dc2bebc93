// Package clock is the emulator's time. It runs with the wall clock and can also
// jump ahead; either way, what is scheduled happens in order.
package clock

import (
	"container/heap"
	"sync"
	"time"
)

// A Clock is safe for concurrent use.
type Clock struct {
	running sync.Mutex // held while tasks run, so that they run one at a time

	mu        sync.Mutex
	offset    time.Duration // from the wall clock
	agenda    agenda
	scheduled int
	alarm     *time.Timer
	stopped   bool
}

// New returns a clock that is offset from the wall clock.
func New(offset time.Duration) *Clock {
	return &Clock{offset: offset}
}

// Now returns the time in UTC, to the microsecond.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now()
}

func (c *Clock) now() time.Time {
	return time.Now().Add(c.offset).UTC().Truncate(time.Microsecond)
}

// At schedules run, which may use the clock but not advance it.
func (c *Clock) At(due time.Time, run func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scheduled++
	heap.Push(&c.agenda, task{due, c.scheduled, run})
	if c.agenda[0].order == c.scheduled {
		c.setAlarm()
	}
}

// Advance moves the clock ahead by d, stopping at each task on the way. It calls
// settle before each move, so that what a task set off can schedule more.
func (c *Clock) Advance(d time.Duration, settle func()) {
	c.running.Lock()
	defer c.running.Unlock()
	for {
		settle()
		run := c.moveToNext(&d)
		if run == nil {
			return
		}
		run()
	}
}

// moveToNext spends as much of the budget as it takes to reach the next task, and
// returns that task. If the budget does not reach, it spends all of it.
func (c *Clock) moveToNext(budget *time.Duration) (run func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	step := *budget
	if len(c.agenda) > 0 && !c.stopped {
		if wait := c.agenda[0].due.Sub(c.now()); wait <= step {
			step = max(wait, 0)
			run = heap.Pop(&c.agenda).(task).run
		}
	}
	c.offset += step
	*budget -= step
	if run == nil {
		c.setAlarm()
	}
	return run
}

// setAlarm arranges for the first task to run when real time reaches it.
func (c *Clock) setAlarm() {
	if c.alarm != nil {
		c.alarm.Stop()
	}
	if len(c.agenda) > 0 && !c.stopped {
		c.alarm = time.AfterFunc(c.agenda[0].due.Sub(c.now()), func() { c.Advance(0, func() {}) })
	}
}

// Stop keeps further tasks from starting.
func (c *Clock) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = true
	c.setAlarm()
}
