package policy

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/store"
)

// RequireNewWork is RequireGoAhead for what starts now, under the workflow that notch.toml now names.
func RequireNewWork(s *store.Snapshot) error {
	if approval := s.PlanState.Approval; approval != nil && approval.Workflow != s.Workflow.Name {
		return fault.NeedsHuman(errcode.NotApproved,
			"the plan was approved for workflow %s, and would now run %s, so a person must approve again",
			approval.Workflow, s.Workflow.Name).WithFix("notch approve")
	}
	return RequireGoAhead(s, s.Workflow)
}

// RequireGoAhead refuses work on a plan that a person has stopped, or has not approved as it stands.
func RequireGoAhead(s *store.Snapshot, w *workflow.Workflow) error {
	if aborted := s.PlanState.Aborted; aborted != nil {
		return fault.NeedsHuman(errcode.Aborted,
			"%s stopped the plan at task %s: %s", aborted.Actor, aborted.Task, aborted.Reason).
			WithFix("notch unblock %s --reason REASON", shell.Quote(aborted.Task))
	}
	if !w.Approval {
		return nil
	}
	return requireApproved(s)
}

func requireApproved(s *store.Snapshot) error {
	if err := s.RequireDocuments(); err != nil {
		return err
	}
	if s.PlanState.Approval == nil {
		files := s.Documents()
		for _, name := range judgedDocuments(s) {
			files = append(files, s.Beside(name))
		}
		return fault.NeedsHuman(errcode.NotApproved,
			"a person must read and approve the plan and its documents first: %s",
			prose.SomeOf(append(files, s.File))).WithFix("notch approve")
	}
	now, err := Fingerprints(s, s.PlanState.Approval)
	if err != nil {
		return err
	}
	if changed := ChangedDocuments(s.PlanState.Approval, now); len(changed) > 0 {
		return ChangedSinceApproval(s, changed)
	}
	return nil
}

// ChangedSinceApproval is the refusal of work on a plan whose named documents are not as they were approved.
func ChangedSinceApproval(s *store.Snapshot, names []string) error {
	if len(s.InProgress)+len(s.ClaimedElsewhere) == 0 {
		return fault.NeedsHuman(errcode.NotApproved, "%s changed after the approval, so a person must approve again",
			prose.SomeOf(names)).WithFix("notch approve")
	}
	return fault.NeedsHuman(errcode.ApprovedChanged,
		"%s changed after the approval, while tasks are in flight. Undo that change; "+
			"or, if the design must change, a person sends the plan back to design, which keeps every branch",
		prose.SomeOf(names)).WithFix("notch reset --reason REASON")
}

// Fingerprints returns the approval that the plan and its documents would get now. Given the current approval, it
// leaves out the tasks that were added since.
func Fingerprints(s *store.Snapshot, standing *flow.Approval) (*flow.Approval, error) {
	documents := map[string]string{path.Base(s.File): invariant.PlanFingerprint(s.Plan, standing)}
	for _, name := range slices.Concat(s.DocumentNames(), judgedDocuments(s)) {
		data, err := s.Repo.Read(s.Beside(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if s.Beside(name) != s.File {
			documents[name] = invariant.Fingerprint(data)
		}
	}
	return &flow.Approval{Workflow: s.Workflow.Name, Documents: documents}, nil
}

// ChangedDocuments returns the names of those that now differ from what was approved.
func ChangedDocuments(approved, now *flow.Approval) []string {
	same := func(name string) bool { return approved.Documents[name] == now.Documents[name] }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(now.Documents)), same)
}

// DesignHash identifies the approved documents, the plan aside.
func DesignHash(s *store.Snapshot) string {
	if s.PlanState.Approval == nil {
		return ""
	}
	var hashes []byte
	for _, name := range s.DocumentNames() {
		hashes = append(hashes, s.PlanState.Approval.Documents[name]...)
	}
	return invariant.Fingerprint(hashes)[:12]
}
