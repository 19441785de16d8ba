// Package submodule owns what notch knows of submodules: which are checked out, moving them along with their
// parent, and the work in them that the parent's status does not show.
package submodule

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
)

// Link is a submodule as an index or a tree records it.
type Link struct {
	Path   string
	Commit git.OID
}

// LinkIn reads an entry of `ls-files --stage`.
func LinkIn(entry string) (Link, bool) {
	rest, isLink := strings.CutPrefix(entry, git.LinkMode+" ")
	if !isLink {
		return Link{}, false
	}
	commit, rest, _ := strings.Cut(rest, " ")
	_, name, _ := strings.Cut(rest, "\t")
	return Link{Path: name, Commit: git.OID(commit)}, true
}

// Links returns the submodules in the index. Where there is no sign of any, it starts no process.
func Links(ctx context.Context, c git.Checkout) ([]Link, error) {
	if !disk.Exists(filepath.Join(c.Root, ".gitmodules")) && !disk.Exists(modules(c)) {
		return nil, nil
	}
	entries, err := c.Command("ls-files", "-z", "--stage").Records(ctx)
	var links []Link
	for _, entry := range entries {
		if link, isLink := LinkIn(entry); isLink {
			links = append(links, link)
		}
	}
	return links, err
}

// modules is where git keeps the repositories of this checkout's submodules.
func modules(c git.Checkout) string { return filepath.Join(c.GitDir, "modules") }

// At returns the checkout of the submodule at a path, if it has one.
func At(c git.Checkout, name string) (git.Checkout, bool) {
	root := filepath.Join(c.Root, name)
	sub, found := git.At(root)
	return sub, found && c.Root != "" && sub.Root == root
}

// Declares reports whether .gitmodules says where the submodule at a path comes from.
func Declares(ctx context.Context, c git.Checkout, name string) bool {
	records, _ := c.Command("config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`).
		Records(ctx)
	return slices.ContainsFunc(records, func(record string) bool { return strings.HasSuffix(record, "\n"+name) })
}

// Strays returns the files in the folder of a submodule that is not checked out. git sees none of them.
func Strays(ctx context.Context, c git.Checkout, name string) []string {
	if _, checkedOut := At(c, name); checkedOut || !disk.IsFolder(filepath.Join(c.Root, name)) {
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
	ignored, _ := c.Command("check-ignore", "--no-index", "-z", "--stdin").Paths(files).Records(ctx)
	slices.Sort(ignored)
	return slices.DeleteFunc(files, func(file string) bool {
		_, found := slices.BinarySearch(ignored, file)
		return found
	})
}

// IsBehind reports whether a submodule is checked out at a commit that does not contain the recorded one. A merge or a
// rebase leaves it so, since it moves only the record. Committing that as an edit would undo somebody's update.
func IsBehind(ctx context.Context, c git.Checkout, link Link) bool {
	sub, checkedOut := At(c, link.Path)
	return checkedOut && !sub.Commits().Contains(ctx, "HEAD", link.Commit)
}

// Follow updates the submodules after their parent has moved from one commit to another. It moves only those that are
// still at the old recorded commit, fetching the new one from donor's copy of the submodule or else from its origin. It
// overwrites no uncommitted file, and returns the submodules that it could not move.
func Follow(ctx context.Context, c git.Checkout, from, to git.OID, donor git.Checkout) (stuck []string, err error) {
	if !disk.Exists(filepath.Join(c.Root, ".gitmodules")) {
		return nil, nil
	}
	changes, err := c.Trees().Diff(ctx, from, to)
	for _, change := range changes {
		sub, checkedOut := At(c, change.Path)
		if change.LinkFrom == "" || change.LinkTo == "" || !checkedOut {
			continue
		}
		if at, _, _ := sub.Refs().Resolve(ctx, "HEAD"); at != change.LinkFrom {
			continue
		}
		source, _ := At(donor, change.Path)
		checkOut := sub.Command("checkout", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules").
			With("--detach", string(change.LinkTo), "--")
		if !fetchIfMissing(ctx, sub, change.LinkTo, source) || checkOut.Run(ctx) != nil {
			stuck = append(stuck, change.Path)
			continue
		}
		below, err := Follow(ctx, sub, change.LinkFrom, change.LinkTo, source)
		if err != nil {
			return nil, err
		}
		for _, name := range below {
			stuck = append(stuck, path.Join(change.Path, name))
		}
	}
	return stuck, err
}

// RepositoryWith returns the first of the parents' copies of a submodule that has the link's commit. If none has it,
// the last copy that is checked out fetches it from its origin.
func RepositoryWith(ctx context.Context, link Link, parents []git.Checkout) (git.Checkout, bool) {
	var last git.Checkout
	for _, parent := range parents {
		sub, checkedOut := At(parent, link.Path)
		if !checkedOut {
			continue
		}
		if sub.Refs().Has(ctx, link.Commit) {
			return sub, true
		}
		last = sub
	}
	return last, last.Root != "" && fetchIfMissing(ctx, last, link.Commit, git.Checkout{})
}

// fetchIfMissing reports whether the repository has the commit, after fetching it if need be. A commit fetched from
// source may exist nowhere else, so it gets a ref that keeps it.
func fetchIfMissing(ctx context.Context, c git.Checkout, commit git.OID, source git.Checkout) bool {
	fetch := c.Command("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--").
		WithoutHooks()
	if !c.Refs().Has(ctx, commit) && source.Root != "" {
		_ = fetch.With(source.GitDir, string(commit)+":refs/notch/landed/"+string(commit)).Run(ctx)
	}
	if !c.Refs().Has(ctx, commit) {
		_, _ = remotes.Named(c, "origin").RunUnattended(ctx, fetch.With("origin", string(commit)), remotes.Silence)
	}
	return c.Refs().Has(ctx, commit)
}

// Unpushed reports whether no branch of a remote, as last seen, holds the commit.
func Unpushed(ctx context.Context, c git.Checkout, commit git.OID) bool {
	out, err := c.Command("rev-list", "--max-count=1", string(commit), "--not", "--remotes", "--").Line(ctx)
	return err == nil && out != ""
}

// All returns the submodules that are checked out, at any depth, by their paths.
func All(ctx context.Context, c git.Checkout) (map[string]git.Checkout, error) {
	links, err := Links(ctx, c)
	all := map[string]git.Checkout{}
	for _, link := range links {
		sub, checkedOut := At(c, link.Path)
		if !checkedOut {
			continue
		}
		below, err := All(ctx, sub)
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

// HoldsMoreThan reports whether this repository has a commit, a stashed or abandoned one too, that neither a remote
// nor other has.
func HoldsMoreThan(ctx context.Context, c git.Checkout, other git.Checkout) (bool, error) {
	const most = 100
	list := c.Command("rev-list", "--reflog", "--branches", "--glob=refs/stash*", "HEAD", "--not", "--remotes", "--")
	// A retired submodule's core.worktree leads nowhere.
	out, err := list.WithEnv("GIT_DIR="+c.GitDir, "GIT_WORK_TREE="+c.Root).Output(ctx)
	own := strings.Fields(out)
	lacks := func(commit string) bool { return other.Root == "" || !other.Refs().Has(ctx, git.OID(commit)) }
	return len(own) > most || slices.ContainsFunc(own, lacks), err
}

// RetiredModules returns, by name, the submodule repositories under this worktree's git directory that belong to none
// of the known checkouts.
func RetiredModules(c git.Checkout, known map[string]git.Checkout) map[string]git.Checkout {
	retired := map[string]git.Checkout{}
	checkedOut := map[string]bool{}
	for _, sub := range known {
		checkedOut[sub.GitDir] = true
	}
	_ = filepath.WalkDir(modules(c), func(dir string, entry fs.DirEntry, _ error) error {
		parent := filepath.Dir(dir)
		inRepository := disk.Exists(filepath.Join(parent, "objects")) && disk.Exists(filepath.Join(parent, "HEAD"))
		switch {
		case entry == nil || !entry.IsDir():
		case inRepository && entry.Name() != "modules":
			return fs.SkipDir
		case disk.Exists(filepath.Join(dir, "HEAD")) && !checkedOut[dir]:
			name := strings.TrimPrefix(dir, modules(c)+string(filepath.Separator))
			retired[name] = git.Checkout{Root: dir, GitDir: dir, CommonDir: dir}
		}
		return nil
	})
	return retired
}

// EmptyDropped empties the folder of each submodule that from records and to does not, unless that would lose
// anything. A rebase would leave it behind as a repository of its own. Its commits stay in the git directory.
func EmptyDropped(ctx context.Context, c git.Checkout, from, to git.OID) error {
	if !disk.Exists(modules(c)) {
		return nil
	}
	changes, err := c.Trees().Diff(ctx, from, to)
	for _, change := range changes {
		sub, checkedOut := At(c, change.Path)
		if checkedOut && change.LinkFrom != "" && change.LinkTo == "" && isOnly(ctx, sub, change.LinkFrom) {
			err = errors.Join(err, os.RemoveAll(sub.Root), os.Mkdir(sub.Root, 0o777))
		}
	}
	return err
}

// isOnly reports whether the checkout's folder holds the files of that commit, and nothing else.
func isOnly(ctx context.Context, c git.Checkout, commit git.OID) bool {
	head, headErr := c.Head(ctx)
	all, err := All(ctx, c)
	if headErr != nil || err != nil || head.Commit != commit {
		return false
	}
	all[""] = c
	for _, sub := range all {
		files, err := sub.StatusOf(ctx, ".")
		if err != nil || len(files) > 0 || disk.IsFolder(filepath.Join(sub.Root, ".git")) {
			return false
		}
	}
	return true
}
