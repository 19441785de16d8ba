package board

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// parseStamp reads ISO 8601 as shells and languages print it, or seconds or milliseconds since 1970.
// A time without a zone is local.
func parseStamp(text string) (time.Time, bool) {
	text = strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	for _, layout := range []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04",
		time.DateOnly,
	} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, true
		}
	}
	switch n, _ := strconv.ParseFloat(text, 64); {
	case 1e9 <= n && n < 1e10:
		return time.UnixMilli(int64(n * 1000)), true
	case 1e12 <= n && n < 1e13:
		return time.UnixMilli(int64(n)), true
	}
	return time.Time{}, false
}

// ParseMoment reads a time, a date, or an age such as 90m or 3d. It returns the first
// and the last instant that the text covers, which differ only for a date.
func ParseMoment(text string, now time.Time) (first, last time.Time, err error) {
	if day, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		return day, day.AddDate(0, 0, 1).Add(-1), nil
	}
	if t, ok := parseStamp(text); ok {
		return t, t, nil
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), now.Add(-age), nil
	}
	number, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(number, 10, 16); err == nil && inDays {
		t := now.AddDate(0, 0, -int(days))
		return t, t, nil
	}
	return first, last, fmt.Errorf("%.60q is not a time. Give a date (2026-03-08), "+
		"a time (2026-03-08T10:00:00Z) or an age (90m, 2h, 3d)", text)
}
