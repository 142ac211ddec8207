package ecapi

import (
	"slices"
	"strings"
	"time"

	"github.com/regionwise/regionwise/validate"
)

const (
	day  = 24 * 60
	week = 7 * day
)

var weekdays = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// Window is a recurring span, in minutes from the start of its day or week.
type Window struct{ Start, Length int }

// ParseClock parses "hh:mm" into minutes.
func ParseClock(s string) (int, bool) {
	t, err := time.Parse("15:04", s)
	return t.Hour()*60 + t.Minute(), err == nil && len(s) == 5
}

func parseWeekClock(s string) (int, bool) {
	name, clock, _ := strings.Cut(s, ":")
	minutes, ok := ParseClock(clock)
	i := slices.Index(weekdays, name)
	return i*day + minutes, ok && i >= 0
}

// ParseWindow parses "hh:mm-hh:mm" or, if weekly, "ddd:hh:mm-ddd:hh:mm".
func ParseWindow(s string, weekly bool) (Window, bool) {
	parse, period := ParseClock, day
	if weekly {
		parse, period = parseWeekClock, week
	}
	from, to, _ := strings.Cut(strings.ToLower(s), "-")
	start, okFrom := parse(from)
	end, okTo := parse(to)
	if !okFrom || !okTo {
		return Window{}, false
	}
	return Window{start, (end - start + period) % period}, true
}

// CheckWindows checks the maintenance and snapshot windows that are set.
func CheckWindows(l *validate.List, maintenance, snapshot string) {
	check := func(at validate.Path, s, example string, weekly bool) (Window, bool) {
		w, ok := ParseWindow(s, weekly)
		switch {
		case s == "":
		case !ok:
			l.Add(at, validate.Invalid, "%q is not a window, which looks like %q (UTC)", s, example)
		case w.Length < 60 || w.Length > day:
			l.Add(at, validate.OutOfRange, "%q lasts %d minutes; a window lasts from 60 minutes to 24 hours", s, w.Length)
		default:
			return w, true
		}
		return w, false
	}
	m, okM := check("maintenanceWindow", maintenance, "sun:23:00-mon:01:30", true)
	s, okS := check("snapshotWindow", snapshot, "05:00-06:00", false)
	if gap := (s.Start - m.Start%day + day) % day; okM && okS && (gap < m.Length || day-gap < s.Length) {
		l.Add("snapshotWindow", validate.Conflict, "%q overlaps the maintenance window %q, which AWS refuses even with backups off; state both", snapshot, maintenance)
	}
}
