// Package checktree manages the check trees: a few checkouts in the user's cache, in which a check gives the same
// result as in a fresh clone. Between uses, a tree keeps only what setup made and the tools' build caches.
package checktree

import (
	"context"
	"errors"
	"math"
	"os"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/runner"
)

// Tree is a check tree, leased to one command. A command must hold only one lease at a time and run no other check
// meanwhile, or it could deadlock on itself.
type Tree struct {
	job     runner.Job
	folder  folder
	root    string
	session *runner.Session
	record  record
	// held is what the last Hold put there.
	held *contents
	// spoiled is true once a command was interrupted in the tree, which may have left files half written.
	spoiled bool
}

// record is the state that is saved between two uses of a tree.
type record struct {
	// Attributes digests the .gitattributes files, by which git converted the others.
	Attributes string `json:"attributes"`
	// Manifests is what manifestsOf gave for the files.
	Manifests string `json:"manifests"`
	// Names digests the names of the files.
	Names string `json:"names"`
	// Submodules lists those that notch checked out.
	Submodules []string `json:"submodules"`
	// Install is nil until setup has passed.
	Install *install `json:"install"`
}

// Lease waits for a free check tree. The caller calls Hold before Run, and closes the tree.
func Lease(ctx context.Context, job runner.Job) (*Tree, error) {
	r := job.Snapshot.Repo
	t := &Tree{job: job}
	maxTrees := t.maxTrees()
	if runner.StartedByCheck(r) {
		maxTrees = math.MaxInt
	}
	f, err := takeFolder(ctx, r, maxTrees)
	if err != nil && ctx.Err() == nil {
		err = job.BadCache(err)
	}
	if err != nil {
		return nil, err
	}
	t.session, err = runner.Open(ctx, job, f.root(r))
	if err != nil {
		f.lock.Release()
		return nil, err
	}
	if err := t.enter(f); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// maxTrees returns how many trees the repository may have: one more than may run tests at once, so that the next task
// can be set up meanwhile.
func (t *Tree) maxTrees() int { return max(t.job.Settings.Checks.Parallel, 1) + 1 }

// enter switches the tree to a folder that the caller has just locked.
func (t *Tree) enter(f folder) error {
	r := t.job.Snapshot.Repo
	t.folder, t.root, t.held = f, f.root(r), nil
	if err := f.markUsed(r); err != nil {
		return t.job.BadCache(err)
	}
	own, expired := folders(r)
	_, _ = remove(expired) // the next lease tries again, and `doctor --fix` says what is in the way
	var found bool
	t.record, found = disk.ReadNote[record](f.file(recordFile))
	t.spoiled = !found || disk.Exists(f.file(busyFile))
	var roots []string
	for _, path := range own {
		roots = append(roots, folder{path: path}.root(r))
	}
	t.session.MoveTo(t.root, roots)
	return nil
}

// Root returns the folder of the tree's files. Hold may change it.
func (t *Tree) Root() string { return t.root }

// NameTask sets NOTCH_TASK for the next checks, in a job that runs those of several tasks.
func (t *Tree) NameTask(id plan.ID) { t.session.Task = id }

// Close gives the tree back, with its slot and its turn at the tests.
func (t *Tree) Close() {
	t.session.Close()
	t.folder.lock.Release()
}

// Hold makes the tree a checkout of files, touching only those that differ, and runs setup if that is due. With a
// parent, files is a tree, which git shows to a check as a commit on that parent. With none, it is a commit.
//
// The result is setup's, marked as reused if it was not due, and nil if there is no such command.
// After a failed setup the tree is of no use until the next Hold.
func (t *Tree) Hold(ctx context.Context, files, parent git.OID) (setup *runner.Result, err error) {
	manifests, err := t.manifestsOf(ctx, files)
	if err != nil {
		return nil, err
	}
	if err := t.choose(manifests); err != nil {
		return nil, err
	}
	err = t.change(func() error {
		if err := t.fill(ctx, files, parent); err != nil {
			return err
		}
		t.spoiled = false
		t.record.Manifests = manifests
		setup, err = t.setUp(ctx)
		if err != nil {
			return err
		}
		return disk.WriteNote(t.folder.file(recordFile), t.record)
	})
	return setup, err
}

// fill checks the files out. It empties the tree first if that is spoiled, or if updating it in place fails.
func (t *Tree) fill(ctx context.Context, files, parent git.OID) error {
	if !t.spoiled {
		if err := t.checkOut(ctx, files, parent); err == nil || ctx.Err() != nil {
			return err
		}
	}
	t.record = record{}
	if err := t.folder.empty(); err != nil {
		return t.job.BadCache(err)
	}
	err := t.checkOut(ctx, files, parent)
	if err != nil && saysDiskIsFull(err.Error()) {
		return errors.Join(t.job.BadCache(err), t.folder.empty())
	}
	return err
}

// Run runs a check on the files that the tree holds. What earlier checks have built since Hold is still there, but no
// change of theirs to a tracked file. With a pass rate, that share of the tests is enough.
func (t *Tree) Run(ctx context.Context, c evidence.Check, passRate float64) (result runner.Result, err error) {
	// The wait comes before the tree is marked as busy, so that killing a waiting command does not spoil the tree.
	if err := t.session.AwaitTurn(ctx, c.Name); err != nil {
		return result, err
	}
	err = t.change(func() error {
		result, err = t.run(ctx, c, passRate)
		if err != nil {
			return err
		}
		return t.undoEdits(ctx, c.Name)
	})
	return result, err
}

// RunOnly is Run for a caller that needs the results of these tests alone. With none, it needs all.
func (t *Tree) RunOnly(ctx context.Context, c evidence.Check, only []results.Test) (runner.Result, error) {
	t.session.Only = only
	defer func() { t.session.Only = nil }()
	return t.Run(ctx, c, 0)
}

func (t *Tree) run(ctx context.Context, c evidence.Check, passRate float64) (runner.Result, error) {
	result, err := t.session.Run(ctx, c, passRate)
	if result.Recorded.TimedOut || result.Recorded.Exit != 0 && saysDiskIsFull(result.Tail) {
		t.spoiled = true
	}
	return result, err
}

func saysDiskIsFull(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "no space left on device") || strings.Contains(text, "disk quota exceeded")
}

// change runs work while the tree is marked as busy. The mark is removed only on success, so that the next user
// rebuilds a tree that was left in an unknown state.
func (t *Tree) change(work func() error) error {
	if !t.folder.lock.Holds() {
		return t.deleted()
	}
	if err := os.WriteFile(t.folder.file(busyFile), nil, 0o666); err != nil {
		return t.job.BadCache(err)
	}
	err := work()
	if !t.folder.lock.Holds() {
		return t.deleted()
	}
	if err != nil || t.spoiled {
		t.spoiled = true
		return err
	}
	return os.Remove(t.folder.file(busyFile))
}

func (t *Tree) deleted() error {
	return fault.Busy(errcode.BadCache, "the check tree in %s was deleted while it was in use, "+
		"so no result is recorded. Nothing is lost: the next run makes a new one", t.folder.path).
		WithFix("%s", t.job.Again())
}
