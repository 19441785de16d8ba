package policy

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/testfiles"
)

// MayWrite reports whether a task that only writes documents may change the file: prose, one of the plan's own,
// or one that the task declares. The files that judge a task have a rule of their own.
func MayWrite(s *store.Snapshot, task *plan.Task, name string) bool {
	folder := path.Dir(s.File)
	_, inside := disk.Within(folder, name)
	return testfiles.IsDocument(name) || inside && folder != "." || IsProduct(s, task, name) ||
		task.Declares(name) || path.Base(name) == ".gitignore" || slices.Contains(s.RuleFiles(), name)
}

// IsProduct reports whether the file is one that the task produces.
func IsProduct(s *store.Snapshot, task *plan.Task, name string) bool {
	relative, inside := disk.Within(path.Dir(s.File), name)
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(path.Clean(pattern), relative) }
	return inside && slices.ContainsFunc(task.Produces(), matches)
}
