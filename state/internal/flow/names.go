package flow

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/notch/notch/state/internal/flow/workflow"
)

// complete reports whether the claim has its required fields, with safe values. A journal can come from any clone, and
// these values become paths, refs and arguments.

func (c *Claim) complete() bool {
	return c != nil && c.Base != "" && !strings.HasPrefix(c.Branch, "-") &&
		(c.Folder == "" || fs.ValidPath(c.Folder) && c.Folder != ".")
}

// requirePlace refuses a branch or folder that does not fit the track's templates, since notch will push and delete
// that branch.
func (c *Claim) requirePlace(track workflow.Track, task string) error {
	fits := func(template, name string) bool {
		if name == "" {
			return true
		}
		pattern := strings.ReplaceAll(asGlob.Replace(template), "{task}", task)
		matches, _ := path.Match(pattern, name)
		return matches
	}
	branchFits := fits(track.Branch, c.Branch) || fits(track.Branch, UsualBranch(c.Branch))
	if !isBranchName(c.Home) || !isBranchName(c.Branch) || !branchFits || !fits(track.Folder, c.Folder) {
		return fmt.Errorf("its workflow gives the task no such place as branch %q of %q, in folder %q",
			c.Branch, c.Home, c.Folder)
	}
	return nil
}

var asGlob = strings.NewReplacer("{plan}", "*", "{phase}", "*", `\`, `\\`, "[", `\[`)

var sparePrefix = regexp.MustCompile(`^notch(?:[2-9]|[1-9][0-9]+)?-`)

// SpareBranch returns the nth alternative name, from 1, for a task's branch whose usual name clashes with a user's
// branch.
func SpareBranch(usual string, n int) string {
	if n == 1 {
		return "notch-" + usual
	}
	return fmt.Sprintf("notch%d-%s", n, usual)
}

// UsualBranch undoes SpareBranch. It returns any other name as it is.
func UsualBranch(name string) string { return name[len(sparePrefix.FindString(name)):] }

// isBranchName reports whether git can only read the text as a name, and not as a range, a refspec or a pattern.
func isBranchName(name string) bool {
	special := func(r rune) bool { return r <= ' ' || r == 0x7f || strings.ContainsRune(`~^:?*[\`, r) }
	return !strings.Contains(name, "..") && !strings.Contains(name, "@{") && !strings.ContainsFunc(name, special)
}

// named reports whether the log's name is a plain file name, and its ID needs no quoting.
func (l Log) named() bool {
	return strings.Trim(l.Name, ".") != "" && !strings.ContainsAny(l.Name, `/\`) &&
		strings.Trim(l.ID, "-0123456789abcdefghijklmnopqrstuvwxyz") == ""
}
