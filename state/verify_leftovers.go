package state

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/flow"
)

// strays are the new files of a task's tree that may be no part of its work. A file that appears during a check is the
// check's or the agent's, and the next run tells which: a check writes it again.
type strays struct {
	// Appeared lists the files that appeared while checks ran.
	Appeared []string `json:"appeared"`
	// Reports holds the digest of each file from which a report was refused.
	Reports map[string]string `json:"reports"`
}

func (w *workspace) straysPath() string { return filepath.Join(w.outputDir(w.task.ID), "strays.json") }

func (w *workspace) strays() strays {
	known, _ := readPrivate[strays](w.straysPath())
	if known.Reports == nil {
		known.Reports = map[string]string{}
	}
	return known
}

// unclaimed returns those of the names that are new in the task, and that nobody has staged or committed.
func (w *workspace) unclaimed(names []string) ([]string, error) {
	names = slices.Sorted(slices.Values(names))
	var found []string
	for _, change := range w.work {
		if _, listed := slices.BinarySearch(names, change.Path); listed && change.Created {
			found = append(found, change.Path)
		}
	}
	const perCall = 500
	var unclaimed []string
	for some := range slices.Chunk(found, perCall) {
		claimed, err := w.tree.Tracked(some...)
		if err != nil {
			return nil, err
		}
		for _, name := range some {
			if !slices.Contains(claimed, name) {
				unclaimed = append(unclaimed, name)
			}
		}
	}
	return unclaimed, nil
}

// watchStrays returns, as they are before a run, the files that appeared during an earlier one.
func (w *workspace) watchStrays() (map[string]stamp, error) {
	names, err := w.unclaimed(w.strays().Appeared)
	stamps := map[string]stamp{}
	for _, name := range names {
		stamps[name] = stampOf(w.tree.Root, name)
	}
	return stamps, err
}

// requireUntouched refuses checks during which the tree changed: nobody can say which tree they saw.
// It also refuses those that wrote a watched file again, even with the same bytes.
func (w *workspace) requireUntouched(g gateRun, watched map[string]stamp) error {
	before := w.Code
	if err := w.look(); err != nil {
		return err
	}
	var changes []git.Change
	if w.Code != before {
		var err error
		if changes, err = w.tree.Diff(before, w.Code); err != nil {
			return err
		}
	}
	if err := w.noteAppeared(changes); err != nil {
		return err
	}
	var rewritten, untouched []string
	for _, name := range slices.Sorted(maps.Keys(watched)) {
		if stampOf(w.tree.Root, name) == watched[name] {
			untouched = append(untouched, name)
		} else {
			rewritten = append(rewritten, name)
		}
	}
	if written := slices.Concat(paths(changes), rewritten); len(written) > 0 {
		return detailed(w.treeChanged(written, rewritten), ErrorDetails{Checks: g.checks})
	}
	if failed(g.checks) || len(untouched) == 0 {
		return nil
	}
	return w.takeAsWork(untouched)
}

func (w *workspace) noteAppeared(changes []git.Change) error {
	if len(changes) == 0 {
		return nil
	}
	known := w.strays()
	for _, change := range changes {
		if change.Created {
			known.Appeared = append(known.Appeared, change.Path)
		}
	}
	return writePrivate(w.straysPath(), known)
}

func (w *workspace) treeChanged(written, rewritten []string) *fault.Error {
	slices.Sort(written)
	written = slices.Compact(written)
	advice := "If you edited them, verify again; if a check writes them, have git ignore them"
	if len(rewritten) > 0 {
		advice = "This is the second time for " + someOf(rewritten) + ". List in .gitignore what a check writes, " +
			"and `git add` what is the task's own"
	}
	var rules []string
	for _, name := range written {
		if cache, found := check.CacheOf(name); found && w.isNew(name) {
			rules = append(rules, cache)
		} else if check.LooksLikeOutput(name) && slices.Contains(rewritten, name) {
			rules = append(rules, name)
		}
	}
	return fault.New(fault.Refused, "tree_changed",
		"files changed while the checks ran, so nothing is recorded: %s. %s",
		someOf(written), advice).WithFix("%s", w.ignoreCommand(rules))
}

func (w *workspace) isNew(name string) bool {
	return slices.ContainsFunc(w.work, func(c git.Change) bool { return c.Path == name && c.Created })
}

// takeAsWork accepts files that passing checks have left alone, unless their names say that a tool made them.
func (w *workspace) takeAsWork(names []string) error {
	var output, rules []string
	for _, name := range names {
		if cache, found := check.CacheOf(name); found {
			output, rules = append(output, name), append(rules, cache)
		} else if check.LooksLikeOutput(name) {
			output = append(output, name)
		}
	}
	if len(output) > 0 {
		return w.notWork("appeared while the checks ran, and look like a tool's output", output, rules)
	}
	w.note("These appeared during an earlier run of the checks, which did not write them this time, "+
		"so they count as the task's work: %s.", someOf(names))
	known := w.strays()
	known.Appeared = slices.DeleteFunc(known.Appeared, func(name string) bool { return slices.Contains(names, name) })
	return writePrivate(w.straysPath(), known)
}

// markLitter notes a file that held a refused report.
func (w *workspace) markLitter(name string) error {
	known := w.strays()
	known.Reports[name] = stampOf(w.tree.Root, name).SHA256
	if err := writePrivate(w.straysPath(), known); err != nil {
		return err
	}
	place := w.sites[w.task.ID]
	place.Litter = append(place.Litter, name)
	return w.saveSite(w.task.ID, place)
}

// requireNoLitter refuses to take for work the files that held a refused report.
func (w *workspace) requireNoLitter() error {
	litter, err := w.unclaimed(w.sites[w.task.ID].Litter)
	if err != nil || len(litter) == 0 {
		return err
	}
	reports := w.strays().Reports
	var stillReports []string
	for _, name := range litter {
		if digest, found := reports[name]; found && digest == stampOf(w.tree.Root, name).SHA256 {
			stillReports = append(stillReports, name)
		}
	}
	return w.notWork("appeared while the checks ran, or held a refused report", litter, stillReports)
}

func (w *workspace) notWork(why string, names, ignorable []string) error {
	return fault.New(fault.Refused, "tree_changed", "these %s, so they do not count as the task's work: %s. "+
		"If they are your own, `git add` them; if not, remove them or list them in .gitignore", why, someOf(names)).
		WithFix("%s", w.ignoreCommand(ignorable))
}

// ignoreCommand returns the command that has git ignore some paths and tries again.
// Agents run it unread, so it must be given only what cannot be their work.
func (w *workspace) ignoreCommand(names []string) string {
	again := "notch verify " + w.progress.ID
	if w.progress.At().Command == flow.HandInReport {
		again = w.progress.Next()
	}
	if len(names) == 0 {
		return again
	}
	const most = 8
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	// The empty line ends a last line that has no end.
	lines := []string{""}
	for _, name := range names[:min(len(names), most)] {
		lines = append(lines, git.IgnoreRule(name))
	}
	file := shell.Quote(filepath.Join(w.tree.Root, ".gitignore"))
	return `printf '%s\n' ` + shell.Join(lines...) + " >> " + file + " && " + again
}
