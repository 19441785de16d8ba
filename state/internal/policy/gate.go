package policy

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/revisions"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

func RequireAllTicked(s *store.Snapshot) error {
	if len(s.Plan.Tasks) == 0 {
		return fault.Refused(errcode.PlanOpen, "the final gate runs once every task is done, and %s has no tasks yet", s.Name).WithFix("notch next")
	}
	if s.WorkLeft() {
		return fault.Refused(errcode.PlanOpen, "the final gate runs once every task is done, and %s has work left", s.Name).WithFix("notch next")
	}
	if s.PlanState.Workflow == "" {
		return nil
	}
	// Or a task could be deleted from an approved plan instead of done.
	return RequireNewWork(s)
}

// RequireGated refuses a run of the gate, if there is one, that did not see home's code.
func RequireGated(ctx context.Context, s *store.Snapshot, run *flow.Event, head git.Head) error {
	if run == nil {
		return nil
	}
	moved, err := s.WorkBetween(ctx, run.Code.Head, flow.Hash(head.Commit))
	if err != nil || len(moved) == 0 {
		return err
	}
	return fault.Refused(errcode.StaleEvidence, "home's code has changed since the gate began its run, so that run does not count: %s", prose.SomeOf(git.Paths(moved))).
		WithFix("notch gate")
}

// GateRefusal says what follows from a last run that did not pass.
func GateRefusal(s *store.Snapshot) *fault.Error {
	var failed, owed []string
	for _, step := range s.PlanState.Gated.Final.Steps {
		if step.Mark == flow.Fail {
			failed = append(failed, string(step.Name))
		} else if step.Owed != "" {
			owed = append(owed, step.Owed)
		}
	}
	if len(failed) > 0 {
		advice := "Reopen the task at fault"
		if slices.ContainsFunc(s.Workflow.Tracks, flow.Track.ReviewsPhase) {
			advice += ", which also resets its phase's review"
		}
		return fault.Refused(errcode.GateFailed, "the final gate is FAIL, at: %s. %s", prose.SomeOf(failed), advice).
			WithFix("notch reopen TASK --reason REASON")
	}
	return fault.NeedsHuman(errcode.GatePartial, "the final gate is PARTIAL. Run `notch gate` where every step can run; or a person runs what is left, and vouches for it:\n%s",
		strings.Join(owed, "\n")).WithFix("notch gate --accept --reason REASON")
}

// ChangedSinceGate returns the code that has been committed since the final gate passed.
// The plan stays complete, or all later work in the repository would open it again.
func ChangedSinceGate(ctx context.Context, s *store.Snapshot) []string {
	if !s.PlanState.Passed() {
		return nil
	}
	head, err := s.Repo.Home.Head(ctx)
	if err != nil {
		return nil
	}
	work, err := s.WorkBetween(ctx, s.PlanState.Gated.Code.Head, flow.Hash(head.Commit))
	if err == nil {
		return git.Paths(work)
	}
	// A squash or a shallow clone has lost the gate's commit. The name of its code is still on record.
	if code, err := codeOf(ctx, s, head.Commit); err == nil && code == s.PlanState.Gated.Code.Tree {
		return nil
	}
	return []string{"files that git cannot name, since it no longer has the gate's commit"}
}

// codeOf returns the name of a commit's tree without the state files.
func codeOf(ctx context.Context, s *store.Snapshot, commit git.OID) (flow.Hash, error) {
	objects, err := revisions.Open(ctx, s.Repo.Home)
	if err != nil {
		return "", err
	}
	defer objects.Close()
	revision, err := objects.Commit(commit)
	if err != nil {
		return "", err
	}
	var state []string
	for _, location := range s.AllPlans() {
		state = append(state, repo.StateFiles(location)...)
	}
	name, err := revision.Files.NameWithout(state)
	return flow.Hash(name), err
}

// GateCommands are the next commands of a plan that has only its gate left.
func GateCommands(s *store.Snapshot) []string {
	switch {
	case s.PlanState.Stuck():
		refusal := FinalReviewStuck(s)
		s.Note("%s.", prose.Capitalize(refusal.Message))
		return []string{refusal.Fix}
	case s.PlanState.Checked():
		return []string{"notch brief --gate"}
	case s.PlanState.Gated != nil:
		refusal := GateRefusal(s)
		s.Note("Last time, %s. See %s. Unless the cause is gone: %s", refusal.Message, s.GatePath(), s.Runnable(refusal.Fix))
	}
	return []string{"notch gate"}
}

// FinalReviewStuck is the refusal of a plan whose final review waits for a person.
func FinalReviewStuck(s *store.Snapshot) *fault.Error {
	return fault.NeedsHuman(errcode.NeedsHuman, "the final review has failed as often as it may, and a person must decide. See %s. "+
		"Reopen the tasks at fault, or let the plan pass as it is: %s", path.Join(s.ReviewDir(), record.FinalRoundName(flow.Round{Number: len(s.PlanState.Reviews)})),
		s.Runnable("notch gate --accept --reason REASON")).WithFix("notch reopen TASK --reason REASON")
}

func FinalReviewCommand(authors []string) string {
	return shell.Join("notch", "gate", "--as", flow.Outsider(authors), "--from", "-")
}

// PlanChange returns the commit from which the plan's first task was started, and the files changed from there to the gate's run.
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

func LastFinalRound(s *store.Snapshot) flow.Round {
	return s.PlanState.FinalRound(s.Workflow.GateReview.Rubric, len(s.PlanState.Reviews))
}

func FinalRoundPath(s *store.Snapshot, round flow.Round) string {
	return path.Join(s.ReviewDir(), record.FinalRoundName(round))
}
