package work

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/workspace"
)

// include records the --include paths that are new, and takes a new snapshot.
func include(ctx context.Context, w *workspace.Workspace, typed []string) error {
	var names []string
	for _, text := range typed {
		name, err := pathInTree(w, text)
		if err != nil {
			return err
		}
		if !slices.Contains(w.State.Included, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	event := flow.Event{Kind: flow.Included, Paths: names}
	err := w.Transact(ctx, func(tx *store.Transaction) error { return tx.Record(w.Task.ID, event) })
	if err != nil {
		return err
	}
	w.Snapshot.Note("Included, on record: %s.", prose.SomeOf(names))
	return w.TakeSnapshot(ctx)
}

// pathInTree resolves a typed path against the working directory, or else against the root of the task's tree, since
// refusals print paths that way.
func pathInTree(w *workspace.Workspace, typed string) (string, error) {
	tries := []string{filepath.Join(w.Snapshot.Repo.Dir, typed), filepath.Join(w.Tree.Root, typed)}
	if filepath.IsAbs(typed) {
		// The tree's root has its links resolved. The file itself may be a link, and stays one.
		folder, _ := filepath.EvalSymlinks(filepath.Dir(filepath.Clean(typed)))
		tries = []string{filepath.Join(folder, filepath.Base(typed))}
	}
	for _, try := range tries {
		name, inside := disk.Within(w.Tree.Root, try)
		if disk.Exists(try) && inside && name != "." && strings.TrimSpace(typed) != "" {
			return name, nil
		}
	}
	return "", fault.BadInput(errcode.Usage, "--include takes a file or a folder inside %s, and %q is none",
		w.Tree.Root, typed).WithFix("%s", w.CommandAgain())
}
