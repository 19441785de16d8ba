package share

import (
	"cmp"
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/store"
)

// knownCode is the code that a push need not check again. It compares the contents of commits, not their history.
type knownCode struct {
	home git.Checkout
	// settled holds commits that the remote has, or that passed an earlier sync's checks.
	settled []git.OID
	// landings holds the task landings in the push, newest first.
	landings []checkedLanding
	// isPlanFile is true of state files, and of the documents and rules that notch commits with a plan.
	isPlanFile func(path string) bool
}

// checkedLanding is a landing, which passed the gates of its task.
type checkedLanding struct {
	// commit may be a tree, which only the clone that made the landing has.
	commit, onto git.OID
	// whole is true if those gates included all of a sync's checks. Otherwise they cover only the task's own change.
	whole bool
}

// covers reports whether the commit has settled code, code that a landing checked, or only landings on top of either.
func (k knownCode) covers(ctx context.Context, commit git.OID) bool {
	// A landing says nothing of checks that came after it.
	keepsVerdict := func(name string) bool { return name != config.FileName && k.isPlanFile(name) }
	for _, landing := range k.landings {
		if !k.differOnlyIn(ctx, landing.commit, commit, keepsVerdict) {
			continue
		}
		if landing.whole || k.isSettled(ctx, commit) {
			return true
		}
		commit = landing.onto
	}
	return k.isSettled(ctx, commit)
}

func (k knownCode) isSettled(ctx context.Context, commit git.OID) bool {
	sameCode := func(other git.OID) bool { return k.differOnlyIn(ctx, other, commit, k.isPlanFile) }
	return slices.ContainsFunc(k.settled, sameCode)
}

// differOnlyIn is false for a commit that this clone lacks.
func (k knownCode) differOnlyIn(ctx context.Context, a, b git.OID, these func(path string) bool) bool {
	changes, err := k.home.Trees().Diff(ctx, a, b)
	return err == nil && !git.HoldsCode(changes, these)
}

// knownCode gathers what is known of the code that a push of ours would carry.
func (s *syncRun) knownCode(ctx context.Context, ours, theirs git.OID, settings config.Settings) (knownCode, error) {
	known := knownCode{home: s.snapshot.Repo.Home}
	plans, err := s.plans(ctx)
	if err != nil {
		return known, err
	}
	var inputs []string
	for _, current := range plans {
		inputs = append(inputs, current.InputFiles()...)
	}
	isState := s.snapshot.Repo.StateTest()
	known.isPlanFile = func(name string) bool { return isState(name) || slices.Contains(inputs, name) }

	published, err := s.lastPublished(ctx, ours, theirs)
	if err != nil {
		return known, err
	}
	known.settled = []git.OID{published}
	if s.toBase != nil {
		known.settled = append(known.settled, s.toBase.tip)
	}
	if passed := passedBefore(s.snapshot.Repo, settings); passed != "" {
		known.settled = append(known.settled, passed)
	}
	tasks, err := tasksMoved(ctx, known.home, plans, published, ours)
	if err != nil {
		return known, err
	}
	landedNoCode := func(task flow.Task) bool { return task.Landed == nil || task.Track.ChangesNoCode() }
	tasks = slices.DeleteFunc(tasks, landedNoCode)
	slices.SortStableFunc(tasks, func(a, b flow.Task) int { return b.Landed.Time.Compare(a.Landed.Time) })
	for _, task := range tasks {
		landing := task.Landed.Landing
		checked := cmp.Or(landing.Commit, task.Landed.Code.Snapshot)
		known.landings = append(known.landings, checkedLanding{
			commit: git.OID(checked), onto: git.OID(landing.Onto), whole: passedAll(task, settings),
		})
	}
	return known, nil
}

// passedAll reports whether the task's last checks included all those that a sync would run.
func passedAll(task flow.Task, settings config.Settings) bool {
	if task.Evidence == nil || task.Evidence.Owed || task.Track.ChangesNoCode() {
		return false
	}
	for _, check := range syncChecks(settings) {
		passed := func(result evidence.Result) bool {
			return result.Name == check.Name && result.Outcome() == evidence.Passed
		}
		if check.Name != evidence.CheckSetup && !slices.ContainsFunc(task.Evidence.Checks, passed) {
			return false
		}
	}
	return true
}

// lastPublished returns the commit that a push of ours builds on: theirs, or for a branch that the remote lacks,
// the commit that it was cut from. Where the remote has none of its history, that is an empty commit.
func (s *syncRun) lastPublished(ctx context.Context, ours, theirs git.OID) (git.OID, error) {
	if theirs != "" {
		return theirs, nil
	}
	commits, err := s.remote.Unpublished(ctx, ours)
	if err != nil || len(commits) == 0 {
		return ours, err
	}
	if oldest := commits[len(commits)-1]; len(oldest.Parents) > 0 {
		return oldest.Parents[0], nil
	}
	return s.snapshot.Repo.Home.Commits().WriteEmpty(ctx)
}

// tasksMoved returns the tasks whose journals differ between two commits, as home has them.
func tasksMoved(
	ctx context.Context, home git.Checkout, plans []*store.Snapshot, from, to git.OID,
) ([]flow.Task, error) {
	changes, err := home.Trees().Diff(ctx, from, to)
	if err != nil {
		return nil, err
	}
	var tasks []flow.Task
	for _, change := range changes {
		for _, current := range plans {
			id, isJournal := current.TaskOfJournal(change.Path)
			if !isJournal || !id.Valid() {
				continue
			}
			// An unreadable journal proves nothing, so the checks will run.
			if task, err := current.TaskState(id); err == nil {
				tasks = append(tasks, task)
			}
		}
	}
	return tasks, nil
}
