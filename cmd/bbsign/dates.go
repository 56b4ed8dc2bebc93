package main

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"time"
)

// A dayEdge is the moment that a date with no time stands for.
type dayEdge bool

const (
	startOfDay dayEdge = false
	endOfDay   dayEdge = true
)

var (
	dateLayouts = []string{"2006-1-2", "2006/1/2", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"}
	timeLayouts = []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04"}
	// yearLast is a date such as 03/04/2027, which is in March or in April by country.
	yearLast = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d\d`)
)

// parseTime is [parseMoment] for a flag.
func parseTime(flag, typed string, edge dayEdge) (*time.Time, error) {
	t, err := parseMoment(typed, edge)
	if err != nil {
		return nil, fmt.Errorf("%s %w", flag, err)
	}
	return t, nil
}

// parseMoment reads a date or a time, which is local unless it has a zone. It returns nil
// for no text.
func parseMoment(typed string, edge dayEdge) (*time.Time, error) {
	text := strings.ToUpper(strings.TrimSpace(typed))
	if text == "" {
		return nil, nil
	}
	if t, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1)); err == nil {
		return &t, nil
	}
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			if wall, _ := time.Parse(layout, text); wall.Format(time.DateTime) != t.Format(time.DateTime) {
				return nil, fmt.Errorf("%q is skipped here, when the clocks go forward", typed)
			}
			return &t, nil
		}
	}
	for _, layout := range dateLayouts {
		if day, err := time.Parse(layout, text); err == nil && edge == endOfDay {
			return new(firstMoment(day.AddDate(0, 0, 1)).Add(-time.Microsecond)), nil
		} else if err == nil {
			return new(firstMoment(day)), nil
		}
	}
	if yearLast.MatchString(text) {
		return nil, fmt.Errorf("%q has its year last, a form that countries read differently: write it as 2027-03-31", typed)
	}
	return nil, fmt.Errorf("%q is not a date: write it as 2027-03-31 or 2027-03-31T17:00:00-05:00", typed)
}

// firstMoment returns when the local calendar turns to a day, given as its midnight in UTC.
// It searches, because a change of the clocks leaves some days with no midnight, and some with two.
func firstMoment(day time.Time) time.Time {
	const window = 2 * 24 * 60 * 60
	at := func(second int) time.Time { return time.Unix(day.Unix()-window/2+int64(second), 0) }
	return at(sort.Search(window, func(second int) bool {
		year, month, date := at(second).Date()
		return !time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Before(day)
	}))
}

var hoursOrDays = regexp.MustCompile(`^([1-9]\d{0,4}) ?(?:(h|hours?)|d|days?)$`)

// parseLifetime returns 0 for no text.
func parseLifetime(flag, typed string) (time.Duration, error) {
	if typed == "" {
		return 0, nil
	}
	m := hoursOrDays.FindStringSubmatch(strings.ToLower(strings.TrimSpace(typed)))
	if m == nil {
		return 0, fmt.Errorf("%s %q is not a number of hours or days: write it as 48h or 14d", flag, typed)
	}
	hours, _ := strconv.Atoi(m[1]) // it is five digits at most
	if m[2] == "" {
		hours *= 24
	}
	return time.Duration(hours) * time.Hour, nil
}
