package work

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/checktree"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/detect"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/salvage"
	"github.com/notch/notch/state/internal/workspace"
	"github.com/notch/notch/state/internal/worktree"
)

// place runs a task's commands on its files: in a check tree, or where the work is.
// It takes a tree or a slot only once a command needs one, and holds that until it is closed.
type place struct {
	w   *workspace.Workspace
	job runner.Job

	session *runner.Session
	tree    *checktree.Tree
	// holds is the snapshot that the check tree currently has checked out and set up.
	holds git.OID
	// ready is true once the working files are known to be set up.
	ready bool
}

func newPlace(w *workspace.Workspace, settings config.Settings) *place {
	return &place{w: w, job: runner.Job{Snapshot: w.Snapshot, ID: w.Task.ID, Settings: settings, Work: w.Tree}}
}

// inPlace reports whether the checks run where the work is.
func (p *place) inPlace() bool { return !p.w.InWorktree() || p.job.Settings.Checks.InPlace }

// close releases the session and the check tree. The place may be used again afterwards.
func (p *place) close() {
	if p.session != nil {
		p.session.Close()
	}
	if p.tree != nil {
		p.tree.Close()
	}
	p.session, p.tree, p.holds = nil, nil, ""
}

// run runs one check on the last snapshot. The formatter always runs on the working files.
func (p *place) run(ctx context.Context, c evidence.Check, passRate float64) (runner.Result, error) {
	if p.inPlace() || c.Name == evidence.CheckFormat {
		return p.runInPlace(ctx, c, passRate)
	}
	if err := p.holdSnapshot(ctx); err != nil {
		return runner.Result{}, err
	}
	result, err := p.tree.Run(ctx, c, passRate)
	if err != nil || result.Recorded.Outcome() == evidence.Passed {
		return result, err
	}
	return result, p.noteLackedFiles(ctx)
}

func (p *place) runInPlace(ctx context.Context, c evidence.Check, passRate float64) (result runner.Result, err error) {
	if err := p.setUpInPlace(ctx); err != nil {
		return result, err
	}
	if c.Name == evidence.CheckFormat {
		return runner.Run(ctx, p.w.Snapshot, p.w.Tree, p.job.ID, c, p.job.Settings, passRate)
	}
	if p.session == nil {
		// Release the check tree first, since it may hold the test slot that the session needs.
		p.close()
		p.session, err = runner.Open(ctx, p.job, p.w.Tree.Root)
		if err != nil {
			return result, err
		}
	}
	return p.session.Run(ctx, c, passRate)
}

// setUpInPlace runs setup where the work is, if an edit or a rebase has changed what it installs.
func (p *place) setUpInPlace(ctx context.Context) error {
	w := p.w
	if p.ready {
		return nil
	}
	p.ready = true
	due, err := worktree.NeedsSetup(ctx, w.Snapshot, w.Tree, w.Task.ID, w.Files.Whole)
	if err != nil || !due {
		return err
	}
	checks, err := worktree.SetUp(ctx, w.Snapshot, w.Tree, w.Task.ID)
	if err != nil {
		return err
	}
	if reply.AnyFailed(checks) {
		return describe.CheckFailed(w.Snapshot, w.State, checks, w.Tree)
	}
	if err := w.Inspect(ctx); err != nil {
		return err
	}
	return worktree.NoteInstall(ctx, w.Snapshot, w.Tree, w.Files.Whole)
}

// lease returns the check tree for other files than the task's, such as those of its base.
func (p *place) lease(ctx context.Context) (tree *checktree.Tree, err error) {
	if p.tree == nil {
		// Release the session first, since it may hold the test slot that the check tree needs.
		p.close()
		p.tree, err = checktree.Lease(ctx, p.job)
	}
	p.holds = ""
	return p.tree, err
}

// holdSnapshot puts the task's files into the check tree and runs setup. A failed setup is returned as an error and not
// as a result, or a stage that expects failing tests would pass on it.
func (p *place) holdSnapshot(ctx context.Context) error {
	w := p.w
	if p.holds == w.Files.Whole {
		return nil
	}
	tree, err := p.lease(ctx)
	if err != nil {
		return err
	}
	setup, err := tree.Hold(ctx, w.Files.Whole, w.Head.Commit)
	if err != nil {
		return err
	}
	if setup != nil && setup.Report.Unmet() {
		if err := p.noteLackedFiles(ctx); err != nil {
			return err
		}
		return describe.CheckFailed(w.Snapshot, w.State, []reply.Check{setup.Report}, w.Tree)
	}
	p.holds = w.Files.Whole
	return nil
}

// noteLackedFiles names the usual reason why a check passes in the worktree and fails in the check tree.
func (p *place) noteLackedFiles(ctx context.Context) error {
	w := p.w
	own, err := worktree.OwnFiles(ctx, w.Tree, w.Local())
	var lacked []string
	for _, name := range own {
		if !p.lacks(name) {
			continue
		}
		if disk.IsFolder(filepath.Join(w.Tree.Root, name)) {
			name += "/"
		}
		lacked = append(lacked, name)
	}
	if len(lacked) > 0 {
		slices.Sort(lacked)
		w.Snapshot.Note("The checks ran on what will land, without these files that git ignores: %s. "+
			"If the task's code needs them, take them out of .gitignore. Local settings and secrets belong in %s, "+
			"listed under `copy` in its %s.", prose.List(lacked, 20), w.Snapshot.Repo.Home.Root, config.FileName)
	}
	p.noteLackedInstall()
	return err
}

// noteLackedInstall is for a task that has brought a project its first dependency, and installed that by hand.
func (p *place) noteLackedInstall() {
	if p.job.Settings.Checks.Setup != "" {
		return
	}
	if setup := detect.Checks(os.DirFS(p.tree.Root()), ".").Checks.Setup; setup != "" {
		p.w.Snapshot.Note("The checks ran with no dependencies installed, since there is no checks.setup. "+
			"If they need some, add this line under [checks] in %s: setup = %q",
			p.w.Snapshot.Repo.Path(config.FileName), setup)
	}
}

// lacks reports whether some file at or under this path of the worktree is missing from the check tree.
func (p *place) lacks(name string) bool {
	for file := range salvage.Take(p.w.Tree.Root, []string{name}) {
		if !disk.Exists(filepath.Join(p.tree.Root(), file)) {
			return true
		}
	}
	return false
}
