package land

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/internal/worktree"
)

// meant returns the task for a command that may come after the landing. If no task is named or in flight, that is the
// one whose landing is unfinished, or else the last to land, if a report or a review landed it.
func meant(s *store.Snapshot, typed reply.TaskID) reply.TaskID {
	switch {
	case typed != "" || s.Repo.Bound != nil || len(s.InProgress) > 0:
		return typed
	case len(s.Landing) == 1:
		return reply.TaskID(s.Landing[0])
	}
	var last flow.Task
	var id plan.ID
	for _, task := range s.Plan.Tasks {
		state, err := s.Peek(task.ID)
		if err == nil && state.Status == flow.Done && (id == "" || state.Landed.Time.After(last.Landed.Time)) {
			last, id = state, task.ID
		}
	}
	if last.HandedIn == nil {
		return ""
	}
	return reply.TaskID(id)
}

// logLate adds to the log of a task that has landed.
func logLate(
	ctx context.Context, s *store.Snapshot, task *plan.Task, request work.LogRequest,
) (*reply.Transition, error) {
	entry, err := work.ReadEntry(s, task, request.Summary, request.Input)
	if err != nil {
		again := shell.Join("notch", "log", string(task.ID), "--from", "-")
		return nil, submission.BadShape(err, request.Input, submission.LogShape, again)
	}
	if err := leaveInputOut(ctx, s, task.ID, request.Input); err != nil {
		return nil, err
	}
	result, err := Done(ctx, s, DoneRequest{Task: reply.TaskID(task.ID), unasked: true, entry: &entry})
	if err == nil {
		result.Record = result.Task.Log
	}
	return result, err
}

// leaveInputOut marks a new file that holds the command's input as scratch. It would otherwise count as work left in a
// lingering worktree or, in home, as the next task's work.
func leaveInputOut(ctx context.Context, s *store.Snapshot, id plan.ID, input submission.Input) error {
	tree, _ := worktree.Of(s, id)
	switch {
	case input.File == "":
		return nil
	case s.Replayed[id].Claim.Branch == "":
		tree, id = s.Repo.Home, local.HomeID
	case !s.Local.Tasks[id].Lingers:
		return nil
	}
	file, _ := filepath.EvalSymlinks(input.File) // a pipe is no file of the tree
	name, inside := disk.Within(tree.Root, file)
	if !inside {
		return nil
	}
	_, tracked, err := tree.Refs().Resolve(ctx, "HEAD:"+name)
	if tracked || err != nil {
		return err
	}
	return s.Local.MarkScratch(tree, id, []string{name}, local.CopiedIn)
}

// additionOf returns what the request has to add to the log of a task that has landed in that commit.
// `done` adds only where the task has landed by itself, before the caller could say anything.
func additionOf(
	ctx context.Context, s *store.Snapshot, state flow.Task, commit git.OID, request DoneRequest,
) record.Addition {
	unsaid := func(summary string) string {
		if strings.Contains(state.Summary, summary) {
			return ""
		}
		return summary
	}
	if request.entry != nil {
		return record.Addition{Summary: unsaid(request.entry.Summary), Artifacts: request.entry.Artifacts}
	}
	if state.HandedIn == nil {
		return record.Addition{}
	}
	addition := record.Addition{Summary: unsaid(strings.TrimSpace(request.Summary))}
	if message := strings.TrimSpace(request.Message); message != "" && !says(ctx, s, commit, message) {
		addition.Message = message
		s.Note("Its commit keeps the message that it has, and yours is in its log. " +
			"To word the commit, give --message to the review or report that ends a task.")
	}
	return addition
}

// says reports whether the commit's message contains the text. It is false if git cannot read the commit.
func says(ctx context.Context, s *store.Snapshot, commit git.OID, text string) bool {
	messages, _ := s.Repo.Home.Commits().Messages(ctx, commit, commit+"^")
	return slices.ContainsFunc(messages, func(message string) bool {
		return strings.Contains(typeset.Wording(message), typeset.Wording(text))
	})
}

// addToLog returns the plan with the addition committed.
func addToLog(ctx context.Context, s *store.Snapshot, id plan.ID, addition record.Addition) (*store.Snapshot, error) {
	if addition.Summary == "" && addition.Message == "" && addition.Artifacts.Empty() {
		return s, nil
	}
	added := false
	s, err := transition.Run(ctx, s, func(tx *store.Transaction) error {
		state, err := tx.Snapshot.TaskState(id)
		if err != nil {
			return err
		}
		if state.Status != flow.Done {
			return errHomeMoved
		}
		added, err = tx.AddToLog(ctx, id, addition)
		return err
	})
	if err == nil && added {
		s.Note("A commit of its own adds this to the log.")
	}
	return s, err
}
