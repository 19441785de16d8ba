package snapshots

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/submodule"
)

// Snapshot is the content of a checkout's working files, committed or not.
type Snapshot struct {
	Whole git.OID // the tree that committing everything would give
	Code  git.OID // Whole less the state files
	// Unseen lists the nested repositories and submodules that hold content no tree of this repository can.
	Unseen []string
	// Strays lists the files in submodules that are not checked out.
	Strays []string
	// Lagging lists the submodules whose checkouts are behind the index, or beside it. They count as the index has them.
	Lagging []string
}

// Scope says what a snapshot treats specially.
type Scope struct {
	IsState func(path string) bool
	Base    git.OID
	// Frozen paths count as they are in Base, whatever the working files hold.
	Frozen []string
	// Scratch paths count as absent, unless Base tracks them.
	Scratch []string
	// Withhold, if set, is given the untracked files at each snapshot. Those that it returns count as absent, unread.
	Withhold func(untracked []string) map[string]bool
}

// Snapshotter takes snapshots of one checkout on a private index, so the user's is never written.
type Snapshotter struct {
	checkout git.Checkout
	scope    Scope
	dir      string
	skip     map[string]bool
	last     Snapshot
	state    []string // the state files in it
}

// New returns a camera, which the caller closes.
func New(ctx context.Context, c git.Checkout, scope Scope) (*Snapshotter, error) {
	dir, err := os.MkdirTemp("", "notch-index-")
	if err != nil {
		return nil, err
	}
	camera := &Snapshotter{checkout: c, scope: scope, dir: dir, skip: map[string]bool{}}
	if err = copyIndex(filepath.Join(c.GitDir, "index"), camera.index()); err == nil {
		err = camera.leaveOut(ctx)
	}
	if err != nil {
		camera.Close()
		return nil, err
	}
	return camera, nil
}

// Close removes the private index.
func (k *Snapshotter) Close() { _ = os.RemoveAll(k.dir) }

func (k *Snapshotter) index() string { return filepath.Join(k.dir, "index") }

func (k *Snapshotter) git(args ...string) git.Call {
	return k.checkout.Command(args...).OnIndex(k.index()).WithoutHooks()
}

// Whole returns the working files as they are now, but for Code. When nothing
// changed since the last snapshot it costs one git call.
func (k *Snapshotter) Whole(ctx context.Context) (Snapshot, error) {
	found, err := k.survey(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	if k.last.Unseen, k.last.Strays, err = k.inSubmodules(ctx, found.links); err != nil {
		return Snapshot{}, err
	}
	k.last.Unseen, k.last.Lagging = append(k.last.Unseen, found.nested...), found.lagging
	if k.last.Whole != "" && len(found.changed) == 0 {
		return k.last, nil
	}
	if err := k.forget(ctx, k.index(), found.hidden); err != nil {
		return Snapshot{}, err
	}
	if len(found.changed) > 0 {
		if err := k.stage(ctx, found.changed); err != nil {
			return Snapshot{}, err
		}
	}
	k.state = found.state
	k.last.Whole, err = k.git("write-tree").Oid(ctx)
	return k.last, err
}

// stage reads files into the private index. core.safecrlf is for the user's files, not for those that notch writes.
func (k *Snapshotter) stage(ctx context.Context, paths []string) error {
	update := k.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	err := update.Paths(paths).Run(ctx)
	if work := slices.DeleteFunc(slices.Clone(paths), k.scope.IsState); err != nil && len(work) < len(paths) {
		if len(work) > 0 {
			if err := update.Paths(work).Run(ctx); err != nil {
				return err
			}
		}
		return update.AnyLineEnds().Paths(paths).Run(ctx)
	}
	return err
}

// findings sorts the paths of a checkout by what a snapshot must do with them.
type findings struct {
	changed []string
	hidden  []string // marked assume-unchanged or skip-worktree, so git would miss an edit
	state   []string
	nested  []string
	links   []string
	lagging []string
}

func (k *Snapshotter) survey(ctx context.Context) (findings, error) {
	records, err := k.git("ls-files", "-z", "-v", "--stage", "--cached", "--modified", "--others", "--exclude-standard").Records(ctx)
	var f findings
	var fresh []string
	for _, record := range records {
		tag, path := record[0], record[2:]
		link, isLink := submodule.Link{}, false
		if tag != '?' {
			link, isLink = submodule.LinkIn(path)
			_, path, _ = strings.Cut(path, "\t")
		}
		if isLink && tag != 'C' && !k.skip[path] {
			f.links = append(f.links, path)
		}
		if k.scope.IsState(path) {
			f.state = append(f.state, path)
		}
		switch {
		case tag == 'H' || k.skip[path]:
		case isLink && tag == 'C' && submodule.Lags(ctx, k.checkout, link):
			f.lagging = append(f.lagging, path)
		case strings.HasSuffix(path, "/"):
			f.nested = append(f.nested, path)
		case tag == '?':
			fresh = append(fresh, path)
		case tag == 'S' || tag == 's' || tag == 'h':
			if tag == 'h' || git.Exists(filepath.Join(k.checkout.Root, path)) {
				f.hidden, f.changed = append(f.hidden, path), append(f.changed, path)
			}
		default:
			f.changed = append(f.changed, path)
		}
	}
	if k.scope.Withhold != nil {
		withheld := k.scope.Withhold(fresh)
		fresh = slices.DeleteFunc(fresh, func(path string) bool { return withheld[path] })
	}
	// Removals go first, so that a file may give way to a folder of its name.
	f.changed = append(f.changed, fresh...)
	return f, err
}

// inSubmodules returns the submodules that have uncommitted content, and the files in those that are not checked out.
func (k *Snapshotter) inSubmodules(ctx context.Context, links []string) (dirty, strays []string, err error) {
	for _, name := range links {
		strays = append(strays, slices.DeleteFunc(submodule.Strays(ctx, k.checkout, name), func(file string) bool { return k.skip[file] })...)
	}
	if !slices.ContainsFunc(links, func(name string) bool { _, checkedOut := submodule.At(k.checkout, name); return checkedOut }) {
		return nil, strays, nil
	}
	records, err := k.git("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none").Records(ctx)
	for _, record := range records {
		// The third field is S<c><m><u> for a submodule: moved, modified, with untracked files.
		fields := strings.SplitN(record, " ", 9)
		if len(fields) == 9 && fields[0] == "1" && strings.ContainsAny(fields[2], "MU") && !k.skip[fields[8]] {
			dirty = append(dirty, fields[8])
		}
	}
	return dirty, strays, err
}

// leaveOut sets the frozen and scratch paths to what the base holds.
func (k *Snapshotter) leaveOut(ctx context.Context) error {
	if len(k.scope.Frozen)+len(k.scope.Scratch) == 0 {
		return nil
	}
	records, err := k.git("ls-tree", "-r", "-z", string(k.scope.Base)).Records(ctx)
	if err != nil {
		return err
	}
	inBase := make(map[string]string, len(records))
	for _, record := range records {
		_, path, _ := strings.Cut(record, "\t")
		inBase[path] = record
	}
	var absent, entries []string
	for i, path := range slices.Concat(k.scope.Frozen, k.scope.Scratch) {
		switch entry, tracked := inBase[path]; {
		case !tracked:
			k.skip[path], absent = true, append(absent, path)
		case i < len(k.scope.Frozen):
			k.skip[path], entries = true, append(entries, entry)
		}
	}
	if err := k.forget(ctx, k.index(), absent); err != nil || len(entries) == 0 {
		return err
	}
	return k.git("update-index", "-z", "--index-info").Paths(entries).Run(ctx)
}

// Code returns the last whole tree less the state files.
func (k *Snapshotter) Code(ctx context.Context) (git.OID, error) {
	if len(k.state) == 0 {
		return k.last.Whole, nil
	}
	index := filepath.Join(k.dir, "code")
	if err := copyIndex(k.index(), index); err != nil {
		return "", err
	}
	if err := k.forget(ctx, index, k.state); err != nil {
		return "", err
	}
	return k.git("write-tree").OnIndex(index).Oid(ctx)
}

func (k *Snapshotter) forget(ctx context.Context, index string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return k.git("update-index", "--force-remove", "-z", "--stdin").OnIndex(index).Paths(paths).Run(ctx)
}

// copyIndex keeps the time of the original. git trusts an entry's size and time
// only when the index is newer, so a fresh copy would hide a quick same-size edit.
func copyIndex(from, to string) error {
	info, statErr := os.Stat(from)
	data, readErr := os.ReadFile(from)
	if err := errors.Join(statErr, readErr); err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
