package checktree

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/manifest"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/runner"
)

// maxSaved bounds the copies of what setup wrote. If a check changes a file beyond that, setup runs again.
const maxSaved = 64 << 20

// install is what a run of setup has left in a tree.
type install struct {
	// Inputs digests all that it depends on.
	Inputs string `json:"inputs"`
	// Sources lists the folders of the project, and patterns of its files, that it has copied, or generated code from.
	Sources []string `json:"sources,omitempty"`
	// Made holds the files and folders that it wrote, but nothing inside a dependency folder or a cache.
	Made map[string]stamp `json:"made"`
	// Dependencies digests what the dependency folders hold.
	Dependencies string `json:"dependencies,omitempty"`
	// Overwritten holds those among them that are tracked or copied.
	Overwritten map[string]bool `json:"overwritten,omitempty"`
}

// stamp changes when a file is written. A folder's stamp is constant, and that of a missing file is zero.
type stamp struct {
	Folder   bool  `json:"folder,omitempty"`
	Size     int64 `json:"size,omitempty"`
	Modified int64 `json:"modified,omitempty"`
}

func stampOf(info fs.FileInfo) stamp {
	if info.IsDir() {
		return stamp{Folder: true}
	}
	return stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

func (t *Tree) stampAt(name string) stamp {
	info, err := os.Lstat(t.path(name))
	if err != nil {
		return stamp{}
	}
	return stampOf(info)
}

// setupCommand is "" if there is none, or if a person has excused it.
func (t *Tree) setupCommand() string {
	if t.job.Snapshot.Replayed[t.job.ID].Excuses(evidence.CheckSetup) {
		return ""
	}
	return t.job.Settings.Checks.Setup
}

// inputs digests the current content of everything that the given install depends on.
func (t *Tree) inputs(like *install) string {
	return manifest.DigestOf(t.held.readBySetup, t.held.versions, func(name string) bool {
		holds := func(source string) bool {
			matches, _ := path.Match(source, name)
			return matches || source == "." || strings.HasPrefix(name+"/", source+"/")
		}
		return like.Overwritten[name] || slices.Contains(t.held.unfilled, name) ||
			slices.ContainsFunc(like.Sources, holds)
	})
}

// text reads only tracked files, since a tree gets its copies after it has been tidied.
func (t *Tree) text(name string) string {
	if _, copied := t.held.copied[name]; copied {
		return ""
	}
	return manifest.TextOf(t.path(name))
}

// sourcesOf returns the parts of the project that setup has copied, or has generated code from.
func (t *Tree) sourcesOf(made *install) []string {
	project := manifest.Project{Files: slices.Sorted(maps.Keys(t.held.versions)), Text: t.text}
	names := slices.Sorted(maps.Keys(made.Made))
	copied := manifest.CopiedSources(t.Root(), slices.Values(names), slices.Values(project.Files))
	for _, cloned := range t.held.unfilled {
		names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, cloned+"/") })
	}
	return append(copied, project.GeneratedFrom(names, t.job.Settings.Checks.Test)...)
}

func (t *Tree) isAsSetupLeftIt(name string) bool {
	if t.record.Install == nil {
		return false
	}
	left, made := t.record.Install.Made[name]
	return made && left == t.stampAt(name)
}

// restore puts one file back as setup left it. It fails if none was saved.
func (t *Tree) restore(name string) error {
	if t.isAsSetupLeftIt(name) {
		return nil
	}
	return disk.CopyWithTime(t.folder.file(savedDir, name), t.path(name))
}

// overwriteAsSetupDid repeats the edits of setup to tracked and copied files, which each checkout undoes.
func (t *Tree) overwriteAsSetupDid() error {
	if t.record.Install == nil {
		return nil
	}
	for name := range t.record.Install.Overwritten {
		if err := t.restore(name); err != nil {
			return err
		}
	}
	return nil
}

// setUp runs setup, unless the tree still has the install that it would make.
func (t *Tree) setUp(ctx context.Context) (*runner.Result, error) {
	c := evidence.Check{Name: evidence.CheckSetup, Command: t.setupCommand()}
	if c.Command == "" {
		// A check may install for itself, and that too must go when a manifest changes.
		t.record.Install = &install{Inputs: t.inputs(&install{})}
		return nil, nil
	}
	if t.record.Install != nil {
		reused := evidence.Result{Check: c.Masked(), Reused: true}
		return &runner.Result{Recorded: reused, Report: reply.CheckOf(reused)}, nil
	}
	caches := slices.DeleteFunc(slices.Clone(t.held.untracked), func(name string) bool {
		return !disk.Exists(t.path(name)) || !isBuildCache(t.Root(), name)
	})
	result, err := t.run(ctx, c, 0)
	if err != nil || result.Recorded.Outcome() != evidence.Passed {
		// A failed setup may have damaged the caches, and its changes cannot be told from their earlier content.
		t.spoiled = true
		return &result, err
	}
	return &result, t.noteInstall(ctx, caches)
}

// noteInstall records what setup has just written. The caches were there before it ran.
func (t *Tree) noteInstall(ctx context.Context, caches []string) error {
	written, err := t.modified(ctx)
	if err != nil {
		return err
	}
	for _, p := range t.held.parts {
		listing, err := p.List(ctx)
		if err != nil {
			return err
		}
		written = append(written, p.names(listing.Untracked)...)
	}
	for _, name := range t.held.unfilled {
		written = append(written, t.children(name)...)
	}
	made := &install{Made: map[string]stamp{}, Overwritten: map[string]bool{}}
	for _, name := range written {
		if !slices.Contains(caches, name) {
			t.noteMade(made, name)
		}
	}
	made.Sources = t.sourcesOf(made)
	made.Inputs = t.inputs(made)
	made.Dependencies = t.digestDependencies(made)
	t.record.Install = made
	return t.save(made)
}

func (t *Tree) noteMade(made *install, name string) {
	now := t.stampAt(name)
	if now == (stamp{}) || now == t.held.copied[name] || path.Base(name) == bytecode {
		return
	}
	made.Made[name] = now
	if _, known := t.held.versions[name]; known {
		made.Overwritten[name] = true
	}
	if now.Folder && !isKeptWhole(t.Root(), name) {
		for _, child := range t.children(name) {
			t.noteMade(made, child)
		}
	}
}

// save copies the files that setup wrote, so that a check which writes to one, as a build or a test's database does,
// does not cost an install.
func (t *Tree) save(made *install) error {
	if err := disk.RemoveAll(t.folder.file(savedDir)); err != nil {
		return err
	}
	room := int64(maxSaved)
	for name, left := range made.Made {
		info, err := os.Lstat(t.path(name))
		if err != nil || !info.Mode().IsRegular() || left.Size > room && !made.Overwritten[name] {
			continue
		}
		room -= left.Size
		if err := disk.CopyWithTime(t.path(name), t.folder.file(savedDir, name)); err != nil {
			return err
		}
	}
	return nil
}
