// Package snapshots owns turning a checkout's working files into git trees, without writing the user's index.
package snapshots

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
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
	// Lagging lists the submodules whose checked-out commit does not contain the one in the index. The snapshot takes
	// the index's commit.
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

// New returns a Snapshotter, which the caller closes.
func New(ctx context.Context, c git.Checkout, scope Scope) (*Snapshotter, error) {
	dir, err := os.MkdirTemp("", "notch-index-")
	if err != nil {
		return nil, err
	}
	s := &Snapshotter{checkout: c, scope: scope, dir: dir, skip: map[string]bool{}}
	// git trusts an entry's size and time only when the index is newer, so a fresh copy would hide a quick edit.
	if err := disk.CopyWithTime(filepath.Join(c.GitDir, "index"), s.index()); err != nil {
		s.Close()
		return nil, err
	}
	if err := s.leaveOut(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close removes the private index.
func (s *Snapshotter) Close() { _ = os.RemoveAll(s.dir) }

func (s *Snapshotter) index() string { return filepath.Join(s.dir, "index") }

func (s *Snapshotter) git(args ...string) git.Call {
	return s.checkout.Command(args...).OnIndex(s.index()).WithoutHooks()
}

// Whole takes a snapshot of the working files. It does not fill in Snapshot.Code; see the method Code. When nothing has
// changed since the last snapshot, it costs one git call.
func (s *Snapshotter) Whole(ctx context.Context) (Snapshot, error) {
	found, err := s.survey(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	dirty, strays, err := s.inSubmodules(ctx, found.links)
	if err != nil {
		return Snapshot{}, err
	}
	s.last.Unseen = slices.Concat(dirty, found.nested)
	s.last.Strays = strays
	s.last.Lagging = found.lagging
	if s.last.Whole != "" && len(found.changed) == 0 {
		return s.last, nil
	}
	if err := s.forget(ctx, s.index(), found.hidden); err != nil {
		return Snapshot{}, err
	}
	if len(found.changed) > 0 {
		if err := s.stage(ctx, found.changed); err != nil {
			return Snapshot{}, err
		}
	}
	s.state = found.state
	s.last.Whole, err = s.git("write-tree").OID(ctx)
	return s.last, err
}

// stage reads files into the private index. core.safecrlf may refuse the user's files, but not the state files that
// notch writes.
func (s *Snapshotter) stage(ctx context.Context, paths []string) error {
	update := s.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	err := update.Paths(paths).Run(ctx)
	work := slices.DeleteFunc(slices.Clone(paths), s.scope.IsState)
	if err == nil || len(work) == len(paths) {
		return err
	}
	if len(work) > 0 {
		if err := update.Paths(work).Run(ctx); err != nil {
			return err
		}
	}
	return update.AnyLineEnds().Paths(paths).Run(ctx)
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

func (s *Snapshotter) survey(ctx context.Context) (findings, error) {
	records, err := s.git("ls-files", "-z", "-v", "--stage", "--cached", "--modified", "--others").
		With("--exclude-standard").Records(ctx)
	var f findings
	var fresh []string
	for _, record := range records {
		tag, path := record[0], record[2:]
		var link submodule.Link
		var isLink bool
		if tag != '?' {
			link, isLink = submodule.LinkIn(path)
			_, path, _ = strings.Cut(path, "\t")
		}
		if isLink && tag != 'C' && !s.skip[path] {
			f.links = append(f.links, path)
		}
		if s.scope.IsState(path) {
			f.state = append(f.state, path)
		}
		switch {
		case tag == 'H' || s.skip[path]:
		case isLink && tag == 'C' && submodule.IsBehind(ctx, s.checkout, link):
			f.lagging = append(f.lagging, path)
		case strings.HasSuffix(path, "/"):
			f.nested = append(f.nested, path)
		case tag == '?':
			fresh = append(fresh, path)
		case tag == 'S' || tag == 's' || tag == 'h':
			if tag == 'h' || disk.Exists(filepath.Join(s.checkout.Root, path)) {
				f.hidden = append(f.hidden, path)
				f.changed = append(f.changed, path)
			}
		default:
			f.changed = append(f.changed, path)
		}
	}
	if s.scope.Withhold != nil {
		withheld := s.scope.Withhold(fresh)
		fresh = slices.DeleteFunc(fresh, func(path string) bool { return withheld[path] })
	}
	// Removals go first, so that a file may give way to a folder of its name.
	f.changed = append(f.changed, fresh...)
	return f, err
}

// inSubmodules returns the submodules that have uncommitted content, and the files in those that are not checked out.
func (s *Snapshotter) inSubmodules(ctx context.Context, links []string) (dirty, strays []string, err error) {
	anyCheckedOut := false
	for _, name := range links {
		strays = append(strays, submodule.Strays(ctx, s.checkout, name)...)
		if _, checkedOut := submodule.At(s.checkout, name); checkedOut {
			anyCheckedOut = true
		}
	}
	strays = slices.DeleteFunc(strays, func(file string) bool { return s.skip[file] })
	if !anyCheckedOut {
		return nil, strays, nil
	}
	records, err := s.git("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none").Records(ctx)
	for _, record := range records {
		// The third field is S<c><m><u> for a submodule: moved, modified, with untracked files.
		fields := strings.SplitN(record, " ", 9)
		if len(fields) == 9 && fields[0] == "1" && strings.ContainsAny(fields[2], "MU") && !s.skip[fields[8]] {
			dirty = append(dirty, fields[8])
		}
	}
	return dirty, strays, err
}

// leaveOut sets the frozen and scratch paths to what the base holds.
func (s *Snapshotter) leaveOut(ctx context.Context) error {
	if len(s.scope.Frozen)+len(s.scope.Scratch) == 0 {
		return nil
	}
	records, err := s.git("ls-tree", "-r", "-z", string(s.scope.Base)).Records(ctx)
	if err != nil {
		return err
	}
	inBase := make(map[string]string, len(records))
	for _, record := range records {
		_, path, _ := strings.Cut(record, "\t")
		inBase[path] = record
	}
	var absent, entries []string
	for i, path := range slices.Concat(s.scope.Frozen, s.scope.Scratch) {
		entry, tracked := inBase[path]
		switch {
		case !tracked:
			s.skip[path] = true
			absent = append(absent, path)
		case i < len(s.scope.Frozen):
			s.skip[path] = true
			entries = append(entries, entry)
		}
	}
	if err := s.forget(ctx, s.index(), absent); err != nil || len(entries) == 0 {
		return err
	}
	return s.git("update-index", "-z", "--index-info").Paths(entries).Run(ctx)
}

// Code returns the last whole tree less the state files.
func (s *Snapshotter) Code(ctx context.Context) (git.OID, error) {
	if len(s.state) == 0 {
		return s.last.Whole, nil
	}
	index := filepath.Join(s.dir, "code")
	if err := disk.CopyWithTime(s.index(), index); err != nil {
		return "", err
	}
	if err := s.forget(ctx, index, s.state); err != nil {
		return "", err
	}
	return s.git("write-tree").OnIndex(index).OID(ctx)
}

func (s *Snapshotter) forget(ctx context.Context, index string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return s.git("update-index", "--force-remove", "-z", "--stdin").OnIndex(index).Paths(paths).Run(ctx)
}
