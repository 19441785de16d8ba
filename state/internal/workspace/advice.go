package workspace

import (
	"path/filepath"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// CommandAgain returns the command that follows an edit at the task's stage.
func (w *Workspace) CommandAgain() string {
	if stage := w.State.At(); stage.Command == workflow.HandInReport && !stage.Sealed() {
		return w.State.Next()
	}
	return "notch verify " + w.State.ID
}

// IgnoreCommand returns a command that adds the paths to .gitignore and retries. Agents run it without reading it, so
// pass only paths that cannot be their work.
func (w *Workspace) IgnoreCommand(names []string) string {
	again := "notch verify " + w.State.ID
	if w.State.At().Command == workflow.HandInReport {
		again = w.State.Next()
	}
	if len(names) == 0 {
		return again
	}
	const most = 8
	names = sets.Sorted(names)
	// The empty line is for a .gitignore that lacks a final newline.
	lines := []string{""}
	for _, name := range names[:min(len(names), most)] {
		lines = append(lines, git.IgnoreRule(name))
	}
	file := shell.Quote(filepath.Join(w.Tree.Root, ".gitignore"))
	return `printf '%s\n' ` + shell.Join(lines...) + " >> " + file + " && " + again
}

// restoreCommand returns the command that gives a file of the task's tree the content of its base.
func (w *Workspace) restoreCommand(name string) string {
	restore := w.gitCommand("restore", "--source="+w.Base.Short(), "--staged", "--worktree", "--")
	return restore + " " + shell.Pathspecs(name)
}

// gitCommand returns a git command that runs in the task's tree, wherever it is pasted.
func (w *Workspace) gitCommand(args ...string) string {
	return shell.Join("git", "-C", w.Tree.Root) + " " + shell.Join(args...)
}
