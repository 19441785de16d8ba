package driver

import (
	"context"
	"sync"
	"time"
)

// The pause after a host has turned an agent away begins short, and doubles.
const (
	firstBackOff = 2 * time.Second
	lastBackOff  = 5 * time.Minute
)

// outage has every agent wait while a host turns agents away. Its times are those of the wall clock, which also
// runs while the machine sleeps.
type outage struct {
	// limit is how long one outage is waited out.
	limit time.Duration

	mutex sync.Mutex
	// since is when the outage began, or zero between two. No agent starts before until.
	since, until time.Time
	backOff      time.Duration
	// toldUntil is the end of the last pause that the user was notified of.
	toldUntil time.Time
	total     time.Duration
}

// pause is what follows from one call that was turned away.
type pause struct {
	// until is zero if the run was waiting that long already.
	until time.Time
	// isNews is true if the user should be notified: at the start of an outage, and when its end moves much later.
	isNews  bool
	tooLong bool
}

// noteRefusal records that the host refused a call that started at began, and extends the pause. reset is when the host
// says that its limit ends, or zero.
func (o *outage) noteRefusal(began, reset, now time.Time) pause {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	now = now.Round(0)
	isNews := o.since.IsZero()
	if isNews {
		o.since, o.backOff = now, firstBackOff
	}
	deadline := o.since.Add(o.limit)
	until := now
	// A call from before the last pause says nothing of whether that was long enough.
	if isNews || !began.Before(o.until) {
		if !now.Before(deadline) {
			return pause{tooLong: true}
		}
		until = now.Add(o.backOff)
		o.backOff = min(2*o.backOff, lastBackOff)
	}
	until = earlier(later(until, reset), deadline)
	if !until.After(later(now, o.until)) {
		return pause{}
	}
	o.total += until.Sub(later(now, o.until))
	o.until = until
	isLaterReset := until.Sub(now) > lastBackOff && until.Sub(o.toldUntil) > lastBackOff
	isNews = isNews || isLaterReset
	if isNews {
		o.toldUntil = until
	}
	return pause{until: until, isNews: isNews}
}

// noteSuccess ends the outage, if the call that the host has served began during it.
func (o *outage) noteSuccess(began time.Time) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if began.After(o.since) {
		o.since = time.Time{}
	}
}

// await returns when the pause is over, or the run is.
func (o *outage) await(ctx context.Context, stopped <-chan struct{}) {
	for left := o.left(); left > 0; left = o.left() {
		select {
		case <-time.After(min(left, time.Minute)):
		case <-ctx.Done():
			return
		case <-stopped:
			return
		}
	}
}

func (o *outage) left() time.Duration {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return max(time.Until(o.until), 0)
}

// waited returns how long the run has been paused.
func (o *outage) waited() time.Duration {
	left := o.left()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.total - left
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
