package driver

import (
	"context"

	"github.com/notch/notch/state/pr"
)

// leaveBase prepares a run with --pr. A run that syncs as it goes moves to the pull request's branch, since the base
// would refuse its pushes. Any other run checks for a remote now, before an agent is paid.
func (d *driver) leaveBase(ctx context.Context) error {
	if !d.PR {
		return nil
	}
	if !d.session.Shared {
		return pr.RequireRemote(ctx, d.repo.Core)
	}
	begun, err := pr.Begin(ctx, d.repo.Core)
	if err != nil {
		return err
	}
	d.note(begun.Notes...)
	return nil
}

// propose ends the run with the pull request: a draft, if the run has stopped short of the plan's end.
func (d *driver) propose(ctx context.Context) {
	if !d.PR || ctx.Err() != nil {
		return
	}
	o := &d.outcome
	err := d.retryIfBusy(ctx, func() (err error) {
		o.PR, err = pr.Run(ctx, d.repo.Core, pr.Request{})
		return err
	})
	switch {
	case err == nil:
		d.note(o.PR.Notes...)
	case o.Failure == nil:
		o.Failure = refusalOf(err)
	default:
		d.note("`notch pr` failed too: " + refusalOf(err).Message)
	}
}
