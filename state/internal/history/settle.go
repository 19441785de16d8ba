package history

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/revisions"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/attribution"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
)

// Settlement says how a fault was resolved. Without settlements, one bad commit would fail a shared branch's audit for
// ever.
type Settlement string

// The ways in which a fault is settled.
const (
	Adopted   Settlement = "adopted"    // the tick is on record as unproven
	TakenBack Settlement = "taken_back" // the box is open again, or the task is gone
	Earned    Settlement = "earned"     // the task has landed since
	Repaired  Settlement = "repaired"   // the file is as the rule wants it again
	Accepted  Settlement = "accepted"   // a later commit's trailer names the commit
	Harmless  Settlement = "harmless"   // a step was ticked early, or the board's lines changed places
)

// acceptTrailer is the trailer with which a person excuses a commit.
const acceptTrailer = "Notch-Accept"

// AcceptCommand returns the command that excuses a commit.
func AcceptCommand(commit git.OID) string {
	return fmt.Sprintf("git commit --allow-empty --only -m REASON --trailer '%s: %s'", acceptTrailer, commit.Short())
}

// finalPlan is a plan at the end of the range. For a plan that was moved or deleted it is the last version, so that
// archiving a plan does not settle its faults.
type finalPlan struct {
	*Snapshot
	files revisions.Tree
	gone  bool
}

// faultCheck asks whether one fault still stands in the final plan.
type faultCheck struct {
	*Fault
	*walk
	parents []revisions.Tree
	// before and after are the plan in the first parent and in the commit.
	before, after *Snapshot
	end           *finalPlan
	// successors maps each task of after to the same task in end.
	successors func() map[*plan.Task]*plan.Task
}

func (w *walk) settle(ctx context.Context, faults []*Fault, tip *revisions.Revision) error {
	if len(faults) == 0 {
		return nil
	}
	finalPlans, byFile := map[plan.Location]*finalPlan{}, map[string][]*Fault{}
	var c faultCheck
	for _, fault := range faults {
		var err error
		if finalPlans[fault.Plan] == nil {
			finalPlans[fault.Plan], err = w.finalPlan(fault.Plan, tip)
			if err != nil {
				return err
			}
		}
		if c.Fault == nil || c.Commit.ID != fault.Commit.ID || c.Plan != fault.Plan {
			c, err = w.newFaultCheck(fault, finalPlans[fault.Plan])
			if err != nil {
				return err
			}
		}
		c.Fault = fault
		fault.Settled, err = c.decide(byFile[fault.File])
		if err != nil {
			return err
		}
		if c.end.gone && fault.Settled == "" {
			fault.Message += " (The plan has since been moved or deleted.)"
			fault.Fix = AcceptCommand(fault.Commit.ID)
		}
		if fault.Rule == invariant.RecordsOnlyGrow {
			byFile[fault.File] = append(byFile[fault.File], fault)
		}
	}
	return w.accept(ctx, faults)
}

func (w *walk) finalPlan(location plan.Location, tip *revisions.Revision) (*finalPlan, error) {
	version, err := tip.Files.Version(location.File)
	if err != nil {
		return nil, err
	}
	end := &finalPlan{files: tip.Files}
	if version == "" {
		end.files, end.gone = w.lastSeen[location], true
	}
	end.Snapshot, err = Load(location, end.files)
	return end, err
}

func (w *walk) newFaultCheck(fault *Fault, end *finalPlan) (c faultCheck, err error) {
	c = faultCheck{Fault: fault, walk: w, end: end}
	c.parents, err = w.parents(fault.Commit)
	if err != nil {
		return c, err
	}
	c.before, err = Load(fault.Plan, c.parents[0])
	if err != nil {
		return c, err
	}
	c.after, err = Load(fault.Plan, fault.Commit.Files)
	c.successors = sync.OnceValue(func() map[*plan.Task]*plan.Task {
		return attribution.Successors(c.after.Plan, end.Plan)
	})
	return c, err
}

// accept settles the faults of each commit that a trailer names.
func (w *walk) accept(ctx context.Context, faults []*Fault) error {
	const shortest = 7
	values, err := w.Objects.Trailers(ctx, w.Range, acceptTrailer)
	names := strings.ReplaceAll(strings.Join(values, " "), ",", " ")
	for name := range strings.FieldsSeq(strings.ToLower(names)) {
		for _, fault := range faults {
			if len(name) >= shortest && strings.HasPrefix(string(fault.Commit.ID), name) {
				fault.Settled = cmp.Or(fault.Settled, Accepted)
			}
		}
	}
	return err
}

// decide says what has settled the fault. Where nothing has, it gives the fault a fix that works on the tip.
func (c faultCheck) decide(earlier []*Fault) (Settlement, error) {
	switch c.Code {
	case errcode.UnprovenTick:
		i, found := slices.BinarySearchFunc(c.after.Plan.Tasks, c.Line, func(t *plan.Task, line int) int {
			return t.Line - line
		})
		if !found {
			return "", nil
		}
		return c.tick(c.after.Plan.Tasks[i]), nil
	case errcode.EarlyStep:
		return Harmless, nil // notch's own commits carry such a step along
	case errcode.RecordRewritten, errcode.BadJournal:
		return c.record(earlier)
	case errcode.BadPlan:
		return repairedIf(c.end.Unreadable == nil), nil
	case errcode.PlanError:
		return repairedIf(c.end.Unreadable == nil && !c.errorStands()), nil
	case errcode.ApprovedChanged:
		c.Fix = c.restoreCommand()
		return repairedIf(c.approvalHolds()), nil
	}
	now, err := judgeAsOneCommit(c.Plan, c.parents, c.end.files, c.File)
	sameFault := func(v invariant.Violation) bool { return v.Code == c.Code && v.Message == c.Message }
	return repairedIf(!slices.ContainsFunc(now, sameFault)), err
}

func repairedIf(repaired bool) Settlement {
	if repaired {
		return Repaired
	}
	return ""
}

func (c faultCheck) tick(ticked *plan.Task) Settlement {
	c.Task = ticked.ID
	task := c.successors()[ticked]
	switch {
	case c.end.Unreadable != nil:
		return ""
	case task == nil || task.Mark != plan.Done:
		return TakenBack
	}
	state := c.end.State(task)
	// A journal that ended before the commit does not prove a reworded task, however similar the titles are.
	journalGrew := state.Last.Seq > c.before.Journal(plan.ID(state.RecordedAs())).Last.Seq
	switch {
	case c.end.PlanState.Adopted(c.end.Journal(task.ID), task.Digest()), c.wasAdopted(ticked):
		return Adopted
	case c.Proven(c.end.Snapshot, task) && (journalGrew || !state.Reworded), task.IsParent() && task.ChildrenDone():
		return Earned
	}
	if c.Code == errcode.UnprovenTick {
		c.Line = task.Line
	}
	if state.Status != flow.Done && !state.InFlight() && !task.IsParent() {
		c.Fix = fmt.Sprintf("notch reopen %s --reason REASON --plan %s", task.ID, shell.Quote(c.Plan.File))
		if len(c.Commit.Parents) > 0 && !task.Manual() {
			c.Message += fmt.Sprintf(" If this commit holds its work, `notch done %s --here --since %s` checks that.",
				task.ID, c.Commit.Parents[0].Short())
		}
	}
	return ""
}

// wasAdopted reports whether the tick was adopted as the commit had it, before it was renumbered or reworded.
func (c faultCheck) wasAdopted(ticked *plan.Task) bool {
	return c.end.PlanState.Adopted(c.after.Journal(ticked.ID), ticked.Digest())
}

func (c faultCheck) record(earlier []*Fault) (Settlement, error) {
	if c.File == c.Plan.Discoveries() {
		// Squashing a branch that contains a merge keeps the board's lines in that merge's order, so judge the commit
		// as a merge.
		asMerge := append(slices.Clip(c.parents), c.parents[0])
		if lost, err := c.breaks(asMerge, c.Commit.Files); err != nil || !lost {
			return Harmless, err
		}
	}
	if repairs, err := c.repairs(earlier); repairs || err != nil {
		return Repaired, err
	}
	broken, err := c.breaks(c.parents, c.end.files)
	if err != nil || broken {
		c.Fix = c.restoreCommand()
		return "", err
	}
	// A journal that did not replay kept the tick beside it from being judged.
	id := plan.ID(strings.TrimSuffix(path.Base(c.File), ".ndjson"))
	was, ticked := c.before.Plan.Task(id), c.after.Plan.Task(id)
	newlyTicked := ticked != nil && ticked.Mark == plan.Done && (was == nil || was.Mark != plan.Done)
	if c.Code == errcode.BadJournal && newlyTicked {
		c.Message += fmt.Sprintf(". The same commit ticked task %s", id)
		return c.tick(ticked), nil
	}
	return Repaired, nil
}

// breaks reports whether the later files lose any of the parents' record, or leave it unreadable.
func (c faultCheck) breaks(parents []revisions.Tree, later revisions.Tree) (bool, error) {
	found, err := judgeAsOneCommit(c.Plan, parents, later, c.File)
	ofRecords := func(v invariant.Violation) bool { return v.Rule == invariant.RecordsOnlyGrow }
	return slices.ContainsFunc(found, ofRecords), err
}

// repairs reports whether this commit rewrites the file only to undo an earlier fault in it.
func (c faultCheck) repairs(earlier []*Fault) (bool, error) {
	for _, fault := range earlier {
		parents, err := c.walk.parents(fault.Commit)
		if err != nil {
			return false, err
		}
		brokenBefore, err := c.breaks(parents, c.parents[0])
		if err != nil {
			return false, err
		}
		brokenAfter, err := c.breaks(parents, c.Commit.Files)
		if err != nil {
			return false, err
		}
		if brokenBefore && !brokenAfter {
			return true, nil
		}
	}
	return false, nil
}

// restoreCommand puts the file back, unless that would lose what later commits have added to it.
func (c faultCheck) restoreCommand() string {
	if len(c.Commit.Parents) != 1 || !same(c.Commit.Files, c.end.files, c.File) ||
		same(c.parents[0], c.Commit.Files, c.File) {
		return AcceptCommand(c.Commit.ID)
	}
	file := shell.TopPathspec(c.File)
	// To the hook, putting a rewritten record back is one more rewrite.
	return fmt.Sprintf("git restore --source=%s --staged --worktree -- %s && git commit --no-verify -m %s -- %[2]s",
		c.Commit.Parents[0].Short(), file, shell.Quote("Restore "+path.Base(c.File)))
}

func (c faultCheck) errorStands() bool {
	return slices.ContainsFunc(c.after.Plan.Errors(), func(gained plan.Diagnostic) bool {
		sameError := func(d plan.Diagnostic) bool { return d.Code == gained.Code && d.Subject == gained.Subject }
		return gained.Line == c.Line && strings.Contains(c.Message, gained.Message) &&
			slices.ContainsFunc(c.end.Plan.Errors(), sameError)
	})
}

// approvalHolds reports whether the document ends as a person last approved it, or the approval was withdrawn.
func (c faultCheck) approvalHolds() bool {
	if c.end.PlanState.Approval == nil {
		return c.end.PlanState.Seq > c.after.PlanState.Seq
	}
	for name, approved := range c.end.PlanState.Approval.Documents {
		if path.Join(path.Dir(c.Plan.File), name) != c.File {
			continue
		}
		if c.File == c.Plan.File {
			return invariant.PlanFingerprint(c.end.Plan, c.end.PlanState.Approval) == approved
		}
		text, err := c.end.Read(c.File)
		return err == nil && invariant.Fingerprint(text) == approved
	}
	return true
}
