package checktree

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/replica"
	"github.com/notch/notch/internal/git/submodule"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/manifest"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/worktree"
)

// contents is what a tree holds. Every name is a slash path from its root, also inside a submodule.
type contents struct {
	// parts has the project first, and then its submodules.
	parts []part
	// versions maps each tracked or copied file to a value that changes with its content.
	versions map[string]string
	copied   map[string]stamp
	// readBySetup digests the setup command and what it may read, as that was before setup wrote to any of it.
	readBySetup string
	// unfilled lists the submodules that no checkout here has. They are empty, as in a clone, unless setup fills them.
	unfilled []string
	// untracked lists the untracked paths. A folder with no tracked file is listed instead of its contents.
	untracked []string
}

// part is the project, or one of its submodules.
type part struct {
	replica.Replica
	path  string
	files git.OID
}

func (t *Tree) path(name string) string { return filepath.Join(t.Root(), name) }

// checkOut leaves the tree with those files, the copies, and what may stay from earlier uses.
func (t *Tree) checkOut(ctx context.Context, files, parent git.OID) error {
	if err := t.writeAll(ctx, files, parent); err != nil {
		return err
	}
	attributes := manifest.DigestOf("", t.held.versions, func(name string) bool {
		return path.Base(name) == ".gitattributes"
	})
	if t.record.Attributes != "" && t.record.Attributes != attributes {
		// git converts only the files that it writes, and with no index it writes them all.
		if err := disk.RemoveAll(t.folder.file(indexDir)); err != nil {
			return err
		}
		if err := t.writeAll(ctx, files, parent); err != nil {
			return err
		}
	}
	t.record.Attributes = attributes
	if err := t.forgetDroppedSubmodules(); err != nil {
		return err
	}
	if err := t.findCopies(); err != nil {
		return err
	}
	t.held.readBySetup = manifest.Digest(t.setupCommand(), t.held.versions, t.text)
	if err := t.tidy(); err != nil {
		return err
	}
	return t.copyIn()
}

func (t *Tree) writeAll(ctx context.Context, files, parent git.OID) error {
	home := t.job.Snapshot.Repo.Home
	t.held = &contents{versions: map[string]string{}, copied: map[string]stamp{}}
	return t.write(ctx, t.partAt("", home, files), parent, slices.Compact([]git.Checkout{t.job.Work, home}))
}

func (t *Tree) partAt(name string, source git.Checkout, files git.OID) part {
	index := t.folder.file(indexDir, fmt.Sprintf("%x", sha256.Sum256([]byte(name))))
	return part{Replica: replica.Replica{Source: source, Root: t.path(name), Index: index}, path: name, files: files}
}

// write checks a part out, with its submodules. Their commits come from the same part of the user's checkouts.
func (t *Tree) write(ctx context.Context, p part, parent git.OID, checkouts []git.Checkout) error {
	if disk.Exists(p.Root) && !disk.IsFolder(p.Root) {
		if err := os.Remove(p.Root); err != nil {
			return err
		}
	}
	if err := p.Write(ctx, p.files); err != nil {
		return err
	}
	list := background.Start(func() (replica.Listing, error) { return p.List(ctx) })
	if err := p.MakeRepository(ctx, p.files, parent); err != nil {
		return err
	}
	listing, err := list()
	if err != nil {
		return err
	}
	t.held.parts = append(t.held.parts, p)
	t.held.untracked = append(t.held.untracked, p.names(listing.Untracked)...)
	for name, blob := range listing.Files {
		t.held.versions[path.Join(p.path, name)] = string(blob)
	}
	for _, link := range listing.Links {
		if err := t.writeSubmodule(ctx, path.Join(p.path, link.Path), link, checkouts); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) writeSubmodule(ctx context.Context, name string, link submodule.Link, parents []git.Checkout) error {
	source, found := submodule.RepositoryWith(ctx, link, parents)
	if !found {
		t.held.unfilled = append(t.held.unfilled, name)
		t.held.untracked = append(t.held.untracked, t.children(name)...)
		return nil
	}
	var checkouts []git.Checkout
	for _, parent := range parents {
		if sub, checkedOut := submodule.At(parent, link.Path); checkedOut {
			checkouts = append(checkouts, sub)
		}
	}
	return t.write(ctx, t.partAt(name, source, link.Commit), "", checkouts)
}

func (p part) names(inside []string) []string {
	names := make([]string, len(inside))
	for i, name := range inside {
		names[i] = path.Join(p.path, name)
	}
	return names
}

// children returns nothing for a link, which may lead out of the tree.
func (t *Tree) children(folder string) []string {
	if !disk.IsFolder(t.path(folder)) {
		return nil
	}
	entries, _ := os.ReadDir(t.path(folder))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = path.Join(folder, entry.Name())
	}
	return names
}

// forgetDroppedSubmodules removes the .git of each folder that is no longer a submodule, since git never lists those as
// untracked.
func (t *Tree) forgetDroppedSubmodules() error {
	var now []string
	for _, p := range t.held.parts[1:] {
		now = append(now, p.path)
	}
	for _, name := range t.record.Submodules {
		gitDir := path.Join(name, ".git")
		if slices.Contains(now, name) || !disk.IsFolder(t.path(name)) || repo.Confine(t.Root(), gitDir) != nil {
			continue
		}
		if err := disk.RemoveAll(t.path(gitDir)); err != nil {
			return err
		}
	}
	t.record.Submodules = now
	return nil
}

// findCopies notes the files of home that `copy` names, and that the tree does not track.
func (t *Tree) findCopies() error {
	s := t.job.Snapshot
	names, err := worktree.FilesToCopy(s)
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, tracked := t.held.versions[name]; tracked {
			continue
		}
		info, err := os.Stat(s.Repo.Path(name))
		if err != nil {
			return err
		}
		t.held.copied[name] = stampOf(info)
		t.held.versions[name] = fmt.Sprint(stampOf(info))
	}
	return nil
}

// copyIn leaves a copy alone if it is up to date, or if setup has written to it.
func (t *Tree) copyIn() error {
	for name, atHome := range t.held.copied {
		if t.stampAt(name) == atHome || t.isAsSetupLeftIt(name) || repo.Confine(t.Root(), path.Dir(name)) != nil {
			continue
		}
		if err := disk.CopyWithTime(t.job.Snapshot.Repo.Path(name), t.path(name)); err != nil {
			return err
		}
	}
	return nil
}

// modified returns the tracked files that are not as git wrote them.
func (t *Tree) modified(ctx context.Context) ([]string, error) {
	var all []string
	for _, p := range t.held.parts {
		names, err := p.Modified(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, p.names(names)...)
	}
	return slices.DeleteFunc(all, func(name string) bool { return disk.IsFolder(t.path(name)) }), nil
}

// undoEdits restores the tracked files that a check has changed. Those edits will not land, so a later check must not
// pass because of them.
func (t *Tree) undoEdits(ctx context.Context, by evidence.CheckName) error {
	edited, err := t.modified(ctx)
	edited = slices.DeleteFunc(edited, t.isAsSetupLeftIt)
	if err != nil || len(edited) == 0 {
		return err
	}
	for _, p := range t.held.parts {
		if err := p.Write(ctx, p.files); err != nil {
			return err
		}
	}
	if by != evidence.CheckFormat {
		t.job.Snapshot.Note("Check %s changed these files in its check tree, and that change is dropped: %s. "+
			"If it should land, make it in your own files, or in checks.format.", by, prose.SomeOf(edited))
	}
	return t.overwriteAsSetupDid()
}
