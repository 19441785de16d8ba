package git

import (
	"context"
	"errors"
	"io"
	"os/exec"
)

// WriteText streams the paths of a tree's files, and then the lines of those that are text.
// With paths, it gives only those files.
func (t Trees) WriteText(ctx context.Context, tree OID, paths []string, out io.Writer) error {
	names := t.in.Command("ls-tree", "-r", "-z", "--name-only")
	lines := t.in.Command("grep", "-h", "-I", "--no-line-number", "--no-column", "--no-color",
		"--no-recurse-submodules", "--fixed-strings", "-e", "")
	for _, call := range []Call{names, lines} {
		cmd := call.With(string(tree), "--").With(literal(paths)...).Interruptible().Process(ctx)
		cmd.Stdout = out
		err := cmd.Run()
		var exited *exec.ExitError
		foundNothing := errors.As(err, &exited) && exited.ExitCode() == 1
		if err != nil && !foundNothing {
			return err
		}
	}
	return nil
}
