package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// leaveOthersOut adds to the base of a --here task whatever notch has committed for other tasks since it started. Their
// code then does not count as this task's work, nor their tests as its witnesses.
func (w *Workspace) leaveOthersOut(ctx context.Context) error {
	w.landedWith = nil
	if !w.State.Claim.Here || w.Base == w.Head.Commit {
		return nil
	}
	s := w.Snapshot
	paths := s.InputFiles()
	for _, location := range s.AllPlans() {
		paths = append(paths, location.JournalDir())
	}
	commits, err := w.Tree.Commits().Changing(ctx, w.Base, w.Head.Commit, paths)
	if err != nil {
		return err
	}
	for _, commit := range commits {
		if err := w.leaveOut(ctx, commit); err != nil {
			return err
		}
	}
	return nil
}

// leaveOut adds to the base the parts of a commit that are not this task's work.
func (w *Workspace) leaveOut(ctx context.Context, commit git.OID) error {
	s := w.Snapshot
	isState := repo.StateOf(s.AllPlans())
	node, err := w.Tree.Commits().Node(ctx, commit)
	if err != nil || len(node.Parents) == 0 {
		return err
	}
	parent := node.Parents[0]
	changes, err := w.Tree.Trees().Diff(ctx, parent, commit)
	if err != nil {
		return err
	}
	landsAnother := slices.ContainsFunc(changes, w.isAnothersJournal)
	setsUp := strings.HasPrefix(node.Subject, message.OwnPrefix) && len(node.Parents) == 1
	code := git.WithoutState(slices.Clone(changes), isState)
	if !landsAnother && !setsUp {
		// In a user's commit, leave out only a new notch.toml or workflow file: adopting notch does not count as
		// changing the checks.
		code = slices.DeleteFunc(code, func(c git.Change) bool {
			return !c.Created || !slices.Contains(s.RuleFiles(), c.Path)
		})
	}
	earlier, err := w.Tree.Trees().Diff(ctx, w.Base, parent)
	if err != nil {
		return err
	}
	followsWork := git.HoldsCode(earlier, isState)
	if landsAnother && followsWork {
		w.findLandedWith(ctx, node, changes)
	}
	if len(code) == 0 {
		return nil
	}
	if landsAnother {
		s.Note("Commit %s is another task's, so it is left out of this one's work.", commit.Short())
	}
	if (landsAnother || setsUp) && !followsWork {
		w.Base = commit
		return nil
	}
	return w.addToBase(ctx, parent, commit, code)
}

// findLandedWith adds to landedWith each task of this landing whose work, like this task's, includes earlier commits of
// home.
func (w *Workspace) findLandedWith(ctx context.Context, landing git.Node, changes []git.Change) {
	s := w.Snapshot
	blobs := w.Tree.Blobs(ctx)
	defer blobs.Close()
	for _, change := range changes {
		location, id, found := w.journalAt(change.Path)
		if !found || !w.isAnothersJournal(change) {
			continue
		}
		other, err := journal.NewReader(location, blobs.At(landing.Commit)).Task(id)
		if err != nil || other.Status != flow.Done || other.Claim.Branch != "" || other.Track.ChangesNoCode() {
			continue
		}
		// If git cannot tell, assume that the work is shared, which gives the weaker label.
		commits, err := s.WorkBetween(ctx, other.Landed.Landing.Onto, flow.Hash(landing.Parents[0]))
		if err == nil && len(commits) == 0 {
			continue
		}
		name := string(id)
		if location != s.Location {
			name += " of " + location.Name
		}
		w.landedWith = append(w.landedWith, name)
	}
}

// SharedWith names the other tasks that have the task's change, or some of its commits: in flight, or landed.
func (w *Workspace) SharedWith() []string {
	names := slices.Clone(w.landedWith)
	for _, id := range w.Snapshot.Companions(w.Task.ID) {
		names = append(names, string(id))
	}
	return names
}

func (w *Workspace) isAnothersJournal(change git.Change) bool {
	_, _, found := w.journalAt(change.Path)
	return found && change.Path != w.Snapshot.Journal(w.Task.ID)
}

// journalAt returns the task whose journal the file is.
func (w *Workspace) journalAt(name string) (plan.Location, plan.ID, bool) {
	for _, location := range w.Snapshot.AllPlans() {
		if id, found := location.TaskOfJournal(name); found {
			return location, id, true
		}
	}
	return plan.Location{}, "", false
}

// addToBase applies some of a commit's changes to the base, in a new commit that is on no branch.
func (w *Workspace) addToBase(ctx context.Context, parent, commit git.OID, changes []git.Change) error {
	tree, clean, err := w.onBase(ctx, parent, changes)
	if err != nil {
		return err
	}
	if !clean {
		w.Snapshot.Note("Commit %s builds on the lines of earlier commits, so only what comes after it counts as "+
			"the work of task %s.", commit.Short(), w.Task.ID)
		w.Base = commit
		return nil
	}
	w.Base, err = w.Tree.Commits().Write(ctx, tree, message.Own("keep the base of task "+w.State.ID), w.Base)
	return err
}

// onBase returns the tree that results from applying the changes, which were made to commit of, to the base instead.
func (w *Workspace) onBase(ctx context.Context, of git.OID, changes []git.Change) (_ git.OID, clean bool, _ error) {
	draft, err := w.Tree.Trees().Draft(ctx, of)
	if err != nil {
		return "", false, err
	}
	defer draft.Close()
	if err := draft.Apply(ctx, changes); err != nil {
		return "", false, err
	}
	changed, err := draft.Tree(ctx)
	if err != nil {
		return "", false, err
	}
	return w.Tree.Trees().Transplant(ctx, of, changed, w.Base)
}

// onlyRebasedInHome is onlyRebased for a task in home, where the state files keep changing and must be ignored.
func (w *Workspace) onlyRebasedInHome(ctx context.Context, checked flow.Code) bool {
	work, err := w.Snapshot.WorkBetween(ctx, checked.Base, checked.Snapshot)
	if err != nil {
		return false
	}
	expected, clean, err := w.onBase(ctx, git.OID(checked.Base), work)
	if err != nil || !clean {
		return false
	}
	same, err := w.HoldsCheckedCode(ctx, expected)
	return err == nil && same
}
