package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// TakeWholePlan has the state commit hold all the user's edits to the plan, for a command that is about its text.
func (tx *Transaction) TakeWholePlan() { tx.wholePlan = true }

// commitWithoutEdits returns a state commit of these paths that leaves out the user's uncommitted edits to the plan. It
// returns nil if there are no such edits, or if the state would be invalid without them.
func (tx *Transaction) commitWithoutEdits(ctx context.Context, paths []string) (*git.ContentCommit, error) {
	s := tx.Snapshot
	edited := slices.ContainsFunc(tx.uncommitted, func(file git.Uncommitted) bool { return file.Path == s.File })
	if tx.wholePlan || !edited {
		return nil, nil
	}
	was, err := tx.PlanVersions(ctx)
	if err != nil || was.Committed == nil || was.Staged == nil {
		return nil, err
	}
	committed, err := s.Dialect().Parse(was.Committed)
	if err == nil && bytes.Equal(committed.WithoutProgress(), s.Plan.WithoutProgress()) {
		return nil, nil
	}
	text := tx.withProgress(was.Committed, paths)
	files := map[string][]byte{}
	for _, name := range paths {
		data, err := s.Repo.Read(name)
		if err == nil {
			files[name] = withLF(data)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	files[s.File] = text
	if text == nil || tx.requireValidFiles(ctx, files) != nil {
		s.Note("The commit has your edits to %s, since what it records depends on them.", s.File)
		return nil, nil //nolint:nilerr // the whole plan is then committed, and judged
	}
	commit := &git.ContentCommit{
		Message: tx.message, Onto: tx.Head.Commit, Committed: map[string][]byte{}, Staged: map[string][]byte{},
	}
	for name, data := range files {
		if name != s.File || !bytes.Equal(data, was.Committed) {
			commit.Committed[name] = data
			commit.Staged[name] = data
		}
	}
	if _, changed := commit.Committed[s.File]; changed {
		commit.Staged[s.File] = tx.withProgress(was.Staged, paths)
		if commit.Staged[s.File] == nil {
			commit.Staged[s.File] = was.Staged
		}
	}
	return commit, nil
}

// withProgress applies the tasks' current marks and blocks to another version of the plan. It returns nil if that
// version lacks a task that has just moved, or whose journal is among the paths.
func (tx *Transaction) withProgress(version []byte, paths []string) []byte {
	s := tx.Snapshot
	other, err := s.Dialect().Parse(version)
	if err == nil && other.Positional {
		version = other.WriteIDs()
		other, err = s.Dialect().Parse(version)
	}
	if err != nil {
		return nil
	}
	recorded := slices.Clone(s.Recorded)
	for _, name := range paths {
		if id, isJournal := s.TaskOfJournal(name); isJournal {
			recorded = append(recorded, id)
		}
	}
	for _, id := range recorded {
		if s.Plan.Task(id) == nil || !isSameTask(other, s.Plan, id) {
			return nil
		}
	}
	marks, blocks := progressSince(other, s.Plan)
	other, err = s.Dialect().Parse(other.SetMarks(marks))
	if err != nil {
		return nil
	}
	version = other.SetBlocks(nil, blocks)
	for _, id := range recorded {
		// Copy the text too if the task has landed, since its proof is tied to it, or if a person's answer was written
		// into it.
		if s.Plan.Task(id).Mark != plan.Done && s.Replayed[id].Last.Kind != flow.Resolved {
			continue
		}
		other, err = s.Dialect().Parse(version)
		if err != nil || other.Task(id) == nil {
			return nil
		}
		version = withText(version, linesOf(other, id), linesOf(s.Plan, id))
	}
	return version
}

// progressSince returns the marks and blocks that have changed from old to now, for the tasks that both plans have.
func progressSince(old, now *plan.Plan) (marks map[plan.ID]plan.Mark, blocks map[plan.ID]string) {
	marks, blocks = map[plan.ID]plan.Mark{}, map[plan.ID]string{}
	for _, task := range now.Tasks {
		was := old.Task(task.ID)
		unmoved := was == nil ||
			was.Written() == task.Written() && was.Blocked == task.Blocked && was.BlockedReason == task.BlockedReason
		switch {
		case unmoved, !isSameTask(old, now, task.ID):
		case task.Blocked:
			blocks[task.ID] = task.BlockedReason
		default:
			marks[task.ID] = task.Written()
		}
	}
	return marks, blocks
}

func withLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
