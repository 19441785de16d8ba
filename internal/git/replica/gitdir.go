package replica

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
)

// Checkout returns the replica as the commands that run in it see it.
func (r Replica) Checkout() git.Checkout {
	gitDir := filepath.Join(r.Root, ".git")
	return git.Checkout{Root: r.Root, GitDir: gitDir, CommonDir: gitDir}
}

// MakeRepository gives the files that Write wrote a new git directory, with the source's branches, tags and settings,
// and a clean status. If parent is set, files is a tree, and HEAD becomes a new commit of it on that parent. Otherwise
// files is a commit, and becomes HEAD.
func (r Replica) MakeRepository(ctx context.Context, files, parent git.OID) error {
	refs := background.Start(func() (string, error) {
		return r.Source.Command("for-each-ref", "--format=%(objectname) %(refname)").
			With("refs/heads", "refs/tags", "refs/remotes").Output(ctx)
	})
	if err := r.emptyGitDir(); err != nil {
		return err
	}
	if err := r.borrow(files); err != nil {
		return err
	}
	head := files
	if parent != "" {
		var err error
		head, err = r.commit(ctx, files, parent)
		if err != nil {
			return err
		}
	}
	packed, err := refs()
	if err != nil {
		return err
	}
	if err := r.put("packed-refs", packed); err != nil {
		return err
	}
	return r.put("HEAD", string(head)+"\n")
}

// emptyGitDir keeps only the submodules that a command has cloned, whose folders point there.
func (r Replica) emptyGitDir() error {
	gitDir := r.Checkout().GitDir
	if !disk.IsFolder(gitDir) {
		return os.RemoveAll(gitDir)
	}
	entries, err := os.ReadDir(gitDir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == "modules" {
			continue
		}
		if err := os.RemoveAll(filepath.Join(gitDir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// borrow lays out a git directory that takes its objects, settings and keys from the source.
func (r Replica) borrow(object git.OID) error {
	gitDir := r.Checkout().GitDir
	for _, folder := range []string{"objects/info", "refs", "hooks", "info"} {
		if err := os.MkdirAll(filepath.Join(gitDir, folder), 0o777); err != nil {
			return err
		}
	}
	for name, text := range map[string]string{
		"HEAD":                    "ref: refs/heads/unborn\n",
		"config":                  r.config(object),
		"objects/info/alternates": filepath.Join(r.Source.CommonDir, "objects") + "\n",
	} {
		if err := r.put(name, text); err != nil {
			return err
		}
	}
	for _, name := range []string{"shallow", "info/attributes"} {
		err := disk.CopyFile(filepath.Join(r.Source.CommonDir, name), filepath.Join(gitDir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// The keys are linked, so that `git-crypt lock` leaves no copy behind.
	for _, dir := range []string{r.Source.GitDir, r.Source.CommonDir} {
		if keys := filepath.Join(dir, "git-crypt"); disk.Exists(keys) {
			if err := os.Symlink(keys, filepath.Join(gitDir, "git-crypt")); err != nil {
				return err
			}
			break
		}
	}
	return disk.CopyWithTime(r.Index, filepath.Join(gitDir, "index"))
}

// config returns the replica's config file, which includes the source's. It states the repository's format itself,
// since git does not read that from an included file.
func (r Replica) config(object git.OID) string {
	const text = `[lfs]
	storage = %s
[include]
	path = %s
[core]
	repositoryformatversion = 1
	bare = false
	sparseCheckout = false
	splitIndex = false
	fsmonitor = false
[gc]
	auto = 0
[maintenance]
	auto = false
`
	quoted := func(name string) string {
		escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
		return `"` + escape.Replace(filepath.Join(r.Source.CommonDir, name)) + `"`
	}
	config := fmt.Sprintf(text, quoted("lfs"), quoted("config"))
	if len(object) > 2*sha1.Size {
		config += "[extensions]\n\tobjectFormat = sha256\n"
	}
	return config
}

func (r Replica) commit(ctx context.Context, tree, parent git.OID) (git.OID, error) {
	return r.Checkout().Command("commit-tree", "--no-gpg-sign", "-m", "The files that notch checks").
		With("-p", string(parent), string(tree)+"^{tree}").
		WithEnv("GIT_DIR="+r.Checkout().GitDir, "GIT_AUTHOR_NAME=notch", "GIT_AUTHOR_EMAIL=notch@localhost").
		WithEnv("GIT_COMMITTER_NAME=notch", "GIT_COMMITTER_EMAIL=notch@localhost").OID(ctx)
}

func (r Replica) put(name, text string) error {
	return os.WriteFile(filepath.Join(r.Checkout().GitDir, name), []byte(text), 0o666)
}
