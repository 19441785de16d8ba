// Package invariant owns the rules that every change to a plan's state files
// keeps. It judges the difference between two sets of files and does no I/O, so
// the commit hook and the transitions, whose commits skip hooks, judge alike.
package invariant

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/parsed"
	"github.com/notch/notch/state/internal/plan"
)

// Rule is the number of an invariant.
type Rule int

// The invariants.
const (
	TicksAreEarned Rule = iota + 1
	RecordsOnlyGrow
	PlanStaysSound
	BranchesLeaveState
	OnlyReviewedCode
	ApprovalsHold
	OnlyDoneLands
)

// Violation is one broken rule.
type Violation struct {
	Rule    Rule
	Code    errcode.Code
	File    string
	Line    int
	Message string
	Fix     string
	// Task is the one that is ticked without proof.
	Task plan.ID
}

func (v Violation) String() string {
	return fmt.Sprintf("%s:%d: rule %d: %s", v.File, v.Line, v.Rule, v.Message)
}

// Change is a step from one set of files to another.
type Change struct {
	// Paths holds every state file and document that differs, and may hold other paths.
	Paths         []string
	Before, After journal.ReadFile
	// Fork reads the commit at which a merge's other parent left the first. It may be nil.
	Fork journal.ReadFile
	// InFlight knows of the tasks whose journals no commit has yet. It may be nil.
	InFlight func(plan.ID) bool
	// LastStep returns the newest commit behind Before that changed the file. It may be nil.
	LastStep func(file string) (Step, bool)
	// Memo may be nil.
	Memo *parsed.Memo
}

// judge collects the violations of one change to one plan.
type judge struct {
	Change
	plan       plan.Location
	journals   *journal.Reader // as the change leaves them
	merging    bool            // the two sides' lines on the board, and in the plan's journal, may interleave
	reverted   []Step          // nil until a record loses something
	violations []Violation
}

// Judge returns what the change breaks of rules 1, 2, 3 and 6. Only what changes is
// judged: a fault that was there before blocks nothing. The error is a failed read.
func Judge(location plan.Location, change Change) ([]Violation, error) {
	return judgeChange(location, change, false)
}

func judgeChange(location plan.Location, change Change, merging bool) ([]Violation, error) {
	j := &judge{Change: change, plan: location, merging: merging, journals: journal.NewReader(location, change.After)}
	j.journals.Parse = change.Memo.Workflow
	after, err := change.After(location.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil // a whole plan may be moved or deleted
	case limit.Exceeded(err) != nil:
		if slices.ContainsFunc(change.Paths, location.Owns) {
			j.unreadablePlan(plan.TooLarge())
		}
		return j.violations, nil
	case err != nil:
		return nil, err
	}
	for _, path := range change.Paths {
		switch {
		case path == location.File:
			err = j.planFile(after)
		case location.Owns(path):
			err = j.record(path)
		}
		if err != nil {
			return nil, err
		}
	}
	err = j.approval(after)
	return j.violations, err
}

// restore returns the command that takes back an edit of the file, from any folder of its checkout.
func restore(file string) string { return restoreFrom("HEAD", file) }

func restoreFrom(commit, file string) string {
	return "git restore --source=" + commit + " --staged --worktree -- " + shell.TopPathspec(file)
}

// OnTaskBranch returns the rule 4 violation for changing a state file on a task's branch.
func OnTaskBranch(path, fix string) Violation {
	return Violation{
		Rule: BranchesLeaveState, Code: errcode.StateOnTaskBranch, File: path, Line: 1, Fix: fix,
		Message: "a task branch changes no state file. " +
			"notch ticks the box itself; make any other edit of it in the main checkout",
	}
}

// BranchMergedByHand returns the rule 7 violation for merging a task's branch with git instead of `notch done`.
func BranchMergedByHand(file string, task *plan.Task, branch, fix string) Violation {
	return Violation{
		Rule: OnlyDoneLands, Code: errcode.TaskBranchMerged, File: file, Line: task.Line, Fix: fix,
		Message: fmt.Sprintf("this brings in %s, the branch of task %s, which comes home only through `notch done`. "+
			"Its work is safe on that branch", branch, task.ID),
	}
}

func (j *judge) add(v Violation) {
	if v.Code != errcode.BadJournal || !slices.Contains(j.violations, v) {
		j.violations = append(j.violations, v)
	}
}

// reportUnreadable records err, if it is not nil, as a journal that proves nothing.
func (j *judge) reportUnreadable(err error) {
	if bad, ok := errors.AsType[*journal.Error](err); ok {
		j.add(Violation{
			Rule: RecordsOnlyGrow, Code: errcode.BadJournal, File: bad.File, Line: bad.Line,
			Message: "the journal cannot be read: " + bad.Problem.Error(), Fix: bad.Fix(),
		})
	}
}

// inFlight reports whether the task is in flight, according to its journal after the change or to Change.InFlight.
func (j *judge) inFlight(task flow.Task) bool {
	return task.InFlight() || j.InFlight != nil && j.InFlight(plan.ID(task.ID))
}
