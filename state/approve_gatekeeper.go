package state

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
)

// gatekeepers returns the judges after whose verdict a person approves.
func (l *ledger) gatekeepers() []*plan.Task {
	if !slices.ContainsFunc(l.workflow.Tracks, func(t flow.Track) bool { return t.ApprovalAfter }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.plan.Tasks), func(task *plan.Task) bool { return !l.track(task).ApprovalAfter })
}

// judgedDocuments returns the files, from the plan's folder, that such an approval covers.
func (l *ledger) judgedDocuments() []string {
	var names []string
	for _, keeper := range l.gatekeepers() {
		for _, task := range l.context(keeper) {
			if keeper.Mark == plan.Done {
				names = append(names, slices.DeleteFunc(task.Produces(), func(name string) bool { return !fs.ValidPath(name) || l.lacks(name) })...)
			}
		}
	}
	return names
}

// requireApprovalFor refuses a task that comes after a gatekeeper, until a person has approved what that judged.
func (l *ledger) requireApprovalFor(task *plan.Task) error {
	if !l.behindGatekeeper(task) {
		return nil
	}
	return l.requireApproved()
}

func (l *ledger) behindGatekeeper(task *plan.Task) bool {
	keepers := l.gatekeepers()
	return len(keepers) > 0 && slices.ContainsFunc(l.upstream(task), func(before *plan.Task) bool {
		return slices.ContainsFunc(keepers, func(keeper *plan.Task) bool { return keeper.ID == before.ID })
	})
}

// requireJudged refuses an approval that would come before the verdict that it is to follow.
func (l *ledger) requireJudged() error {
	keepers := l.gatekeepers()
	if len(keepers) == 0 || l.workflow.Approval || slices.ContainsFunc(keepers, func(task *plan.Task) bool { return task.Mark == plan.Done }) {
		return nil
	}
	return fault.New(fault.Refused, "too_early", "a person approves once task %s is done, and it is not", keepers[0].ID).WithFix("notch next")
}

// withdrawApprovalOver ends the approval when work begins again on a gatekeeper, or on what it judged.
func (tx *transaction) withdrawApprovalOver(task *plan.Task) error {
	covers := func(keeper *plan.Task) bool {
		return slices.Contains(ids(append(tx.upstream(keeper), keeper)), TaskID(task.ID))
	}
	if tx.course.Approval == nil || tx.workflow.Approval || tx.behindGatekeeper(task) || !slices.ContainsFunc(tx.gatekeepers(), covers) {
		return nil
	}
	tx.note("The approval is withdrawn, since what it covers may change.")
	return tx.recordPlan(flow.Event{Kind: flow.Withdrawn, Task: string(task.ID), Reason: "work on the task began again"})
}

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

// editedSinceVerdict returns the documents that the task judged and that have changed since.
// Where git cannot say which, because it ignores them or has lost the commit, it returns them all.
func (tx *transaction) editedSinceVerdict(keeper *plan.Task) ([]string, error) {
	verdict, err := tx.state(keeper.ID)
	if err != nil || verdict.Status != flow.Done {
		return nil, err
	}
	edited, err := tx.editedInGit(keeper, verdict)
	if err != nil || len(edited) > 0 {
		return edited, err
	}
	recorded, err := tx.digestAtVerdict(keeper)
	if err != nil || recorded == "" || recorded == tx.judgedDigest(keeper) {
		return nil, err
	}
	return []string{"one or more of " + someOf(tx.judgedPatterns(keeper))}, nil
}

// digestAtVerdict returns the judgedDigest of the task's last review. It is "" where an older notch recorded none.
func (l *ledger) digestAtVerdict(keeper *plan.Task) (string, error) {
	events, err := l.journals.Events(keeper.ID)
	if err != nil {
		return "", err
	}
	for _, e := range slices.Backward(events) {
		if i := inputsResult(e.Checks); e.Kind == flow.Reviewed && i >= 0 {
			return e.Checks[i].Output, nil
		}
	}
	return "", nil
}

func (tx *transaction) editedInGit(keeper *plan.Task, verdict flow.Task) ([]string, error) {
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
	judged := tx.judgedPatterns(keeper)
	return slices.DeleteFunc(paths(changes), func(file string) bool {
		return !slices.Contains(judged, file) && !matchesAny(judged, file)
	}), err
}

// judgedPatterns returns the paths, or the patterns, of the documents that a gatekeeper judges.
func (l *ledger) judgedPatterns(keeper *plan.Task) []string {
	var patterns []string
	for _, task := range l.context(keeper) {
		for _, name := range task.Produces() {
			patterns = append(patterns, l.beside(name))
		}
	}
	return patterns
}

// judgedDigest identifies the text of those documents in home. It goes on record with the check of the inputs.
func (l *ledger) judgedDigest(keeper *plan.Task) string {
	folder := path.Dir(l.File)
	var names []string
	for _, task := range l.context(keeper) {
		for _, name := range task.Produces() {
			matches, _ := doublestar.Glob(os.DirFS(l.repo.path(folder)), name, doublestar.WithFilesOnly())
			names = slices.Concat(names, matches, []string{name})
		}
	}
	slices.Sort(names)
	var listing []byte
	for _, name := range slices.Compact(names) {
		// A document that cannot be read counts as absent. State files change with every transition.
		if data, err := l.repo.read(l.beside(name)); err == nil && !l.Owns(l.beside(name)) {
			listing = fmt.Appendf(listing, "%q %s\n", name, invariant.Fingerprint(data))
		}
	}
	return invariant.Fingerprint(listing)
}

func inputsResult(results []flow.Result) int {
	return slices.IndexFunc(results, func(r flow.Result) bool { return r.Name == flow.CheckInputs })
}
