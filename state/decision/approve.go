package decision

import (
	"context"
	"maps"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/worktree"
)

// ApproveResult lists the approved documents.
type ApproveResult struct {
	reply.Reply
	Documents []Document `json:"documents"`
}

// Document is a file, and the hash of its text as it was approved.
type Document struct {
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
}

// Approve records a person's consent to the plan and its documents as they are
// now. Marks, Status lines and BLOCKED comments may change afterwards; nothing else may.
func Approve(ctx context.Context, r *repo.Repo) (*ApproveResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*ApproveResult, error) {
		fresh, err := remote.WithFreshClaims(ctx, s)
		switch {
		case err == nil:
			s = fresh
		case reply.Explain(err).Code == errcode.NoRemote:
			s.Note("This clone has no remote called %s yet, so no other clone was asked.", s.Settings.Remote)
		default:
			return nil, err
		}
		s, err = transition.Run(ctx, s, func(tx *store.Transaction) error { return commitApproval(ctx, tx) })
		if err == nil && s.Shared() {
			// An approval is of no use to another clone without the documents that it names.
			s, err = s.Transact(ctx, func(tx *store.Transaction) error {
				return transition.CommitInputs(ctx, tx, false)
			})
		}
		if err != nil {
			return nil, err
		}
		if warnings := policy.Diagnostics(s); len(warnings) > 0 {
			s.Note("The plan has warnings (%d), which `notch lint` shows. The first, at line %d: %s",
				len(warnings), warnings[0].Line, warnings[0].Message)
		}
		result := &ApproveResult{Reply: reply.Reply{Next: describe.Next(s).Next[:1]}}
		for _, name := range slices.Sorted(maps.Keys(s.PlanState.Approval.Documents)) {
			document := Document{File: s.Beside(name), SHA256: s.PlanState.Approval.Documents[name]}
			result.Documents = append(result.Documents, document)
		}
		return result, nil
	})
}

// commitApproval checks that the plan can be approved, and commits the approval with the whole plan.
func commitApproval(ctx context.Context, tx *store.Transaction) error {
	if err := tx.Snapshot.RequireDocuments(); err != nil {
		return err
	}
	if err := policy.RequireSound(tx.Snapshot); err != nil {
		return err
	}
	if err := policy.RequireJudged(tx.Snapshot); err != nil {
		return err
	}
	if err := recordApproval(ctx, tx); err != nil {
		return err
	}
	tx.TakeWholePlan()
	return tx.CommitAs(ctx, "approve %s", tx.Snapshot.Name)
}

// recordApproval records an approval, unless nothing has changed since the last. While tasks are in flight, it accepts
// no change to the documents except tasks that `add` wrote.
func recordApproval(ctx context.Context, tx *store.Transaction) error {
	s := tx.Snapshot
	if standing := s.PlanState.Approval; standing != nil {
		now, err := policy.Fingerprints(s, standing)
		switch {
		case err != nil:
			return err
		case !maps.Equal(standing.Documents, now.Documents):
			if len(s.InProgress)+len(s.ClaimedElsewhere) > 0 {
				return policy.ChangedSinceApproval(s, policy.ChangedDocuments(standing, now))
			}
		case standing.Workflow == now.Workflow && len(standing.Added) == 0:
			s.Note("Nothing has changed since the last approval.")
			return nil
		}
	}
	if err := requireVerdictsHold(ctx, tx); err != nil {
		return err
	}
	approval, err := policy.Fingerprints(s, nil)
	if err != nil {
		return err
	}
	return tx.RecordPlan(flow.Event{Kind: flow.Approved, Approval: approval})
}

// requireVerdictsHold refuses the approval if a document has changed since a gatekeeper task reviewed it.
func requireVerdictsHold(ctx context.Context, tx *store.Transaction) error {
	for _, keeper := range policy.Gatekeepers(tx.Snapshot) {
		edited, err := editedSinceVerdict(ctx, tx, keeper)
		if err != nil {
			return err
		}
		if len(edited) > 0 {
			return fault.Refused(errcode.StaleEvidence,
				"the verdict of task %s is stale, since these changed after it: %s. "+
					"Undo that change; or commit it, and have it judged", keeper.ID, prose.SomeOf(edited)).
				WithFix("notch reopen %s --reason REASON", keeper.ID)
		}
	}
	return nil
}

// editedSinceVerdict returns the documents that the task reviewed and that have changed since. If git cannot tell which
// changed, because it ignores them or lacks the commit, the result is one entry that names them all.
func editedSinceVerdict(ctx context.Context, tx *store.Transaction, keeper *plan.Task) ([]string, error) {
	s := tx.Snapshot
	verdict, err := s.TaskState(keeper.ID)
	if err != nil || verdict.Status != flow.Done {
		return nil, err
	}
	edited, err := editedInGit(ctx, tx, keeper, verdict)
	if err != nil || len(edited) > 0 {
		return edited, err
	}
	recorded, err := digestAtVerdict(s, keeper)
	if err != nil || recorded == "" || recorded == policy.JudgedDigest(s, keeper) {
		return nil, err
	}
	return []string{"one or more of " + prose.SomeOf(policy.JudgedPatterns(s, keeper))}, nil
}

// digestAtVerdict returns the policy.JudgedDigest of the task's last review.
// It is "" where an older notch recorded none.
func digestAtVerdict(s *store.Snapshot, keeper *plan.Task) (string, error) {
	events, err := s.Journals.Events(keeper.ID)
	if err != nil {
		return "", err
	}
	for _, e := range slices.Backward(events) {
		if i := policy.InputsResult(e.Checks); e.Kind == flow.Reviewed && i >= 0 {
			return e.Checks[i].Output, nil
		}
	}
	return "", nil
}

// editedInGit returns the reviewed documents that git shows as changed since the verdict.
func editedInGit(ctx context.Context, tx *store.Transaction, keeper *plan.Task, verdict flow.Task) ([]string, error) {
	s := tx.Snapshot
	// Another clone has the commit, but not the snapshot.
	seen := []git.OID{git.OID(verdict.Landed.Code.Snapshot), git.OID(verdict.Landed.Code.Head)}
	i := slices.IndexFunc(seen, func(object git.OID) bool { return s.Repo.Home.Refs().Has(ctx, object) })
	if i < 0 {
		return nil, nil
	}
	now, err := worktree.HomeCode(ctx, tx, verdict)
	if err != nil {
		return nil, err
	}
	changes, err := s.Repo.Home.Trees().Diff(ctx, seen[i], git.OID(now.Snapshot))
	judged := policy.JudgedPatterns(s, keeper)
	return slices.DeleteFunc(git.Paths(changes), func(file string) bool {
		return !slices.Contains(judged, file) && !repo.MatchesAny(judged, file)
	}), err
}
