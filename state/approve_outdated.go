package state

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// requireVerdictsHold refuses an approval of documents other than those that their gatekeeper saw.
func (tx *transaction) requireVerdictsHold() error {
	for _, keeper := range tx.gatekeepers() {
		edited, err := tx.editedSinceVerdict(keeper)
		if err != nil {
			return err
		}
		if len(edited) > 0 {
			return fault.New(fault.Refused, "stale_evidence", "the verdict of task %s is stale, since these changed after it: %s. "+
				"Undo that change; or commit it, and have it judged", keeper.ID, someOf(edited)).WithFix("notch reopen %s --reason REASON", keeper.ID)
		}
	}
	return nil
}

// editedSinceVerdict returns the documents that the task judged and that have changed since, as far as git still knows.
func (tx *transaction) editedSinceVerdict(keeper *plan.Task) ([]string, error) {
	verdict, err := tx.state(keeper.ID)
	if err != nil || verdict.Status != flow.Done {
		return nil, err
	}
	// Another clone has the commit, but not the snapshot.
	seen := []git.OID{git.OID(verdict.Landed.Code.Snapshot), git.OID(verdict.Landed.Code.Head)}
	i := slices.IndexFunc(seen, tx.repo.home.Has)
	if i < 0 {
		return nil, nil
	}
	now, err := tx.homeCode(verdict)
	if err != nil {
		return nil, err
	}
	changes, err := tx.repo.home.Diff(seen[i], git.OID(now.Snapshot))
	var judged []string
	for _, task := range tx.context(keeper) {
		for _, name := range task.Produces() {
			judged = append(judged, tx.beside(name))
		}
	}
	return slices.DeleteFunc(paths(changes), func(file string) bool {
		return !slices.ContainsFunc(judged, func(name string) bool { return name == file || doublestar.MatchUnvalidated(name, file) })
	}), err
}

// changedSinceGate returns the code that has been committed since the final gate passed, as far as git still knows.
// The plan stays complete, or all later work in the repository would open it again.
func (l *ledger) changedSinceGate() []string {
	if !l.course.Passed() {
		return nil
	}
	head, err := l.repo.home.Head()
	if err != nil {
		return nil
	}
	work, _ := l.workBetween(l.course.Gated.Code.Head, flow.Hash(head.Commit))
	return paths(work)
}
