package preset

import (
	"cmp"
	"net/http"
	"regexp"
	"time"
)

// Trouble says whose fault a failed call is.
type Trouble int

// The kinds of trouble.
const (
	NoTrouble Trouble = iota // nothing shows that it is the host's
	Passing                  // a rate limit, an overload, a usage limit, or a network that is down
	Lasting                  // a login, a model or a flag that is refused, which only a person can put right
)

// Words returns what the host said of its failure.
func (r Report) Words() string { return cmp.Or(r.Failure, r.Tail) }

// The patterns are compiled at each use: that is rare, and every other command would pay for it at its start.
const (
	tooLongWords = `(?i)context (window|length)|prompt is too long|request too large|input token count`
	lastingWords = `(?i)(invalid|incorrect|missing|no|expired) (x-)?api.?key|_API_KEY|` +
		`api.?key.{0,20}(not valid|invalid|missing|expired)|` +
		`missing environment variable|unauthori[sz]ed|authenticat|not (logged|signed) in|` +
		`(log|sign) ?in again|run /login|token.{0,20}(expired|revoked)|set an auth method|403 forbidden|` +
		`model.{0,80}(not found|not exist|not supported)|ModelNotFound`
	// tooOldWords is how the hosts' parsers refuse a flag, as a version from before that flag does.
	tooOldWords = `(?im)^(error: )?(unknown option '-|unexpected argument '-|unknown arguments?: )`
	limitWords  = `(?i)rate.?limit|usage.?limit|(hit|reached) your .{0,30}limit|limit (reached|exceeded)|quota|` +
		`too many requests|resource.exhausted|credit|out of extra usage`
	passingWords = `(?i)overloaded|capacity|high demand|unavailable|internal (server )?error|bad gateway|` +
		`(status|error|code):? \(?(408|429|5\d\d)\b|connection (error|refused|reset|failed)|unable to connect|` +
		`cannot connect|fetch failed|error sending request|stream disconnected|request timed out|` +
		`ECONN|ENOTFOUND|ETIMEDOUT|EAI_AGAIN|ENETUNREACH`
)

// Trouble judges a call of a known host that has failed.
func (r Report) Trouble() Trouble {
	says := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(r.Words()) }
	switch {
	case r.Status == http.StatusUnauthorized:
		return Lasting
	case r.Status == http.StatusTooManyRequests, r.Status == http.StatusRequestTimeout,
		r.Status >= http.StatusInternalServerError, !r.Reset.IsZero():
		return Passing
	case says(tooLongWords):
		return NoTrouble
	case says(limitWords):
		return Passing
	case r.Status == http.StatusForbidden, r.Status == http.StatusNotFound, says(lastingWords), says(tooOldWords):
		return Lasting
	case says(passingWords):
		return Passing
	}
	return NoTrouble
}

// ResetAfter returns when the host says that its limit ends, or the zero time. A time of day is in now's zone,
// unless it names its own.
func (r Report) ResetAfter(now time.Time) time.Time {
	if !r.Reset.IsZero() {
		return r.Reset
	}
	for _, read := range []func(string, time.Time) time.Time{statedInstant, statedDelay, statedClock} {
		if reset := read(r.Words(), now); !reset.IsZero() {
			return reset
		}
	}
	return time.Time{}
}
