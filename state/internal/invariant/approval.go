package invariant

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Fingerprint returns the hash by which a document is approved. Line ends and a BOM do not change it.
func Fingerprint(text []byte) string {
	sum := sha256.Sum256(normalize(text))
	return hex.EncodeToString(sum[:])
}

// PlanFingerprint is Fingerprint for a plan, whose marks, Status lines and BLOCKED comments may change.
// It leaves out the tasks that were added since the approval, which may be nil.
func PlanFingerprint(p *plan.Plan, approval *flow.Approval) string {
	if approval == nil {
		return Fingerprint(p.WithoutProgress())
	}
	added := make([]plan.ID, len(approval.Added))
	for i, id := range approval.Added {
		added[i] = plan.ID(id)
	}
	isApproved := func(sum string) bool { return slices.Contains(slices.Collect(maps.Values(approval.Documents)), sum) }
	now := Fingerprint(p.WithoutProgress(added...))
	if isApproved(now) {
		return now
	}
	if first := Fingerprint(p.AsFirstApproved(added...)); isApproved(first) {
		return first
	}
	return now
}

// ApprovedChanged returns the rule 6 violation for changing an approved document.
func ApprovedChanged(file string) Violation {
	return Violation{
		Rule: ApprovalsHold, Code: errcode.ApprovedChanged, File: file, Line: 1, Fix: restore(file),
		Message: "an approved document does not change while tasks are in flight. " +
			"If the design must change, a person runs `notch reset`",
	}
}

// approval judges the change to the plan's approved documents.
func (j *judge) approval(source []byte) error {
	planState, err := j.journals.Plan()
	if err != nil || planState.Approval == nil {
		return nil //nolint:nilerr // a journal that the change damages is rule 2's to report
	}
	parsed, unreadable := j.Memo.Plan(j.plan.Dialect(), source)
	if unreadable != nil {
		return nil //nolint:nilerr // and a plan, rule 3's
	}
	for _, name := range slices.Sorted(maps.Keys(planState.Approval.Documents)) {
		file := path.Join(path.Dir(j.plan.File), name)
		if !slices.Contains(j.Paths, file) {
			continue
		}
		text, err := j.After(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && limit.Exceeded(err) == nil {
			return err
		}
		now := Fingerprint(text)
		if file == j.plan.File {
			now = PlanFingerprint(parsed, planState.Approval)
		}
		if now != planState.Approval.Documents[name] && j.anyInFlight(parsed) {
			j.add(ApprovedChanged(file))
		}
	}
	return nil
}

func (j *judge) anyInFlight(p *plan.Plan) bool {
	return slices.ContainsFunc(p.Tasks, func(t *plan.Task) bool {
		if t.Mark != plan.InProgress {
			return j.InFlight != nil && j.InFlight(t.ID)
		}
		// A start commits the mark and no event, so in history the mark is all there is to go by.
		task, err := j.journals.Task(t.ID)
		return err == nil && (j.inFlight(task) || task.Status == flow.Pending && task.Last.Kind != flow.SentBack)
	})
}

// Unreviewed returns the rule 5 violation for committing unreviewed code in a task's tree.
func Unreviewed(file, why, fix string) Violation {
	return Violation{
		Rule: OnlyReviewedCode, Code: errcode.UnreviewedCode, File: file, Line: 1, Fix: fix,
		Message: "only the reviewed tree is committed, and " + why,
	}
}

// CodeWithDocument returns the rule 5 violation for committing code together with a task's document.
func CodeWithDocument(file, document, task, fix string) Violation {
	return Violation{
		Rule: OnlyReviewedCode, Code: errcode.OutOfRole, File: file, Line: 1, Fix: fix,
		Message: "task " + task + " only writes documents, and this commit has code beside its " + document +
			". Leave the document for notch to commit. Code that is no part of the task takes a commit by itself",
	}
}

// CodeInHome returns the rule 5 violation for committing code in home while a wave is in flight.
func CodeInHome(file, inFlight, fix string) Violation {
	return Violation{
		Rule: OnlyReviewedCode, Code: errcode.WaveInFlight, File: file, Line: 1, Fix: fix,
		Message: "code is not committed here by hand while a wave is in flight: " + inFlight +
			". Work in the task's worktree. (A person can allow it: home_commits = true in notch.toml.)",
	}
}
