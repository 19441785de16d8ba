package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Head is what a checkout has checked out.
type Head struct {
	Commit OID    // empty before the first commit
	Branch string // empty when detached
}

// Head returns the checkout's current commit and branch.
func (c Checkout) Head(ctx context.Context) (Head, error) {
	// A transition asks several times, so avoid starting git when the branch is a loose ref, as a recently moved one
	// is.
	text, _ := os.ReadFile(filepath.Join(c.GitDir, "HEAD"))
	if branch, attached := strings.CutPrefix(strings.TrimSuffix(string(text), "\n"), "ref: refs/heads/"); attached {
		if commit, loose := c.Refs().looseBranch(branch); loose {
			return Head{Commit: commit, Branch: branch}, nil
		}
	}
	return c.AskHead(ctx)
}

// AskHead is Head without the shortcut: it always runs git. So it also fails when git refuses the repository, for
// example because another user owns it.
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

// MoveTo points the branch and the index at a commit, and leaves the working files alone.
func (c Checkout) MoveTo(ctx context.Context, commit OID) error {
	return c.Command("reset", "--quiet", "--mixed", string(commit)).WithoutHooks().Run(ctx)
}

// TakeAsOwn is MoveTo, but records the move in the reflog as a commit, so that Refs.Authored counts it as work written
// on the branch.
func (c Checkout) TakeAsOwn(ctx context.Context, commit OID) error {
	return c.Command("reset", "--quiet", "--mixed", string(commit)).WithEnv("GIT_REFLOG_ACTION=commit").
		WithoutHooks().Run(ctx)
}

// ResetSoft moves the branch to a commit, and leaves the index and the working files alone.
func (c Checkout) ResetSoft(ctx context.Context, to OID) error {
	return c.Command("reset", "--quiet", "--soft", string(to)).WithoutHooks().Run(ctx)
}

// SwitchTo points the branch at any commit and checks that out. It overwrites no uncommitted or ignored file.
func (c Checkout) SwitchTo(ctx context.Context, commit OID) error {
	head, err := c.Head(ctx)
	if err != nil {
		return err
	}
	return c.Command("checkout", "--quiet", "--no-overwrite-ignore", "-B", head.Branch, string(commit), "--").
		WithoutHooks().Run(ctx)
}

// BranchOff puts a branch at HEAD's commit, wherever it was before, and checks it out. No file changes.
func (c Checkout) BranchOff(ctx context.Context, branch string) error {
	return c.Command("checkout", "--quiet", "--no-track", "-B", branch).WithoutHooks().Run(ctx)
}
