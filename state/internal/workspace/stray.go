package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/local"
)

// Strays are new files in a task's tree that may not be part of its work. A file that appears during a check may have
// come from the check or from the agent. If the next run writes it again, it is the check's.
type Strays struct {
	// Appeared lists the files that appeared while checks ran.
	Appeared []string `json:"appeared"`
	// Reports holds the digest of each file from which a report was refused.
	Reports map[string]string `json:"reports"`
}

func (w *Workspace) straysPath() string {
	return filepath.Join(w.Snapshot.Local.OutputDir(w.Task.ID), "strays.json")
}

// Strays returns the stray files recorded so far.
func (w *Workspace) Strays() Strays {
	known, _ := disk.ReadNote[Strays](w.straysPath())
	if known.Reports == nil {
		known.Reports = map[string]string{}
	}
	return known
}

// SaveStrays saves the stray files for the next command.
func (w *Workspace) SaveStrays(known Strays) error { return disk.WriteNote(w.straysPath(), known) }

// NewAndUnstaged returns those of the names that are new in the task, and that nobody has staged or committed.
func (w *Workspace) NewAndUnstaged(ctx context.Context, names []string) ([]string, error) {
	listed := sets.Of(names)
	var found []string
	for _, change := range w.Files.Changes {
		if listed[change.Path] && change.Created {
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
	if err := w.SaveStrays(known); err != nil {
		return err
	}
	state := w.Local()
	state.StrayFiles = append(state.StrayFiles, name)
	return w.Snapshot.Local.Save(w.Task.ID, state)
}

// RequireNoStrays refuses to take for work the files that held a refused report.
func (w *Workspace) RequireNoStrays(ctx context.Context) error {
	strays, err := w.NewAndUnstaged(ctx, w.Local().StrayFiles)
	if err != nil || len(strays) == 0 {
		return err
	}
	reports := w.Strays().Reports
	var stillReports []string
	for _, name := range strays {
		if digest, found := reports[name]; found && digest == local.StampOf(w.Tree.Root, name).SHA256 {
			stillReports = append(stillReports, name)
		}
	}
	return w.RefuseStrays("appeared while the checks ran, or held a refused report", strays, stillReports)
}

// RefuseStrays is the refusal of stray files. Its Fix has git ignore the ignorable paths.
func (w *Workspace) RefuseStrays(why string, names, ignorable []string) error {
	return fault.Refused(errcode.TreeChanged, "these %s, so they do not count as the task's work: %s. "+
		"If they are your own, `git add` them; if not, remove them or list them in .gitignore",
		why, prose.SomeOf(names)).WithFix("%s", w.IgnoreCommand(ignorable))
}
