package local

import (
	"maps"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
)

// origin says how a file that is no part of a task's work came into its tree.
type origin string

const (
	// CopiedIn files, such as .env, stay out of the commit whatever is done to them.
	CopiedIn origin = "copy"
	// BySetup files, such as a lock file, stay out of the commit until somebody edits one. The checks may then depend
	// on the edit, so it counts as work.
	BySetup origin = "setup"
)

// HomeID keeps, between tasks without worktrees, what setup made in home. No task can have this ID.
const HomeID plan.ID = "_home"

// IsScratch reports whether an uncommitted file is no part of the task's work.
func (s State) IsScratch(root, name string) bool {
	stamp, known := s.Scratch[name]
	return known && (stamp.Origin == CopiedIn || !stamp.IsEdited(root, name))
}

// Copied returns the stamps of the files that notch copied into the task's tree.
func (s State) Copied() map[string]Stamp {
	copied := maps.Clone(s.Scratch)
	maps.DeleteFunc(copied, func(_ string, stamp Stamp) bool { return stamp.Origin != CopiedIn })
	return copied
}

// MadeBySetup returns the files that are still as setup left them.
func (s State) MadeBySetup(root string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Scratch)), func(name string) bool {
		return s.Scratch[name].Origin != BySetup || s.Scratch[name].IsEdited(root, name)
	})
}

// MarkScratch records files of the tree, as they are now, as no part of the task's work.
func (s *Store) MarkScratch(tree git.Checkout, id plan.ID, names []string, from origin) error {
	if len(names) == 0 {
		return nil
	}
	task := s.Tasks[id]
	if task.Scratch == nil {
		task.Scratch = map[string]Stamp{}
	}
	for _, name := range names {
		stamp := StampOf(tree.Root, name)
		stamp.Origin = from
		task.Scratch[name] = stamp
	}
	return s.Save(id, task)
}

// Restamp keeps setup's files scratch when it is a check, not somebody's edit, that has written to them.
func (s *Store) Restamp(tree git.Checkout, id plan.ID, names []string) error {
	untouched := func(name string) bool { return !s.Tasks[id].Scratch[name].IsEdited(tree.Root, name) }
	return s.MarkScratch(tree, id, slices.DeleteFunc(slices.Clone(names), untouched), BySetup)
}
