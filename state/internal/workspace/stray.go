package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
)

// strays are the new files of a task's tree that may be no part of its work. A file that appears during a check is the
// check's or the agent's, and the next run tells which: a check writes it again.
type strays struct {
	// Appeared lists the files that appeared while checks ran.
	Appeared []string `json:"appeared"`
	// Reports holds the digest of each file from which a report was refused.
	Reports map[string]string `json:"reports"`
}

func (w *Workspace) StraysPath() string {
	return filepath.Join(w.Snapshot.Local.OutputDir(w.Task.ID), "strays.json")
}

func (w *Workspace) Strays() strays {
	known, _ := disk.ReadNote[strays](w.StraysPath())
	if known.Reports == nil {
		known.Reports = map[string]string{}
	}
	return known
}

// Unclaimed returns those of the names that are new in the task, and that nobody has staged or committed.
func (w *Workspace) Unclaimed(ctx context.Context, names []string) ([]string, error) {
	names = slices.Sorted(slices.Values(names))
	var found []string
	for _, change := range w.Changes {
		if _, listed := slices.BinarySearch(names, change.Path); listed && change.Created {
			found = append(found, change.Path)
		}
	}
	const perCall = 500
	var unclaimed []string
	for some := range slices.Chunk(found, perCall) {
		claimed, err := w.Tree.Tracked(ctx, some...)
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

// markStray notes a file that held a refused report.
func (w *Workspace) markStray(name string) error {
	known := w.Strays()
	known.Reports[name] = local.StampOf(w.Tree.Root, name).SHA256
	if err := disk.WriteNote(w.StraysPath(), known); err != nil {
		return err
	}
	place := w.Snapshot.Local.Tasks[w.Task.ID]
	place.StrayFiles = append(place.StrayFiles, name)
	return w.Snapshot.Local.Save(w.Task.ID, place)
}

// RequireNoStrays refuses to take for work the files that held a refused report.
func (w *Workspace) RequireNoStrays(ctx context.Context) error {
	litter, err := w.Unclaimed(ctx, w.Snapshot.Local.Tasks[w.Task.ID].StrayFiles)
	if err != nil || len(litter) == 0 {
		return err
	}
	reports := w.Strays().Reports
	var stillReports []string
	for _, name := range litter {
		if digest, found := reports[name]; found && digest == local.StampOf(w.Tree.Root, name).SHA256 {
			stillReports = append(stillReports, name)
		}
	}
	return w.NotWork("appeared while the checks ran, or held a refused report", litter, stillReports)
}

func (w *Workspace) NotWork(why string, names, ignorable []string) error {
	return fault.Refused(errcode.TreeChanged, "these %s, so they do not count as the task's work: %s. "+
		"If they are your own, `git add` them; if not, remove them or list them in .gitignore", why, prose.SomeOf(names)).
		WithFix("%s", w.IgnoreCommand(ignorable))
}

// IgnoreCommand returns the command that has git ignore some paths and tries again.
// Agents run it unread, so it must be given only what cannot be their work.
func (w *Workspace) IgnoreCommand(names []string) string {
	again := "notch verify " + w.State.ID
	if w.State.At().Command == flow.HandInReport {
		again = w.State.Next()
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
	file := shell.Quote(filepath.Join(w.Tree.Root, ".gitignore"))
	return `printf '%s\n' ` + shell.Join(lines...) + " >> " + file + " && " + again
}
