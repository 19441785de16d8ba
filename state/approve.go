package state

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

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
		l, err := l.withFreshClaims(ctx)
		if err != nil {
			return nil, err
		}
		l, err = l.transact(ctx, func(tx *transaction) error {
			if err := tx.requireDocuments(); err != nil {
				return err
			}
			if err := tx.requireSound(); err != nil {
				return err
			}
			if err := tx.requireJudged(); err != nil {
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
		result := &ApproveResult{Reply: Reply{Next: l.next().Next[:1]}}
		for _, name := range slices.Sorted(maps.Keys(l.course.Approval.Documents)) {
			result.Documents = append(result.Documents, Document{File: l.beside(name), SHA256: l.course.Approval.Documents[name]})
		}
		return result, nil
	})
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
