package preset

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// resetLead matches the words that hosts put before the time at which a limit ends.
const resetLead = `(?i)(?:try again|retry|resets?|regain access)`

// statedInstant reads "limit reached|1798700000" and "regain access on 2027-01-01 at 00:00 UTC".
func statedInstant(words string, now time.Time) time.Time {
	if found := regexp.MustCompile(`reached\|(\d{10})\b`).FindStringSubmatch(words); found != nil {
		return time.Unix(int64(number(found[1])), 0)
	}
	const date = ` (?:on |at )?(\d{4}-\d\d-\d\d)(?:T| at | )(\d\d:\d\d)(:\d\d)?(?:\.\d+)?(Z| UTC|[+-]\d\d:\d\d)?`
	found := regexp.MustCompile(resetLead + date).FindStringSubmatch(words)
	if found == nil {
		return time.Time{}
	}
	zone := cmp.Or(strings.Replace(found[4], " UTC", "Z", 1), now.Format("Z07:00"))
	reset, _ := time.Parse(time.RFC3339, found[1]+"T"+found[2]+cmp.Or(found[3], ":00")+zone) // zero if it is no date
	return reset
}

// statedDelay reads "try again in 2 hours 5 minutes", "reset after 1h2m3s" and "Retry-After: 30".
func statedDelay(words string, now time.Time) time.Time {
	const amount = `(?i)(\d{1,6}(?:\.\d+)?) ?(ms|milliseconds?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|` +
		`s(?:ec(?:ond)?s?)?)?`
	found := regexp.MustCompile(resetLead + `[ -](?:in|after):? ((?:` + amount + `(?:,? (?:and )?)?)+)`).
		FindStringSubmatch(words)
	if found == nil {
		return time.Time{}
	}
	units := map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour, 'm': time.Minute, 's': time.Second}
	for _, part := range regexp.MustCompile(amount).FindAllStringSubmatch(found[1], -1) {
		name := cmp.Or(strings.ToLower(part[2]), "s")
		unit := units[name[0]]
		if name == "ms" || strings.HasPrefix(name, "milli") {
			unit = time.Millisecond
		}
		now = now.Add(time.Duration(number(part[1]) * float64(unit)))
	}
	return now
}

// statedClock reads "resets 3am (Europe/Paris)" and "try again at Jan 2nd, 2027 3:20 PM".
func statedClock(words string, now time.Time) time.Time {
	const date = `(?:([a-z]{3})[a-z]* (\d\d?)(?:st|nd|rd|th)?,? (?:\d{4},? )?(?:at )?)?`
	const clock = `(\d\d?)(?::(\d\d))? ?([ap]m)?(?: \(([\w/+-]+)\))?`
	found := regexp.MustCompile(resetLead + ` (?:at |on )?` + date + clock).FindStringSubmatch(words)
	if found == nil || found[4]+found[5] == "" {
		return time.Time{}
	}
	if found[6] != "" {
		zone, err := time.LoadLocation(found[6])
		if err != nil {
			return time.Time{}
		}
		now = now.In(zone)
	}
	hour := int(number(found[3]))
	if found[5] != "" {
		hour %= 12
	}
	if strings.EqualFold(found[5], "pm") {
		hour += 12
	}
	day, nextYear, nextDay := now, 0, 1
	if named, err := time.Parse("Jan 2", found[1]+" "+found[2]); err == nil {
		day, nextYear, nextDay = named, 1, 0
	}
	reset := time.Date(now.Year(), day.Month(), day.Day(), hour, int(number(found[4])), 0, 0, now.Location())
	// Hosts round down, so a time that has only just passed means any moment now, and not tomorrow.
	if now.Sub(reset) > time.Hour {
		reset = reset.AddDate(nextYear, 0, nextDay)
	}
	return reset
}

// number is 0 for an empty text.
func number(digits string) float64 {
	n, _ := strconv.ParseFloat(digits, 64)
	return n
}
