package policy

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// Gatekeepers returns the review tasks after which a person must approve before their dependants start.
func Gatekeepers(s *store.Snapshot) []*plan.Task {
	if !slices.ContainsFunc(s.Workflow.Tracks, func(t workflow.Track) bool { return t.ApprovalAfter }) {
		return nil
	}
	other := func(task *plan.Task) bool { return !s.Track(task).ApprovalAfter }
	return slices.DeleteFunc(slices.Clone(s.Plan.Tasks), other)
}

// judgedDocuments returns the documents that finished gatekeepers have judged, relative to the plan's folder.
func judgedDocuments(s *store.Snapshot) []string {
	var names []string
	for _, keeper := range Gatekeepers(s) {
		if keeper.Mark == plan.Done {
			names = append(names, producedFor(s, keeper)...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !fs.ValidPath(name) || s.Lacks(name) })
}

// producedFor returns the files or patterns, from the plan's folder, that the gatekeeper's context tasks produce.
func producedFor(s *store.Snapshot, keeper *plan.Task) []string {
	var names []string
	for _, task := range s.Plan.Context(keeper) {
		names = append(names, task.Produces()...)
	}
	return names
}

// RequireApprovalFor refuses a task that comes after a gatekeeper, until a person has approved what that judged,
// and one that was added after an approval, until the next.
func RequireApprovalFor(s *store.Snapshot, task *plan.Task) error {
	if s.AwaitsApproval(task) {
		return fault.NeedsHuman(errcode.NotApproved,
			"a person must read task %s in %s and approve again, since it was added after the approval",
			task.ID, s.File).
			WithFix("notch approve")
	}
	if !BehindGatekeeper(s, task) {
		return nil
	}
	return requireApproved(s)
}

// Unapproved returns the open tasks that were added after the current approval.
func Unapproved(s *store.Snapshot) []*plan.Task {
	if s.PlanState.Approval == nil || len(s.PlanState.Approval.Added) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Plan.Tasks), func(task *plan.Task) bool { return !s.AwaitsApproval(task) })
}

// BehindGatekeeper reports whether the task depends on a gatekeeper, directly or not.
func BehindGatekeeper(s *store.Snapshot, task *plan.Task) bool {
	keepers := Gatekeepers(s)
	return len(keepers) > 0 && slices.ContainsFunc(s.Plan.Upstream(task), func(before *plan.Task) bool {
		return slices.ContainsFunc(keepers, func(keeper *plan.Task) bool { return keeper.ID == before.ID })
	})
}

// RequireJudged refuses an approval that would come before the verdict that it is to follow.
func RequireJudged(s *store.Snapshot) error {
	keepers := Gatekeepers(s)
	done := func(task *plan.Task) bool { return task.Mark == plan.Done }
	if len(keepers) == 0 || s.Workflow.Approval || slices.ContainsFunc(keepers, done) {
		return nil
	}
	return fault.Refused(errcode.TooEarly, "a person approves once task %s is done, and it is not", keepers[0].ID).
		WithFix("notch next")
}

// JudgedPatterns returns the paths, or the patterns, of the documents that a gatekeeper judges.
func JudgedPatterns(s *store.Snapshot, keeper *plan.Task) []string {
	patterns := producedFor(s, keeper)
	for i, name := range patterns {
		patterns[i] = s.Beside(name)
	}
	return patterns
}

// JudgedDigest returns a digest of the documents that a gatekeeper judges. It is recorded with the inputs check.
func JudgedDigest(s *store.Snapshot, keeper *plan.Task) string {
	folder := os.DirFS(s.Repo.Path(path.Dir(s.File)))
	var names []string
	for _, name := range producedFor(s, keeper) {
		matches, _ := doublestar.Glob(folder, name, doublestar.WithFilesOnly())
		names = slices.Concat(names, matches, []string{name})
	}
	slices.Sort(names)
	var listing []byte
	for _, name := range slices.Compact(names) {
		// A document that cannot be read counts as absent. State files change with every transition.
		if data, err := s.Repo.Read(s.Beside(name)); err == nil && !s.Owns(s.Beside(name)) {
			listing = fmt.Appendf(listing, "%q %s\n", name, invariant.Fingerprint(data))
		}
	}
	return invariant.Fingerprint(listing)
}
