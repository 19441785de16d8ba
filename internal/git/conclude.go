package git

import (
	"bytes"
	"maps"
	"slices"
)

// Resolved stages the files as a conflict's resolution, and writes them to the checkout.
func (c Checkout) Resolved(files map[string][]byte) error {
	if len(files) == 0 {
		return nil
	}
	stage, err := c.staging(files)
	if err == nil {
		err = stage.Run()
	}
	if err != nil {
		return err
	}
	return c.Command("checkout-index", "--force", "--index", "-z", "--stdin").Paths(slices.Collect(maps.Keys(files))).Run()
}

// Conclude commits a merge whose conflicts are settled, or takes a rebase on to its next stop. The user's hooks run.
func (c Checkout) Conclude(operation Operation) error {
	k := c.Command(string(operation), "--continue")
	k.Once = true
	return k.Run()
}

// MoveTo points the branch and the index at a commit, and leaves the working files alone.
func (c Checkout) MoveTo(commit OID) error {
	return c.Command("reset", "--quiet", "--mixed", string(commit)).WithoutHooks().Run()
}

// SwitchTo points the branch at any commit and checks that out. It overwrites no uncommitted or ignored file.
func (c Checkout) SwitchTo(commit OID) error {
	head, err := c.Head()
	if err != nil {
		return err
	}
	return c.Command("checkout", "--quiet", "--no-overwrite-ignore", "-B", head.Branch, string(commit), "--").WithoutHooks().Run()
}

// Conflicts returns the paths that a merge or a rebase has left unmerged.
func (c Checkout) Conflicts() ([]string, error) {
	files, err := c.Status()
	var paths []string
	for _, file := range files {
		if file.Conflict {
			paths = append(paths, file.Path)
		}
	}
	return paths, err
}

// MarkedConflicts counts the conflicts that git has marked in a text.
func MarkedConflicts(text []byte) int {
	return bytes.Count(append([]byte("\n"), text...), []byte("\n<<<<<<< "))
}
