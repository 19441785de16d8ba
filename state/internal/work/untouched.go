package work

import (
	"context"
	"maps"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/workspace"
)

// watchStrays returns the current stamps of the files that appeared during an earlier run of the checks.
func watchStrays(ctx context.Context, w *workspace.Workspace) (map[string]local.Stamp, error) {
	names, err := w.NewAndUnstaged(ctx, w.Strays().Appeared)
	stamps := map[string]local.Stamp{}
	for _, name := range names {
		stamps[name] = local.StampOf(w.Tree.Root, name)
	}
	return stamps, err
}

// requireUntouched refuses checks during which the tree changed: nobody can say which tree they saw.
// It also refuses those that wrote a watched file again, even with the same bytes.
func requireUntouched(
	ctx context.Context, w *workspace.Workspace, ran checkResults, watched map[string]local.Stamp,
) error {
	before := w.Files.Code
	if err := w.TakeSnapshot(ctx); err != nil {
		return err
	}
	changes, err := w.Tree.Trees().Diff(ctx, before, w.Files.Code)
	if err != nil {
		return err
	}
	if err := noteAppeared(w, changes); err != nil {
		return err
	}
	var rewritten, untouched []string
	for _, name := range slices.Sorted(maps.Keys(watched)) {
		if local.StampOf(w.Tree.Root, name) == watched[name] {
			untouched = append(untouched, name)
		} else {
			rewritten = append(rewritten, name)
		}
	}
	if written := slices.Concat(git.Paths(changes), rewritten); len(written) > 0 {
		return reply.Detailed(treeChanged(w, written, rewritten), reply.ErrorDetails{Checks: ran.checks})
	}
	if ran.failed() || len(untouched) == 0 {
		return nil
	}
	return takeAsWork(w, untouched)
}

func noteAppeared(w *workspace.Workspace, changes []git.Change) error {
	if len(changes) == 0 {
		return nil
	}
	known := w.Strays()
	for _, change := range changes {
		if change.Created {
			known.Appeared = append(known.Appeared, change.Path)
		}
	}
	return w.SaveStrays(known)
}

func treeChanged(w *workspace.Workspace, written, rewritten []string) *fault.Error {
	written = sets.Sorted(written)
	advice := "If you edited them, verify again; if a check writes them, have git ignore them"
	if len(rewritten) > 0 {
		advice = "This is the second time for " + prose.SomeOf(rewritten) +
			". List in .gitignore what a check writes, and `git add` what is the task's own"
	}
	isNew := map[string]bool{}
	for _, change := range w.Files.Changes {
		isNew[change.Path] = change.Created
	}
	isRewritten := sets.Of(rewritten)
	var rules []string
	for _, name := range written {
		if cache, found := check.CacheOf(name); found && isNew[name] {
			rules = append(rules, cache)
		} else if check.LooksLikeOutput(name) && isRewritten[name] {
			rules = append(rules, name)
		}
	}
	return fault.Refused(errcode.TreeChanged,
		"files changed while the checks ran, so nothing is recorded: %s. %s",
		prose.SomeOf(written), advice).WithFix("%s", w.IgnoreCommand(rules))
}

// takeAsWork accepts files that passing checks have left alone, unless their names say that a tool made them.
func takeAsWork(w *workspace.Workspace, names []string) error {
	var output, rules []string
	for _, name := range names {
		if cache, found := check.CacheOf(name); found {
			output = append(output, name)
			rules = append(rules, cache)
		} else if check.LooksLikeOutput(name) {
			output = append(output, name)
		}
	}
	if len(output) > 0 {
		return w.RefuseStrays("appeared while the checks ran, and look like a tool's output", output, rules)
	}
	w.Snapshot.Note("These appeared during an earlier run of the checks, which did not write them this time, "+
		"so they count as the task's work: %s.", prose.SomeOf(names))
	known := w.Strays()
	taken := sets.Of(names)
	known.Appeared = slices.DeleteFunc(known.Appeared, func(name string) bool { return taken[name] })
	return w.SaveStrays(known)
}
