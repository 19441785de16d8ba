package work

import (
	"context"
	"errors"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/workspace"
)

// gateRefusal returns the refusal of a gate that was recorded as failed, or nil.
func gateRefusal(w *workspace.Workspace, before flow.Task, e flow.Event, ran checkResults) *reply.Error {
	stage, checks := before.At(), ran.checks
	if stage.Expect != workflow.ExpectFailure {
		refusal := ran.refusal(w, before)
		if refusal == nil {
			return nil
		}
		opensPhaseReview := w.State.Track.Covers(workflow.ItsPhase) && stage.Name == w.State.Track.First
		if opensPhaseReview && refusal.Code == errcode.CheckFailed && !checks[len(checks)-1].Missing {
			refusal.Message += " If the cause lies in a task, reopen it; this review then starts over. " +
				"If not, remove the cause and verify again."
			refusal.Fix = "notch reopen TASK --reason REASON"
		}
		return refusal
	}
	if red := w.State.Red; red != nil && red.Seq == w.State.Last.Seq {
		for i := range checks {
			checks[i].Expected = checks[i].Outcome != reply.OutcomePassed
		}
		return nil
	}
	waive := w.Snapshot.Runnable(w.State.WaiveCommand(workflow.Gate(stage.Name)))
	refusal := fault.Refused(errcode.NotRed,
		"stage %s needs a changed test file and tests that fail, and %s. Only a person may excuse it: %s.",
		stage.Name, flow.NotRed(e), waive)
	if len(e.TestFiles) == 0 && len(w.Files.Changes) > 0 {
		w.Snapshot.Note("None of these is a test file, by test_files in notch.toml: %s.",
			prose.SomeOf(w.Files.Paths()))
	}
	return describe.AttemptFailed(w.Snapshot, w.State, refusal, checks)
}

// withStrayEdits adds notes on the usual cause of an empty diff: the work was done in the wrong checkout.
func withStrayEdits(ctx context.Context, w *workspace.Workspace, refusal error) error {
	if w.State.Claim.Here {
		w.Snapshot.Note("Work that is committed already counts with --here --since REV, where REV is the commit " +
			"before it, such as HEAD~1.")
	}
	if !w.InWorktree() {
		return refusal
	}
	files, err := w.Snapshot.Repo.Home.Status(ctx)
	var stray []string
	for _, file := range files {
		if !w.IsState(file.Path) {
			stray = append(stray, file.Path)
		}
	}
	w.Snapshot.Note("The task's files are those in %s.", w.Tree.Root)
	if len(stray) > 0 {
		w.Snapshot.Note("These are changed in %s, and are not the task's: %s.",
			w.Snapshot.Repo.Home.Root, prose.SomeOf(stray))
		w.Snapshot.Note("If they are its work, run this there: %s",
			w.Snapshot.Runnable("notch start "+w.State.ID+" --here"))
	}
	return errors.Join(refusal, err)
}

// noteLeftOut warns of edited files that the landing will not commit.
func noteLeftOut(w *workspace.Workspace) {
	if edited := local.WrittenSince(w.Tree.Root, w.Local().Kept); len(edited) > 0 {
		w.Snapshot.Note("These were kept out of the task at its start, and have changed since; "+
			"they will not be committed: %s.", prose.SomeOf(edited))
	}
	if edited := local.WrittenSince(w.Tree.Root, w.Local().Copied()); len(edited) > 0 {
		w.Snapshot.Note("These were copied in, and have changed since; "+
			"they will not be committed: %s.", prose.SomeOf(edited))
	}
}
