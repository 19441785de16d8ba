package state

import (
	"path"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/journal"
)

// requireStateCheckedOut refuses a sparse checkout that leaves state out. A journal that git had taken away would be begun anew.
func (l *ledger) requireStateCheckedOut() error {
	return l.requireCheckedOut(
		l.File, l.Discoveries(), l.PlanJournal(), journal.DefinitionPath(l.Location, "0"),
		path.Join(l.LogDir(), "task.md"), path.Join(l.ReviewDir(), "task.md"),
	)
}

func (l *ledger) requireCheckedOut(files ...string) error {
	home := l.repo.home
	out := home.LeftOut(files)
	if len(out) == 0 {
		return nil
	}
	return fault.New(fault.Refused, "sparse_state", "this sparse checkout leaves out state files of %s, which notch must read and write", l.File).
		WithFix("%s", shell.Join(append([]string{"git", "-C", home.Root}, home.Widening(out)...)...))
}
