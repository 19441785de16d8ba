package driver

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/drive"
)

// notify sends a notice in the background, after all earlier ones. It is sent even if the run is interrupted.
func (d *driver) notify(notice drive.Notice) {
	notice.Plan = d.session.Plan
	sent := make(chan struct{})
	d.mutex.Lock()
	previous := d.notified
	d.notified = sent
	d.mutex.Unlock()
	go func() {
		defer close(sent)
		if previous != nil {
			<-previous
		}
		if err := d.session.Notifier.Send(context.Background(), notice); err != nil {
			d.note("The notify command failed: " + err.Error() + ".")
		}
	}()
}

// notifyQuestions tells of each task that has come to need a person.
func (d *driver) notifyQuestions() {
	// A plan that cannot be read ends the run, and the last notice says so.
	if unsent, err := d.session.UnsentNotices(); err == nil {
		for _, notice := range unsent.Notices {
			d.notify(notice)
		}
	}
}

// notifyIfBlocked tells of a task that its agent has blocked, which no run takes up until a person has seen to it.
func (r *taskRun) notifyIfBlocked() {
	if a, err := r.session.Assign(r.id); err == nil && a.Task.Status == state.StatusBlocked {
		r.notify(drive.Question(r.session.Plan, r.id, cmp.Or(a.Task.Reason, "it is blocked"), a.Next[0]))
	}
}

func (d *driver) notifyPaused(words string, until time.Time) {
	d.notify(drive.Notice{
		Event: drive.Paused, Reason: words, Until: until.UTC().Truncate(time.Second),
		Message: fmt.Sprintf("The run of %s waits for its host: %s", d.session.Plan, words),
	})
}

// notifyFinished sends the last notice, and waits for all.
func (d *driver) notifyFinished() {
	o := &d.outcome
	message := fmt.Sprintf("The run of %s has finished, with %d landed", d.session.Plan, len(o.Landed))
	if o.Failure != nil {
		message += ": " + o.Failure.Message
	} else if o.Complete {
		message += ": the plan is complete"
	}
	if o.PR != nil && o.PR.URL != "" {
		message += ". Its pull request: " + o.PR.URL
	}
	d.notify(drive.Notice{
		Event: drive.Finished, Message: message, Complete: new(o.Complete), Landed: o.Landed, Usage: o.Usage,
		Error: o.Failure,
	})
	<-d.notified
}
