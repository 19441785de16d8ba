package cli

import (
	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
)

// replyAssessed prints a report that is whole also when it finds a fault. Its text then goes to stderr, as every failure's does.
func replyAssessed[R state.Result](a *app, report R, assessment *state.Assessment, text func(*view.Text, R)) {
	a.failWith(assessment.Failure)
	if a.json {
		view.AssessedJSON(a.stdout, report, assessment)
		return
	}
	var t view.Text
	if text(&t, report); assessment.Failure != nil {
		t.PrintAssessed(a.stderr, assessment)
	} else {
		t.PrintAssessed(a.stdout, assessment)
	}
}

// failWith sets the exit status of a failure that has been printed, if there is one.
func (a *app) failWith(failure *state.Error) {
	if failure != nil {
		a.exit = failure.Exit
	}
}
