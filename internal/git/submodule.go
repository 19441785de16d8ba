package git

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const linkMode = "160000"

// Link is a submodule as an index or a tree records it.
type Link struct {
	Path   string
	Commit OID
}

// linkIn reads an entry of `ls-files --stage`.
func linkIn(entry string) (Link, bool) {
	rest, isLink := strings.CutPrefix(entry, linkMode+" ")
	if !isLink {
		return Link{}, false
	}
	commit, rest, _ := strings.Cut(rest, " ")
	_, name, _ := strings.Cut(rest, "\t")
	return Link{Path: name, Commit: OID(commit)}, true
}

// Links returns the submodules in the index. Where there is no sign of any, it starts no process.
func (c Checkout) Links() ([]Link, error) {
	if !exists(filepath.Join(c.Root, ".gitmodules")) && !exists(c.modules()) {
		return nil, nil
	}
	entries, err := c.git("ls-files", "-z", "--stage").records()
	var links []Link
	for _, entry := range entries {
		if link, isLink := linkIn(entry); isLink {
			links = append(links, link)
		}
	}
	return links, err
}

// modules is where git keeps the repositories of this checkout's submodules.
func (c Checkout) modules() string { return filepath.Join(c.GitDir, "modules") }

// Submodule returns the checkout of the submodule at a path, if it has one.
func (c Checkout) Submodule(name string) (Checkout, bool) {
	root := filepath.Join(c.Root, name)
	sub, found := At(root)
	return sub, found && c.Root != "" && sub.Root == root
}

// Declares reports whether .gitmodules says where the submodule at a path comes from.
func (c Checkout) Declares(name string) bool {
	records, _ := c.git("config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`).records()
	return slices.ContainsFunc(records, func(record string) bool { return strings.HasSuffix(record, "\n"+name) })
}

// Strays returns the files in the folder of a submodule that is not checked out. git sees none of them.
func (c Checkout) Strays(name string) []string {
	if _, checkedOut := c.Submodule(name); checkedOut || !isFolder(filepath.Join(c.Root, name)) {
		return nil
	}
	var files []string
	_ = fs.WalkDir(os.DirFS(c.Root), name, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, file)
		}
		return nil
	})
	if len(files) == 0 {
		return nil
	}
	ignored, _ := c.git("check-ignore", "--no-index", "-z", "--stdin").paths(files).records()
	slices.Sort(ignored)
	return slices.DeleteFunc(files, func(file string) bool { _, found := slices.BinarySearch(ignored, file); return found })
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// lags reports whether a submodule is checked out at a commit that does not build on the recorded one. A merge or
// a rebase moves only the record, so this is what one leaves, and taking it for an edit would undo somebody's update.
func (c Checkout) lags(link Link) bool {
	sub, checkedOut := c.Submodule(link.Path)
	return checkedOut && !sub.Contains("HEAD", link.Commit)
}

// Follow checks out, in each submodule that is at the commit which from records, the one that to records. It looks
// for that commit in the same submodule of donor, then on the submodule's origin. It overwrites no uncommitted
// file, and returns the submodules that it could not move.
func (c Checkout) Follow(ctx context.Context, from, to OID, donor Checkout) (stuck []string, err error) {
	if !exists(filepath.Join(c.Root, ".gitmodules")) {
		return nil, nil
	}
	changes, err := c.Diff(from, to)
	for _, change := range changes {
		sub, checkedOut := c.Submodule(change.Path)
		if change.LinkFrom == "" || change.LinkTo == "" || !checkedOut {
			continue
		}
		if at, _, _ := sub.Resolve("HEAD"); at != change.LinkFrom {
			continue
		}
		source, _ := donor.Submodule(change.Path)
		if !sub.obtain(ctx, change.LinkTo, source) ||
			sub.git("checkout", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", "--detach", string(change.LinkTo), "--").run() != nil {
			stuck = append(stuck, change.Path)
			continue
		}
		below, err := sub.Follow(ctx, change.LinkFrom, change.LinkTo, source)
		if err != nil {
			return nil, err
		}
		for _, name := range below {
			stuck = append(stuck, path.Join(change.Path, name))
		}
	}
	return stuck, err
}

// obtain reports whether the repository has a commit, or has now fetched it. One from source may be nowhere else, so it gets a ref.
func (c Checkout) obtain(ctx context.Context, commit OID, source Checkout) bool {
	fetch := []string{"fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--"}
	if !c.Has(commit) && source.Root != "" {
		_ = c.git(append(fetch, source.GitDir, string(commit)+":refs/notch/landed/"+string(commit))...).withoutHooks().run()
	}
	if !c.Has(commit) {
		_, _ = c.Remote("origin").talk(ctx, c.git(append(fetch, "origin", string(commit))...).withoutHooks(), silence)
	}
	return c.Has(commit)
}

// Unpushed reports whether no branch of a remote, as last seen, holds the commit.
func (c Checkout) Unpushed(commit OID) bool {
	out, err := c.git("rev-list", "--max-count=1", string(commit), "--not", "--remotes", "--").line()
	return err == nil && out != ""
}

// Submodules returns the submodules that are checked out, at any depth, by their paths.
func (c Checkout) Submodules() (map[string]Checkout, error) {
	links, err := c.Links()
	all := map[string]Checkout{}
	for _, link := range links {
		sub, checkedOut := c.Submodule(link.Path)
		if !checkedOut {
			continue
		}
		below, err := sub.Submodules()
		if err != nil {
			return nil, err
		}
		all[link.Path] = sub
		for name, deeper := range below {
			all[path.Join(link.Path, name)] = deeper
		}
	}
	return all, err
}

// HoldsMoreThan reports whether this repository has a commit, a stashed or abandoned one too, that neither a remote nor other has.
func (c Checkout) HoldsMoreThan(other Checkout) (bool, error) {
	const most = 100
	list := c.git("rev-list", "--reflog", "--branches", "--glob=refs/stash*", "HEAD", "--not", "--remotes", "--")
	// A retired submodule's core.worktree leads nowhere.
	list.env = []string{"GIT_DIR=" + c.GitDir, "GIT_WORK_TREE=" + c.Root}
	out, err := list.output()
	own := strings.Fields(out)
	lacks := func(commit string) bool { return other.Root == "" || !other.Has(OID(commit)) }
	return len(own) > most || slices.ContainsFunc(own, lacks), err
}

// RetiredModules returns the repositories under this worktree's git directory that are none of the known submodules', by their names.
func (c Checkout) RetiredModules(known map[string]Checkout) map[string]Checkout {
	retired := map[string]Checkout{}
	checkedOut := slices.Collect(maps.Values(known))
	_ = filepath.WalkDir(c.modules(), func(dir string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || !entry.IsDir():
		case exists(filepath.Join(filepath.Dir(dir), "objects")) && exists(filepath.Join(filepath.Dir(dir), "HEAD")) && entry.Name() != "modules":
			return fs.SkipDir
		case exists(filepath.Join(dir, "HEAD")) && !slices.ContainsFunc(checkedOut, func(sub Checkout) bool { return sub.GitDir == dir }):
			retired[strings.TrimPrefix(dir, c.modules()+string(filepath.Separator))] = Checkout{Root: dir, GitDir: dir, CommonDir: dir}
		}
		return nil
	})
	return retired
}

// EmptyDropped empties the folder of each submodule that from records and to does not, unless that would lose
// anything. A rebase would leave it behind as a repository of its own. Its commits stay in the git directory.
func (c Checkout) EmptyDropped(from, to OID) error {
	if !exists(c.modules()) {
		return nil
	}
	changes, err := c.Diff(from, to)
	for _, change := range changes {
		sub, checkedOut := c.Submodule(change.Path)
		if checkedOut && change.LinkFrom != "" && change.LinkTo == "" && sub.isOnly(change.LinkFrom) {
			err = errors.Join(err, os.RemoveAll(sub.Root), os.Mkdir(sub.Root, 0o777))
		}
	}
	return err
}

// isOnly reports whether the checkout's folder holds the files of that commit, and nothing else.
func (c Checkout) isOnly(commit OID) bool {
	head, headErr := c.Head()
	all, err := c.Submodules()
	if headErr != nil || err != nil || head.Commit != commit {
		return false
	}
	all[""] = c
	for _, sub := range all {
		if files, err := sub.StatusOf("."); err != nil || len(files) > 0 || isFolder(filepath.Join(sub.Root, ".git")) {
			return false
		}
	}
	return true
}
