package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
)

// planToCommit returns the plan's text for the landing's commit: normally the committed plan plus this transaction's
// changes to its tasks, without the user's other edits.
func (tx *Transaction) planToCommit(ctx context.Context) ([]byte, error) {
	s := tx.Snapshot
	files, err := tx.ListUncommitted(ctx)
	if err != nil || !slices.ContainsFunc(files, func(file git.Uncommitted) bool { return file.Path == s.File }) {
		return s.text, err
	}
	tx.wholePlan, err = tx.takesWholePlan(ctx)
	if err != nil || tx.wholePlan {
		return s.text, err
	}
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	committed, err := blobs.At(tx.Head.Commit)(s.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if text := tx.withLandedTasks(committed); text != nil {
		return text, nil
	}
	s.Note("The commit has your edits to %s, since the task cannot be ticked without them.", s.File)
	return s.text, nil
}

// restage returns what to leave staged for a state file after the landing, or nil for the committed version. Only the
// plan needs this: the other files only grow, so the commit includes whatever was staged of them.
func (tx *Transaction) restage(name string, staged []byte) []byte {
	if name != tx.Snapshot.File || tx.wholePlan {
		return nil
	}
	return tx.withLandedTasks(staged)
}

// withLandedTasks applies the transaction's changes to another version of the plan: the marks of the tasks that moved,
// and the text of those that landed, since a proof is tied to its text. It returns nil if they do not fit that version.
func (tx *Transaction) withLandedTasks(version []byte) []byte {
	s := tx.Snapshot
	before, err := s.Dialect().Parse(version)
	if err != nil {
		return nil
	}
	// The IDs that `lint --fix` wrote go in together: one alone would leave the other boxes loose.
	if before.Positional {
		version = before.WriteIDs()
		before, err = s.Dialect().Parse(version)
		if err != nil {
			return nil
		}
	}
	other := before
	for _, id := range s.Recorded {
		task := s.Plan.Task(id)
		if !isSameTask(other, s.Plan, id) {
			return nil
		}
		version = other.SetMark(id, task.Written())
		other, err = s.Dialect().Parse(version)
		if err != nil {
			return nil
		}
		if task.Mark != plan.Done {
			continue
		}
		version = withText(version, linesOf(other, id), linesOf(s.Plan, id))
		other, err = s.Dialect().Parse(version)
		if err != nil || other.Task(id) == nil || linesOf(other, id) != linesOf(s.Plan, id) {
			return nil
		}
	}
	if len(other.Errors()) > len(before.Errors()) {
		return nil
	}
	return version
}

// isSameTask reports whether an ID names the same task in both plans, even if it has been reworded.
func isSameTask(old, now *plan.Plan, id plan.ID) bool {
	was := old.Task(id)
	if was == nil || was.Title == now.Task(id).Title {
		return was != nil
	}
	titled := func(p *plan.Plan, title string) bool {
		return slices.ContainsFunc(p.Tasks, func(task *plan.Task) bool { return task.Title == title })
	}
	return !titled(now, was.Title) && !titled(old, now.Task(id).Title)
}

// linesOf returns a task's lines as they are written, with LF for their ends.
func linesOf(p *plan.Plan, id plan.ID) string {
	task := p.Task(id)
	return p.Document().Join(task.Line-1, p.LastLine(task)+1, 0)
}

// withText replaces a task's lines, in the line ends that the file has.
func withText(file []byte, old, text string) []byte {
	old = strings.TrimSuffix(old, "\n")
	text = strings.TrimSuffix(text, "\n")
	if bytes.Contains(file, []byte("\r\n")) {
		old = strings.ReplaceAll(old, "\n", "\r\n")
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return bytes.Replace(file, []byte(old), []byte(text), 1)
}
