package state

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
)

// ApproveResult lists the documents that stand approved.
type ApproveResult struct {
	Reply
	Documents []Document `json:"documents"`
}

// Document is a file, and the hash of its text as it was approved.
type Document struct {
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
}

// Approve records a person's consent to the plan and its documents as they are
// now. Marks, Status lines and BLOCKED comments may change afterwards; nothing else may.
func (r *Repo) Approve(ctx context.Context) (*ApproveResult, error) {
	return onPlan(r, func(l *ledger) (*ApproveResult, error) {
		l, err := l.transact(ctx, func(tx *transaction) error {
			if err := cmp.Or(tx.requireDocuments(), tx.requireSound(), tx.requireJudged()); err != nil {
				return err
			}
			approval, err := tx.fingerprints()
			switch standing := tx.course.Approval; {
			case err != nil:
				return err
			case standing != nil && maps.Equal(standing.Documents, approval.Documents) && standing.Workflow == approval.Workflow:
				tx.note("Nothing has changed since the last approval.")
			case standing != nil && len(tx.flying)+len(tx.abroad) > 0 && !maps.Equal(standing.Documents, approval.Documents):
				return tx.changedSinceApproval(changedDocuments(standing, approval))
			default:
				if err := tx.requireVerdictsHold(); err != nil {
					return err
				}
				if err := tx.recordPlan(flow.Event{Kind: flow.Approved, Approval: approval}); err != nil {
					return err
				}
			}
			return tx.commitAs("approve %s", tx.Name)
		})
		if err == nil && l.shared() {
			// An approval is of no use to another clone without the documents that it names.
			l, err = l.write(ctx, (*transaction).commitInputs)
		}
		if err != nil {
			return nil, err
		}
		if warnings := l.findings(); len(warnings) > 0 {
			l.note("The plan has warnings (%d), which `notch lint` shows. The first, at line %d: %s", len(warnings), warnings[0].Line, warnings[0].Message)
		}
		result := &ApproveResult{Reply: Reply{Next: l.agenda().Next[:1]}}
		for _, name := range slices.Sorted(maps.Keys(l.course.Approval.Documents)) {
			result.Documents = append(result.Documents, Document{File: l.beside(name), SHA256: l.course.Approval.Documents[name]})
		}
		return result, nil
	})
}

// documentNames returns the files that must lie beside the plan; documents, their paths.
func (l *ledger) documentNames() []string {
	if l.settings.Documents != nil {
		return l.settings.Documents
	}
	return l.workflow.Documents
}

func (l *ledger) documents() []string {
	var paths []string
	for _, name := range l.documentNames() {
		paths = append(paths, l.beside(name))
	}
	return paths
}

func (l *ledger) requireDocuments() error {
	missing := slices.DeleteFunc(l.documents(), l.repo.exists)
	if len(missing) == 0 {
		return nil
	}
	return fault.New(fault.Refused, "missing_document", "no task starts while a required document is missing: %s", someOf(missing)).
		WithFix("write %s, then: notch next", shell.Operand(missing[0]))
}

// fingerprints returns the approval that the plan and its documents would get now.
func (l *ledger) fingerprints() (*flow.Approval, error) {
	approval := &flow.Approval{Workflow: l.workflow.Name, Documents: map[string]string{path.Base(l.File): invariant.PlanFingerprint(l.plan)}}
	for _, name := range slices.Concat(l.documentNames(), l.judgedDocuments()) {
		data, err := l.repo.read(l.beside(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if l.beside(name) != l.File {
			approval.Documents[name] = invariant.Fingerprint(data)
		}
	}
	return approval, nil
}

func changedDocuments(approved, now *flow.Approval) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(now.Documents)), func(name string) bool { return approved.Documents[name] == now.Documents[name] })
}

// requireNewWork is requireGoAhead for what starts now, under the workflow that notch.toml now names.
func (l *ledger) requireNewWork() error {
	if approval := l.course.Approval; approval != nil && approval.Workflow != l.workflow.Name {
		return fault.New(fault.NeedsHuman, "not_approved", "the plan was approved for workflow %s, and would now run %s, so a person must approve again", approval.Workflow, l.workflow.Name).
			WithFix("notch approve")
	}
	return l.requireGoAhead(l.workflow)
}

// design identifies the approved documents, the plan aside.
func (l *ledger) design() string {
	if l.course.Approval == nil {
		return ""
	}
	var hashes []byte
	for _, name := range l.documentNames() {
		hashes = append(hashes, l.course.Approval.Documents[name]...)
	}
	return invariant.Fingerprint(hashes)[:12]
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
