package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

// Head is what a checkout has checked out.
type Head struct {
	Commit OID    // empty before the first commit
	Branch string // empty when detached
}

// Head returns the checkout's current commit and branch.
func (c Checkout) Head(ctx context.Context) (Head, error) {
	// Transitions ask several times, and a branch that has moved lately is a file of its own.
	text, _ := os.ReadFile(filepath.Join(c.GitDir, "HEAD"))
	if branch, attached := strings.CutPrefix(strings.TrimSuffix(string(text), "\n"), "ref: refs/heads/"); attached {
		if commit, loose := c.Refs().looseBranch(branch); loose {
			return Head{Commit: commit, Branch: branch}, nil
		}
	}
	return c.AskHead(ctx)
}

// AskHead is Head by git's own word, so it also fails where git refuses the repository, as it does another user's.
func (c Checkout) AskHead(ctx context.Context) (Head, error) {
	out, err := c.Command("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--").Output(ctx)
	// A branch's name may hold spaces that are not ASCII.
	lines := strings.Split(out, "\n")
	if err == nil && len(lines) >= 2 {
		head := Head{Commit: OID(lines[0])}
		if branch, ok := strings.CutPrefix(lines[1], "refs/heads/"); ok {
			head.Branch = branch
		}
		return head, nil
	}
	if _, born, unreadable := c.Refs().Resolve(ctx, "HEAD"); unreadable != nil || born {
		return Head{}, err
	}
	return Head{}, nil
}

// Operation is a git command that has stopped half way, named as it is typed.
type Operation string

// Rebase is the one operation that notch itself leaves for the user to finish. Merging is the other that a pull can.
const (
	Rebase  Operation = "rebase"
	Merging Operation = "merge"
)

// Operation returns what is under way in the checkout, or "".
func (c Checkout) Operation(ctx context.Context) Operation {
	for _, sign := range []struct {
		file      string
		operation Operation
	}{
		{"rebase-merge", Rebase}, {"rebase-apply/applying", "am"}, {"rebase-apply", Rebase},
		{"MERGE_HEAD", Merging}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if Exists(filepath.Join(c.GitDir, sign.file)) {
			return sign.operation
		}
	}
	// A reftable keeps these two as refs. Both leave a message beside it.
	if Exists(filepath.Join(c.GitDir, "MERGE_MSG")) && Exists(filepath.Join(c.CommonDir, "reftable")) {
		if _, picking, _ := c.Refs().Resolve(ctx, "CHERRY_PICK_HEAD"); picking {
			return "cherry-pick"
		}
		if _, reverting, _ := c.Refs().Resolve(ctx, "REVERT_HEAD"); reverting {
			return "revert"
		}
	}
	return ""
}

// UserName returns the name under which git would record a commit.
func (g Config) UserName(ctx context.Context) (string, error) {
	if name, err := g.Get(ctx, "user.name"); name != "" || err != nil {
		return name, err
	}
	ident, err := g.in.Command("var", "GIT_AUTHOR_IDENT").Line(ctx)
	if err != nil {
		return "", fault.BadInput(errcode.NoIdentity, "git does not know who you are, so notch cannot commit").
			WithFix("git config user.name NAME && git config user.email EMAIL")
	}
	name, _, _ := strings.Cut(ident, " <")
	return name, nil
}

// HooksPath returns core.hooksPath, or "" when git runs the hooks in its own folder.
func (g Config) HooksPath(ctx context.Context) (string, error) {
	return g.Get(ctx, "core.hooksPath", "--type=path")
}

// SetsHooksPath tells an empty core.hooksPath, which turns every hook off, from none.
func (g Config) SetsHooksPath(ctx context.Context) bool {
	return g.in.Command("config", "--get", "core.hooksPath").Run(ctx) == nil
}

func (g Config) Get(ctx context.Context, key string, options ...string) (string, error) {
	value, err := g.in.Command(append(append([]string{"config"}, options...), "--get", key)...).Line(ctx)
	if saidNo(err) {
		return "", nil
	}
	return value, err
}
