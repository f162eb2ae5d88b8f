package cronspec

import (
	"errors"
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC)

func TestParse(t *testing.T) {
	for _, tc := range []struct{ schedule, zone, next string }{
		{"0 2 * * *", "UTC", "2026-07-02T02:00:00Z"},
		{"0 2 * * *", "Europe/Lisbon", "2026-07-02T01:00:00Z"},
		{"CRON_TZ=Asia/Tokyo 0 2 * * *", "Europe/Lisbon", "2026-07-01T17:00:00Z"},
		{" TZ=Asia/Tokyo  @daily", "", "2026-07-01T15:00:00Z"},
		{"@every 10m", "Europe/Lisbon", "2026-07-01T12:10:00Z"},
		{"0 0 29 2 *", "UTC", "2028-02-29T00:00:00Z"},
	} {
		schedule, err := Parse(tc.schedule, tc.zone)
		if err != nil {
			t.Errorf("Parse(%q, %q): %v", tc.schedule, tc.zone, err)
			continue
		}
		if got := schedule.Next(noon).UTC().Format(time.RFC3339); got != tc.next {
			t.Errorf("Parse(%q, %q) next ticks at %s, want %s", tc.schedule, tc.zone, got, tc.next)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, schedule := range []string{
		"", "0 25 * * *", "0 0 2 * * *", "0 0 30 2 *", "@sometimes", "@every 0s", "@every -1m", "@every often",
		"TZ=UTC", "TZ=UTC TZ=UTC", "TZ=Mars/Olympus @daily", strings.Repeat("1,", maxLength) + "1 * * * *",
	} {
		if _, err := Parse(schedule, ""); err == nil || errors.Is(err, ErrZone) {
			t.Errorf("Parse(%q) = %v, want an error in the schedule", schedule, err)
		}
	}
	for _, zone := range []string{"Europe/Atlantis", "../../etc/passwd", "+02:00"} {
		if _, err := Parse("@daily", zone); !errors.Is(err, ErrZone) {
			t.Errorf("Parse in zone %q = %v, want ErrZone", zone, err)
		}
	}
}

func TestAnEmptyFieldIsRefusedWithNoSearchForATick(t *testing.T) {
	for _, schedule := range []string{", * * * *", "0 ,, * * *"} {
		if _, err := Parse(schedule, "Europe/Lisbon"); err == nil || !strings.Contains(err.Error(), "only commas") {
			t.Errorf("Parse(%q) = %v, want the empty field named", schedule, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("*/5 1-3 * JAN MON", "Europe/Lisbon")
	f.Add("CRON_TZ=UTC @every 1h30m", "")
	f.Add("TZ=", "UTC")
	f.Fuzz(func(t *testing.T, text, zone string) {
		schedule, err := Parse(text, zone)
		if err != nil {
			return
		}
		if next := schedule.Next(noon); !next.After(noon) {
			t.Errorf("Parse(%q, %q) next ticks at %v, which is not after %v", text, zone, next, noon)
		}
	})
}
