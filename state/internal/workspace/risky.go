package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/risky"
	"github.com/notch/notch/state/internal/screen"
)

// RequireNoRisk refuses work that holds a file which is never committed unasked. A judge commits nothing.
func (w *Workspace) RequireNoRisk(ctx context.Context) error {
	if w.State.Track.ChangesNoCode() || w.Files.screened && len(w.bulk) == 0 {
		return nil
	}
	findings, err := w.screen().Changes(ctx, w.Files.Changes)
	if err != nil {
		return err
	}
	w.Files.screened = len(findings) == 0
	findings = screen.InOrder(append(findings, w.bulk...))
	if len(findings) == 0 {
		return nil
	}
	return w.refuseRisky(ctx, findings)
}

// refuseRisky refuses the findings. Its Fix does not add them to .gitignore, since the checks could then pass on a
// fixture that the commit lacks.
func (w *Workspace) refuseRisky(ctx context.Context, findings []risky.Finding) error {
	indexed, committed, err := w.indexed(ctx, findings)
	if err != nil {
		return err
	}
	fix := w.CommandAgain()
	if len(indexed) > 0 {
		// Ignore rules do not apply to a file that is in the index.
		untrack := w.gitCommand("rm", "-r", "-q", "-f", "--cached", "--ignore-unmatch", "--")
		fix = untrack + " " + shell.Pathspecs(indexed...) + " && " + fix
	}
	advice := "Have git ignore each, in " + filepath.Join(w.Tree.Root, ".gitignore") + ", or move it out of the tree"
	if len(committed) > 0 {
		advice += ". No ignore rule holds for " + prose.SomeOf(committed) + ", which " + w.HomeHead.Branch +
			" has committed: take that out with `git rm --cached`, and out of the commit before you push"
	}
	include := w.Snapshot.Runnable("notch verify " + w.State.ID + " --include PATH")
	return fault.Refused(errcode.RiskyFile, "task %s has what notch does not commit unasked: %s. %s. "+
		"If one does belong in the repository, `%s` takes it, on record",
		w.Task.ID, screen.List(findings), advice, include).WithFix("%s", fix)
}

// indexed returns the findings' paths that are in git's index, split into those that home has not committed and those
// that it has.
func (w *Workspace) indexed(ctx context.Context, findings []risky.Finding) (names, committed []string, err error) {
	for _, finding := range findings[:min(len(findings), screen.MostNamed)] {
		tracked, err := w.Tree.Tracked(ctx, finding.Path)
		if err != nil {
			return nil, nil, err
		}
		_, inHome, _ := w.Tree.Refs().Resolve(ctx, string(w.HomeHead.Commit)+":"+finding.Path)
		switch {
		case len(tracked) == 0:
		case inHome:
			committed = append(committed, finding.Path)
		default:
			names = append(names, finding.Path)
		}
	}
	return names, committed, nil
}

// leaveOutLargeFiles chooses the untracked files that a snapshot does not store, since they are about to be refused.
func (w *Workspace) leaveOutLargeFiles(ctx context.Context, untracked []string) (withheld map[string]bool) {
	w.bulk = nil
	if !w.storesBulk && !w.State.Track.ChangesNoCode() {
		w.bulk, withheld = w.screen().Bulk(ctx, slices.DeleteFunc(slices.Clone(untracked), w.IsState))
	}
	return withheld
}

func (w *Workspace) screen() screen.Screen {
	return screen.Screen{Tree: w.Tree, Base: w.Base, Included: w.State.Included}
}
