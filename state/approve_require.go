package state

import (
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
)

// requireNewWork is requireGoAhead for what starts now, under the workflow that notch.toml now names.
func (l *ledger) requireNewWork() error {
	if approval := l.course.Approval; approval != nil && approval.Workflow != l.workflow.Name {
		return fault.New(fault.NeedsHuman, "not_approved", "the plan was approved for workflow %s, and would now run %s, so a person must approve again", approval.Workflow, l.workflow.Name).
			WithFix("notch approve")
	}
	return l.requireGoAhead(l.workflow)
}

// requireGoAhead refuses work on a plan that a person has stopped, or has not approved as it stands.
func (l *ledger) requireGoAhead(w *flow.Workflow) error {
	if aborted := l.course.Aborted; aborted != nil {
		return fault.New(fault.NeedsHuman, "aborted", "%s stopped the plan at task %s: %s", aborted.Actor, aborted.Task, aborted.Reason).
			WithFix("notch unblock %s --reason REASON", shell.Quote(aborted.Task))
	}
	if !w.Approval {
		return nil
	}
	return l.requireApproved()
}

func (l *ledger) requireApproved() error {
	if err := l.requireDocuments(); err != nil {
		return err
	}
	if l.course.Approval == nil {
		files := l.documents()
		for _, name := range l.judgedDocuments() {
			files = append(files, l.beside(name))
		}
		return fault.New(fault.NeedsHuman, "not_approved", "a person must read and approve the plan and its documents first: %s", someOf(append(files, l.File))).
			WithFix("notch approve")
	}
	now, err := l.fingerprints()
	if err != nil {
		return err
	}
	if changed := changedDocuments(l.course.Approval, now); len(changed) > 0 {
		return l.changedSinceApproval(changed)
	}
	return nil
}

func (l *ledger) changedSinceApproval(names []string) error {
	if len(l.flying)+len(l.abroad) == 0 {
		return fault.New(fault.NeedsHuman, "not_approved", "%s changed after the approval, so a person must approve again", someOf(names)).WithFix("notch approve")
	}
	return fault.New(fault.NeedsHuman, "approved_changed", "%s changed after the approval, while tasks are in flight. Undo that change; "+
		"or, if the design must change, a person sends the plan back to design, which keeps every branch", someOf(names)).WithFix("notch reset --reason REASON")
}
