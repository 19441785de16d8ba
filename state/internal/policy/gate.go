package policy

import (
	"context"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/revisions"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// RequireAllTicked refuses the final gate of a plan that has work left, or is not as it was approved.
func RequireAllTicked(s *store.Snapshot) error {
	const early = "the final gate runs once every task is done, and %s has "
	if len(s.Plan.Tasks) == 0 {
		return fault.Refused(errcode.PlanOpen, early+"no tasks yet", s.Name).WithFix("notch next")
	}
	if s.WorkLeft() {
		return fault.Refused(errcode.PlanOpen, early+"work left", s.Name).WithFix("notch next")
	}
	if s.PlanState.Workflow == "" {
		return nil
	}
	// Check the approval, or a task could be deleted from an approved plan instead of being done.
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
	return fault.Refused(errcode.StaleEvidence,
		"home's code has changed since the gate began its run, so that run does not count: %s",
		prose.SomeOf(git.Paths(moved))).WithFix("notch gate")
}

// GateRefusal says what follows from a last run that did not pass.
func GateRefusal(s *store.Snapshot) *fault.Error {
	var failed, owed []string
	for _, step := range s.PlanState.Gated.Final.Steps {
		if step.Mark == evidence.Fail {
			failed = append(failed, string(step.Name))
		} else if step.Owed != "" {
			owed = append(owed, step.Owed)
		}
	}
	if len(failed) > 0 {
		advice := "Reopen the task at fault"
		if s.Workflow.OutdatedBy(workflow.Reopening) {
			advice += ", which also resets its phase's review"
		}
		return fault.Refused(errcode.GateFailed, "the final gate is FAIL, at: %s. %s", prose.SomeOf(failed), advice).
			WithFix("notch reopen TASK --reason REASON")
	}
	return fault.NeedsHuman(errcode.GatePartial,
		"the final gate is PARTIAL. Run `notch gate` where every step can run; "+
			"or a person runs what is left, and vouches for it:\n%s", strings.Join(owed, "\n")).
		WithFix("notch gate --accept --reason REASON")
}

// ChangedSinceGate returns the files committed since the final gate passed. They do not reopen the plan, or any later
// work in the repository would.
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
	// A squash or a shallow clone has lost the gate's commit, but the hash of its code is still recorded.
	if code, err := codeOf(ctx, s, head.Commit); err == nil && code == s.PlanState.Gated.Code.Tree {
		return nil
	}
	return []string{"files that git cannot name, since it no longer has the gate's commit"}
}

// codeOf returns the hash of a commit's tree without the state files.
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
		s.Note("Last time, %s. See %s. Unless the cause is gone: %s",
			refusal.Message, s.GatePath(), s.Runnable(refusal.Fix))
	}
	return []string{"notch gate"}
}
