package task

import (
	"context"
	"path"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// span is a change, as the commits or trees before and after it.
type span struct{ before, after git.OID }

// landed is one landing of a task: its event, and the change that it recorded.
type landed struct {
	event flow.Event
	span
	files int
}

// undoneCode returns the changes to home's commit that take out all that the task has landed since it last had none.
func (r *reversal) undoneCode(ctx context.Context, s *store.Snapshot, state flow.Task) ([]git.Change, error) {
	landings, err := landingsOf(s, state)
	if err != nil {
		return nil, err
	}
	tree := r.from
	for _, landing := range slices.Backward(landings) {
		tree, err = r.undo(ctx, s, landing, tree)
		if err != nil {
			return nil, err
		}
	}
	changes, err := s.Repo.Home.Trees().Diff(ctx, r.from, tree)
	return git.WithoutState(changes, repo.StateOf(s.AllPlans())), err
}

func landingsOf(s *store.Snapshot, state flow.Task) ([]landed, error) {
	events, err := s.Journals.Events(plan.ID(state.RecordedAs()))
	var landings []landed
	var checked flow.Code
	for _, e := range events {
		if e.Seq > state.Landed.Seq {
			break
		}
		if e.Code != nil && e.Code.Files > 0 {
			checked = *e.Code
		}
		switch {
		case e.Kind == flow.Reverted, e.Kind == flow.Renumbered:
			landings = nil
		case e.Kind != flow.Landed:
		case e.Landing.Commit != "" && e.Code.Files > 0:
			change := span{git.OID(e.Landing.Onto), git.OID(e.Landing.Commit)}
			landings = append(landings, landed{e, change, e.Code.Files})
		case e.Code.Files > 0, e.Landing.Onto != e.Code.Base && checked.Files > 0:
			// With no files of its own, the task found its checked work in home already.
			change := span{git.OID(checked.Base), git.OID(checked.Snapshot)}
			landings = append(landings, landed{e, change, checked.Files})
		}
	}
	return landings, err
}

// undo returns the tree with one landing's change reversed.
func (r *reversal) undo(ctx context.Context, s *store.Snapshot, landing landed, tree git.OID) (git.OID, error) {
	if others := tasksSharingChange(s, landing.event); len(others) > 0 {
		return "", r.refuseByHand("it landed as one change with task " + prose.SomeOf(others))
	}
	refusal := r.refuseByHand("its code is mixed with other work in a commit, as after a squash, " +
		"and this clone does not have the change by itself")
	for _, change := range ownSpans(ctx, s, landing) {
		result, conflicts, err := s.Repo.Home.Trees().Reverse(ctx, change.before, change.after, tree)
		conflicts = slices.DeleteFunc(conflicts, repo.StateOf(s.AllPlans()))
		if err != nil || len(conflicts) == 0 {
			return result, err
		}
		refusal = r.refuseByHand("later work conflicts with that in: " + prose.SomeOf(conflicts) +
			". If that work is another task's and should go too, revert that task first")
	}
	return "", refusal
}

func (r *reversal) refuseByHand(why string) error {
	return fault.Refused(errcode.Conflict, "the code of task %s cannot be taken out: %s. Nothing has changed. "+
		"Reopen it without --revert, and take the code out as its work", r.id, why).WithFix("%s", r.command())
}

// tasksSharingChange returns the other tasks that stand on the same change as the landing.
func tasksSharingChange(s *store.Snapshot, landing flow.Event) []string {
	var others []string
	for _, task := range s.Plan.Tasks {
		state, err := s.TaskState(task.ID)
		if err != nil || state.Status != flow.Done || state.Landed.Code == nil || state.RecordedAs() == landing.Task {
			continue
		}
		code := state.Landed.Code
		if code.Files > 0 && code.Tree == landing.Code.Tree && code.Base == landing.Code.Base {
			others = append(others, state.ID)
		}
	}
	return others
}

// ownSpans returns the ranges in this clone that contain exactly the landing's change. The range in the journal
// survives a squash, but only the clone that landed it has those objects. The commit that added the log is in every
// clone, but may contain other work.
func ownSpans(ctx context.Context, s *store.Snapshot, landing landed) []span {
	home := s.Repo.Home
	spans := []span{landing.span}
	log := path.Join(s.LogDir(), landing.event.Landing.Log)
	newest, _ := home.Commits().NewestAt(ctx, log)
	if commit := newest.Added[log]; commit != "" {
		spans = append(spans, span{commit + "^", commit})
	}
	return slices.DeleteFunc(spans, func(change span) bool {
		changes, err := home.Trees().Diff(ctx, change.before, change.after)
		if err != nil || landsOthers(ctx, s, change, changes, landing.event.Task) {
			return true
		}
		work := git.WithoutState(changes, repo.StateOf(s.AllPlans()))
		return change != landing.span && (len(work) != landing.files || !isOwnCommit(ctx, home, change.after, landing))
	})
}

// isOwnCommit reports whether a commit is the one that `done` made, or a rebase's copy of it. A squash is neither:
// its message does not end in the task's trailers, or has those of several commits.
func isOwnCommit(ctx context.Context, home git.Checkout, commit git.OID, landing landed) bool {
	messages, err := home.Commits().Messages(ctx, commit, commit+"^")
	return err == nil && len(messages) == 1 && message.IsOfTask(messages[0], plan.ID(landing.event.Task))
}

// landsOthers reports whether the change brings the code of any other task, of any plan.
func landsOthers(ctx context.Context, s *store.Snapshot, change span, changes []git.Change, own string) bool {
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	for _, location := range s.AllPlans() {
		for _, file := range git.Paths(changes) {
			id, isJournal := location.TaskOfJournal(file)
			if !isJournal || location == s.Location && string(id) == own {
				continue
			}
			was, _ := journal.NewReader(location, blobs.At(change.before)).Task(id)
			events, err := journal.NewReader(location, blobs.At(change.after)).Events(id)
			bringsCode := func(e flow.Event) bool {
				return e.Seq > was.Last.Seq && e.Kind == flow.Landed && e.Code.Files > 0
			}
			if err != nil || slices.ContainsFunc(events, bringsCode) {
				return true
			}
		}
	}
	return false
}
