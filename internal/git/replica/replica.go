// Package replica owns checkouts of which the repository has no record. Each has a git directory of its own, as a
// clone has, and borrows the repository's objects. So it may be deleted at any time, and nothing that is done in it
// reaches the repository's refs, hooks or config.
package replica

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/submodule"
)

// Replica is a folder that holds a tree of a repository.
type Replica struct {
	Source git.Checkout
	Root   string
	// Index lies outside Root, where no command that runs there changes it.
	Index string
}

// call runs git as the source, so that its filters, such as LFS and git-crypt, find their objects and keys.
// It turns off each setting under which git would leave a file out, or miss a change to one.
func (r Replica) call(args ...string) git.Call {
	here := git.Checkout{Root: r.Root, GitDir: r.Source.GitDir, CommonDir: r.Source.CommonDir}
	return here.Command(args...).OnIndex(r.Index).WithoutHooks().AnyLineEnds().Interruptible().
		WithEnv("GIT_DIR="+r.Source.GitDir, "GIT_WORK_TREE="+r.Root).
		WithConfig("core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false",
			"core.fsmonitor=false", "core.untrackedCache=false", "core.ignoreStat=false",
			"core.trustctime=true", "core.checkStat=default")
}

// Write gives the folder the files of a tree or a commit. It touches only those that differ, and removes no
// untracked file that is not in the way.
func (r Replica) Write(ctx context.Context, files git.OID) error {
	for _, folder := range []string{r.Root, filepath.Dir(r.Index)} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	return r.call("read-tree", "--reset", "-u", "--no-recurse-submodules", string(files)).Run(ctx)
}

// Listing is what a replica holds.
type Listing struct {
	// Files gives the blob of each tracked file, or the commit of a submodule.
	Files map[string]git.OID
	Links []submodule.Link
	// Untracked has ignored files too, and a folder in place of its files where none of them is tracked.
	Untracked []string
}

// List returns what the replica holds. It looks into no untracked folder, however large.
func (r Replica) List(ctx context.Context) (Listing, error) {
	records, err := r.call("ls-files", "-z", "-t", "--stage", "--others", "--directory").Records(ctx)
	listing := Listing{Files: make(map[string]git.OID, len(records))}
	for _, record := range records {
		tag, entry, _ := strings.Cut(record, " ")
		if tag == "?" {
			listing.Untracked = append(listing.Untracked, strings.TrimSuffix(entry, "/"))
			continue
		}
		if link, isLink := submodule.LinkIn(entry); isLink {
			listing.Links = append(listing.Links, link)
		}
		about, name, _ := strings.Cut(entry, "\t")
		listing.Files[name] = git.OID(strings.Fields(about)[1])
	}
	return listing, err
}

// Modified returns the tracked files that have been changed or deleted since Write.
func (r Replica) Modified(ctx context.Context) ([]string, error) {
	return r.call("ls-files", "-z", "--modified").Records(ctx)
}
