package state

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
)

// stateFiles returns the plan's state files and folders.
func stateFiles(l plan.Location) []string {
	return []string{l.File, l.JournalDir(), l.Discoveries(), l.LogDir(), l.ReviewDir()}
}

// surveyAhead starts the calls of git that survey waits for.
func (tx *transaction) surveyAhead() {
	if tx.status == nil {
		paths, home := append(stateFiles(tx.Location), tx.inputs()...), tx.repo.home
		tx.status = meanwhile(func() ([]git.Uncommitted, error) { return home.StatusOf(paths...) })
		meanwhile(tx.repo.gitVersion)
	}
}

// survey returns what is uncommitted among the plan's state files and its inputs. It asks git once.
func (tx *transaction) survey() ([]git.Uncommitted, error) {
	if tx.uncommitted != nil {
		return tx.uncommitted, nil
	}
	tx.surveyAhead()
	files, err := tx.status()
	if err := tx.repo.requireGit(); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	tx.uncommitted = []git.Uncommitted{}
	for _, file := range files {
		if file.Ignored && file.Path == tx.File {
			return nil, fault.New(fault.Refused, "plan_ignored", "git ignores %s, and notch keeps its proof in commits", tx.File).
				WithFix("git -C %s add -f -- %s", shell.Quote(tx.repo.home.Root), shell.Pathspecs(tx.File))
		}
		// An ignore rule such as *.ndjson must not keep the proof out, nor may an editor's litter or a project's code come in.
		isRecord := file.Path == tx.File || slices.Contains([]string{".ndjson", ".md", ".toml", ".txt"}, path.Ext(file.Path))
		if owned := tx.Owns(file.Path); owned && isRecord || !owned && !file.Ignored {
			tx.uncommitted = append(tx.uncommitted, file)
		}
	}
	return tx.uncommitted, nil
}

// changedState returns the state files that differ from HEAD, or will once the writes are made.
func (tx *transaction) changedState() ([]string, error) {
	files, err := tx.survey()
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	for _, w := range tx.writes {
		paths = append(paths, w.target())
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !tx.Owns(path) })
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// uncommittedEvents reports whether the task's journal holds events that no commit does.
func (tx *transaction) uncommittedEvents(id plan.ID) (bool, error) {
	paths, err := tx.changedState()
	return slices.Contains(paths, tx.Journal(id)), err
}

// preview reads a file as the writes would leave it.
func (tx *transaction) preview(name string) ([]byte, error) {
	data, err := tx.repo.read(name)
	for _, w := range tx.writes {
		if w.target() == name && (err == nil || errors.Is(err, fs.ErrNotExist)) {
			data, err = w.preview(data), nil
		}
	}
	return data, err
}

// violations judges the state files, as the writes would leave them, against HEAD.
func (tx *transaction) violations() ([]invariant.Violation, error) {
	paths, err := tx.changedState()
	if err != nil {
		return nil, err
	}
	blobs := tx.repo.home.Blobs()
	defer blobs.Close()
	return invariant.Judge(tx.Location, invariant.Change{Paths: paths, Before: blobs.At(tx.head.Commit), After: tx.preview, Memo: tx.repo.memo})
}

// ticked reports whether the task's box is closed for good: not just by an uncommitted edit that the rules refuse.
func (tx *transaction) ticked(task *plan.Task) (bool, error) {
	if task.Mark != plan.Done {
		return false, nil
	}
	violations, err := tx.violations()
	return !slices.ContainsFunc(violations, func(v invariant.Violation) bool { return v.Code == invariant.UnprovenTick && v.Line == task.Line }), err
}

// judge refuses a state commit that the hook would, so a hand edit cannot ride in on notch's own.
func (tx *transaction) judge() error {
	if err := tx.requireHarmlessState(); err != nil {
		return err
	}
	violations, err := tx.violations()
	// A ticked step finishes no task, and may date from before notch: it must not hold up other work.
	violations = slices.DeleteFunc(violations, func(v invariant.Violation) bool { return v.Code == invariant.EarlyStep })
	if err != nil || len(violations) == 0 {
		return err
	}
	for i := range violations {
		violations[i].Fix = strings.Replace(violations[i].Fix, "git restore", "git -C "+shell.Quote(tx.repo.home.Root)+" restore", 1)
	}
	return refuseViolations("uncommitted edits to the plan's state break the rules, and this command would commit them", violations)
}

// commit makes the state commit. absent holds the targets of the writes that were not there before.
func (tx *transaction) commit(absent []string) error {
	if !slices.ContainsFunc(tx.writes, isNew) {
		// The writes may only have undone a hand edit, and left nothing to commit.
		tx.status, tx.uncommitted, tx.writes, absent = nil, nil, nil, nil
	}
	if tx.only != nil {
		return tx.repo.home.CommitPaths(git.Commit{Message: tx.message, Paths: tx.only})
	}
	paths, err := tx.changedState()
	if err != nil || len(paths) == 0 {
		return err
	}
	untracked := map[string]bool{}
	for _, name := range absent {
		untracked[name] = true
	}
	for _, file := range tx.uncommitted {
		// A file that only the index has lost is listed twice, and as untracked last.
		untracked[file.Path] = file.Untracked || file.Staged && file.Deleted && untracked[file.Path]
	}
	fresh := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !untracked[name] })
	return tx.repo.home.CommitPaths(git.Commit{Message: tx.message, Paths: paths, New: fresh})
}

// isNew reports whether the write is sure to leave something that HEAD lacks.
func isNew(w write) bool {
	_, replaces := w.(replacement)
	return !replaces
}
