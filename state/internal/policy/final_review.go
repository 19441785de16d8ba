package policy

import (
	"context"
	"path"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
	"github.com/notch/notch/state/internal/store"
)

// FinalReviewCommand returns the command that hands in the final review, under a name that is no author's.
func FinalReviewCommand(authors []string) string {
	return shell.Join("notch", "gate", "--as", flow.Outsider(authors), "--from", "-")
}

// FinalReviewStuck is the refusal of a plan whose final review waits for a person.
func FinalReviewStuck(s *store.Snapshot) *fault.Error {
	page := FinalRoundPath(s, flow.Round{Number: len(s.PlanState.Reviews)})
	return fault.NeedsHuman(errcode.NeedsHuman,
		"the final review has failed as often as it may, and a person must decide. See %s. "+
			"Reopen the tasks at fault, or let the plan pass as it is: %s",
		page, s.Runnable("notch gate --accept --reason REASON")).WithFix("notch reopen TASK --reason REASON")
}

// LastFinalRound returns the newest final review of a plan that has had one.
func LastFinalRound(s *store.Snapshot) flow.Round {
	return s.PlanState.FinalRound(s.Workflow.GateReview.Rubric, len(s.PlanState.Reviews))
}

// FinalRoundPath returns the page of a final review.
func FinalRoundPath(s *store.Snapshot, round flow.Round) string {
	return path.Join(s.ReviewDir(), record.FinalRoundName(round))
}

// PlanChange returns the commit from which the plan's first task was started,
// and the files changed from there to the gate's run.
func PlanChange(ctx context.Context, s *store.Snapshot) (flow.Hash, []string, error) {
	base, err := FirstBase(s, func(*plan.Task) bool { return true })
	if err != nil || base == "" {
		return "", []string{}, err
	}
	// A clone may lack the commit, after a squash.
	work, lost := s.WorkBetween(ctx, base, s.PlanState.Gated.Code.Head)
	if lost != nil {
		s.Note("The plan's change cannot be listed, since git no longer has its first commit.")
		base = ""
	}
	return base, git.Paths(work), nil
}
