// Package cronspec reads the schedule of a ScheduledSparkApplication, for admission and the reconciler alike.
package cronspec

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"github.com/robfig/cron/v3"
)

// maxLength is far above a schedule that lists every minute, hour and day.
const maxLength = 1024

// ErrZone is wrapped by an error in Parse's zone argument, as opposed to its schedule.
var ErrZone = errors.New("unknown time zone: use an IANA name such as Europe/Lisbon or UTC")

// Schedule gives the times at which runs start.
type Schedule interface {
	// Next returns the first scheduled time after the given time, or the zero time if there is none within five years.
	Next(time.Time) time.Time
}

// Parse reads five cron fields or a descriptor such as @daily or @every 10m. The zone is that of a
// CRON_TZ= or TZ= prefix, else the given one, else the process's.
func Parse(schedule, zone string) (Schedule, error) {
	location, err := load(zone)
	if err != nil {
		return nil, err
	}
	if len(schedule) > maxLength {
		return nil, fmt.Errorf("must be at most %d characters", maxLength)
	}
	prefix, fields, prefixed := cutZone(schedule)
	if prefixed {
		if location, err = time.LoadLocation(prefix); err != nil {
			return nil, fmt.Errorf("starts with the unknown time zone %q: use an IANA name such as Europe/Lisbon", prefix)
		}
	}
	// The library panics on a zone with no fields after it, so we never give it a zone.
	if _, _, again := cutZone(fields); again {
		return nil, errors.New("names two time zones: keep one")
	}
	parsed, err := cron.ParseStandard(fields)
	if err != nil {
		return nil, fmt.Errorf(`%w; write minute, hour, day, month and weekday, as in "0 2 * * *", or "@daily" or "@every 10m"`, err)
	}
	if calendar, ok := parsed.(*cron.SpecSchedule); ok {
		calendar.Location = location
		// The library would look for such a time in every minute of five years.
		if calendar.Minute == 0 || calendar.Hour == 0 {
			return nil, errors.New("has a field with only commas: write a number or * there")
		}
		// Every day of the calendar occurs within five years of this date.
		if calendar.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
			return nil, errors.New("never runs: that month has no such day")
		}
		return calendar, nil
	}
	// The library would turn these into a run every second.
	if every, err := time.ParseDuration(strings.TrimPrefix(fields, "@every ")); err != nil || every <= 0 {
		return nil, errors.New(`must have a positive interval, as in "@every 10m"`)
	}
	return parsed, nil
}

// HasZone reports whether the schedule names its own zone.
func HasZone(schedule string) bool {
	_, _, prefixed := cutZone(schedule)
	return prefixed
}

func load(zone string) (*time.Location, error) {
	if zone == "" {
		return time.Local, nil
	}
	location, err := time.LoadLocation(zone)
	if err != nil {
		return nil, ErrZone
	}
	return location, nil
}

func cutZone(schedule string) (zone, fields string, found bool) {
	schedule = strings.TrimSpace(schedule)
	for _, prefix := range []string{"CRON_TZ=", "TZ="} {
		if rest, ok := strings.CutPrefix(schedule, prefix); ok {
			zone, fields, _ = strings.Cut(rest, " ")
			return zone, strings.TrimSpace(fields), true
		}
	}
	return "", schedule, false
}
