package guard

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// FileEdit is a change that is about to be made to a working file, by anything but notch.
type FileEdit struct {
	// File is absolute and free of symlinks. It need not exist.
	File string
	// Apply returns the text that the edit would leave. It is nil, or returns false, when that cannot be foreseen.
	Apply func(text string) (string, bool)
	// Ticks is true of an edit that cannot be foreseen, but is known to write [x].
	Ticks bool
}

// CheckEdit refuses an edit that would tick a box without proof, write a journal, take a line from
// another record, or change a state file in a task's worktree. Its refusals have ExitRefused. What
// it cannot foresee it leaves to Check. It starts no process and writes nothing.
func CheckEdit(r *repo.Repo, edit FileEdit) error {
	if !r.HasConfig {
		return nil
	}
	if name, isHeld := disk.Within(r.Held("."), edit.File); isHeld && r.InGit {
		return judgeHeldEdit(r, name, edit.File)
	}
	file, inside := disk.Within(r.Here.Root, edit.File)
	if !inside {
		return nil
	}
	owned := file
	if info, err := os.Stat(edit.File); err == nil && info.IsDir() {
		owned = path.Join(file, "any")
	}
	for _, location := range plan.PossibleOwners(owned, r.Patterns()) {
		if location.Owns(owned) && r.Exists(location.File) {
			if err := judgeEdit(r, location, file, edit); err != nil {
				return reply.Explain(err)
			}
		}
	}
	return nil
}

// onlyNotchWrites is why an edit of a journal is refused.
const onlyNotchWrites = "a journal is the proof of what notch saw, so only notch writes it"

// judgeHeldEdit refuses an edit of the in-flight state under the git directory, unless it repairs a damaged journal.
func judgeHeldEdit(r *repo.Repo, name, file string) error {
	for _, location := range plan.PossibleOwners(name, r.Patterns()) {
		if isDamagedJournal(r, location, file) {
			return nil
		}
	}
	return reply.Explain(fault.Refused(errcode.RecordRewritten, "%s:1: %s", file, onlyNotchWrites).
		WithFix("notch next"))
}

func judgeEdit(r *repo.Repo, location plan.Location, file string, edit FileEdit) error {
	next := "notch next --plan " + shell.Quote(location.File)
	refuse := func(code errcode.Code, line int, message, fix string) error {
		return fault.Refused(code, "%s:%d: %s", file, line, message).WithFix("%s", fix)
	}
	const ticked = "this edit ticks a box. " +
		"Leave that to notch, which ticks it when the task's checks have passed and it has landed. " +
		"If you have done its work in this checkout, `notch start TASK --here` takes that"
	switch {
	case r.Bound != nil:
		v := invariant.OnTaskBranch(file, next)
		return refuse(v.Code, v.Line, v.Message, v.Fix)
	case strings.HasPrefix(file+"/", location.JournalDir()+"/"):
		if isDamagedJournal(r, location, file) {
			return nil
		}
		return refuse(errcode.RecordRewritten, 1, onlyNotchWrites, next)
	case edit.Ticks && file == location.File:
		return refuse(errcode.UnprovenTick, 1, ticked, next)
	}
	violations, err := violationsOfEdit(r, location, file, edit)
	for _, v := range violations {
		switch v.Code {
		case errcode.UnprovenTick:
			return refuse(v.Code, v.Line, ticked, v.Fix)
		case errcode.EarlyStep:
			return refuse(v.Code, v.Line, "this edit ticks a step of a task that has not been started", v.Fix)
		case errcode.RecordRewritten:
			const message = "discoveries, logs and reviews only grow, and this edit changes what is on record. " +
				"Add to the end instead"
			return refuse(v.Code, v.Line, message, next)
		}
	}
	return err
}

// isDamagedJournal reports whether the file is a journal that does not replay, and so needs mending by hand.
func isDamagedJournal(r *repo.Repo, location plan.Location, file string) bool {
	journals := store.Unread(r, store.Choice{Location: location}).Journals
	_, err := journals.Plan()
	if file != location.PlanJournal() {
		_, err = journals.Task(plan.ID(strings.TrimSuffix(path.Base(file), ".ndjson")))
	}
	bad, ok := errors.AsType[*journal.Error](err)
	return ok && bad.File == file
}

// violationsOfEdit returns the rules that the edit would break. Settling a conflict breaks none.
func violationsOfEdit(r *repo.Repo, location plan.Location, file string, edit FileEdit) ([]invariant.Violation, error) {
	if edit.Apply == nil {
		return nil, nil
	}
	if info, err := os.Stat(edit.File); err == nil && (!info.Mode().IsRegular() || info.Size() > plan.MaxBytes) {
		return nil, nil
	}
	before, err := r.Read(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	after, foreseen := edit.Apply(string(before))
	if !foreseen || git.MarkedConflicts(before) > 0 {
		return nil, nil
	}
	held := store.Unread(r, store.Choice{Location: location})
	readAfter := func(name string) ([]byte, error) {
		if name == file {
			return []byte(after), nil
		}
		return held.ReadJournal(name)
	}
	return invariant.Judge(location, invariant.Change{Paths: []string{file}, Before: r.Read, After: readAfter})
}
