package state

import (
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
)

// requireUntouched refuses checks during which the tree changed: nobody can say which tree they saw.
func (w *workspace) requireUntouched(g gateRun) error {
	before := w.Code
	if err := w.look(); err != nil || w.Code == before {
		return err
	}
	changes, err := w.tree.Diff(before, w.Code)
	if err != nil {
		return err
	}
	created := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return !c.Created })
	if err := w.markLitter(paths(created)...); err != nil {
		return err
	}
	refusal := fault.New(fault.Refused, "tree_changed", "files changed while the checks ran, so nothing is recorded: %s. "+
		"If a check writes them, have git ignore them; if you edited them, verify again", someOf(paths(changes)))
	return detailed(refusal.WithFix("%s", w.ignoreCommand(paths(changes))), ErrorDetails{Checks: g.checks})
}

func (w *workspace) markLitter(names ...string) error {
	place := w.sites[w.task.ID]
	place.Litter = append(place.Litter, names...)
	return w.saveSite(w.task.ID, place)
}

// requireNoLitter refuses to take for work the files that appeared during an earlier run of the checks, or that held a refused report.
func (w *workspace) requireNoLitter() error {
	litter := slices.DeleteFunc(paths(w.work), func(name string) bool { return !slices.Contains(w.sites[w.task.ID].Litter, name) })
	if len(litter) == 0 {
		return nil
	}
	claimed, err := w.tree.Tracked(litter[:min(len(litter), 500)]...)
	if litter = slices.DeleteFunc(litter, func(name string) bool { return slices.Contains(claimed, name) }); err != nil || len(litter) == 0 {
		return err
	}
	return fault.New(fault.Refused, "tree_changed", "these appeared while the checks ran, or held a refused report, so they do not count as the task's work: %s. "+
		"Remove them or have git ignore them; or, if they are your own, `git add` them", someOf(litter)).WithFix("%s", w.ignoreCommand(litter))
}

// ignoreCommand returns the command that has git ignore the files and tries again, where they are few and new.
func (w *workspace) ignoreCommand(names []string) string {
	again := "notch verify " + w.progress.ID
	if w.progress.At().Command == flow.HandInReport {
		again = w.progress.Next()
	}
	patterns := []string{""}
	for _, name := range names {
		if !slices.ContainsFunc(w.work, func(c git.Change) bool { return c.Path == name && c.Created }) || len(names) > 8 {
			return again
		}
		patterns = append(patterns, git.IgnoreRule(name))
	}
	return `printf '%s\n' ` + shell.Join(patterns...) + " >> " + shell.Quote(filepath.Join(w.tree.Root, ".gitignore")) + " && " + again
}
