package history

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
)

// Settlement says why a fault no longer stands.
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

// ending is a plan as the range leaves it. One that was moved or deleted ends as it last
// stood, so that archiving it settles nothing.
type ending struct {
	*Snapshot
	files git.Tree
	gone  bool
}

// hearing is one fault, set against its plan's ending.
type hearing struct {
	*Fault
	*walk
	parents []git.Tree
	// before and then are the plan in the first parent and in the commit.
	before, then *Snapshot
	end          *ending
}

func (w *walk) settle(faults []*Fault, tip *git.Revision) error {
	if len(faults) == 0 {
		return nil
	}
	endings, byFile := map[plan.Location]*ending{}, map[string][]*Fault{}
	var h hearing
	for _, fault := range faults {
		var err error
		if endings[fault.Plan] == nil {
			if endings[fault.Plan], err = w.ending(fault.Plan, tip); err != nil {
				return err
			}
		}
		if h.Fault == nil || h.Commit.ID != fault.Commit.ID || h.Plan != fault.Plan {
			if h, err = w.hear(fault, endings[fault.Plan]); err != nil {
				return err
			}
		}
		h.Fault = fault
		if fault.Settled, err = h.decide(byFile[fault.File]); err != nil {
			return err
		}
		if h.end.gone && fault.Settled == "" {
			fault.Message += " (The plan has since been moved or deleted.)"
			fault.Fix = AcceptCommand(fault.Commit.ID)
		}
		if fault.Rule == invariant.RecordsOnlyGrow {
			byFile[fault.File] = append(byFile[fault.File], fault)
		}
	}
	return w.accept(faults)
}

func (w *walk) ending(location plan.Location, tip *git.Revision) (*ending, error) {
	version, err := tip.Files.Version(location.File)
	if err != nil {
		return nil, err
	}
	end := &ending{files: tip.Files}
	if version == "" {
		end.files, end.gone = w.lastSeen[location], true
	}
	end.Snapshot, err = Load(location, end.files.Read)
	return end, err
}

func (w *walk) hear(fault *Fault, end *ending) (h hearing, err error) {
	h = hearing{Fault: fault, walk: w, end: end}
	if h.parents, err = w.parents(fault.Commit); err != nil {
		return h, err
	}
	if h.before, err = Load(fault.Plan, h.parents[0].Read); err != nil {
		return h, err
	}
	h.then, err = Load(fault.Plan, fault.Commit.Files.Read)
	return h, err
}

// accept settles the faults of each commit that a trailer names.
func (w *walk) accept(faults []*Fault) error {
	const shortest = 7
	values, err := w.Objects.Trailers(w.Range, acceptTrailer)
	for _, name := range strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(values, " "), ",", " "))) {
		for _, fault := range faults {
			if len(name) >= shortest && strings.HasPrefix(string(fault.Commit.ID), name) {
				fault.Settled = cmp.Or(fault.Settled, Accepted)
			}
		}
	}
	return err
}

// decide says what has settled the fault. Where nothing has, it gives the fault a fix that works on the tip.
func (h hearing) decide(earlier []*Fault) (Settlement, error) {
	switch h.Code {
	case invariant.UnprovenTick:
		i, found := slices.BinarySearchFunc(h.then.Plan.Tasks, h.Line, func(t *plan.Task, line int) int { return t.Line - line })
		if !found {
			return "", nil
		}
		return h.tick(h.then.Plan.Tasks[i]), nil
	case invariant.EarlyStep:
		return Harmless, nil // notch's own commits carry such a step along
	case invariant.Rewritten, invariant.BadJournal:
		return h.record(earlier)
	case invariant.BadPlan:
		return repairedIf(h.end.Unreadable == nil), nil
	case invariant.NewPlanError:
		return repairedIf(h.end.Unreadable == nil && !h.errorStands()), nil
	case invariant.ApprovedEdited:
		h.Fix = h.restoreCommand()
		return repairedIf(h.approvalHolds()), nil
	}
	now, err := rejudge(h.Plan, h.parents, h.end.files, h.File)
	return repairedIf(!slices.ContainsFunc(now, func(v invariant.Violation) bool { return v.Code == h.Code && v.Message == h.Message })), err
}

func repairedIf(repaired bool) Settlement {
	if repaired {
		return Repaired
	}
	return ""
}

func (h hearing) tick(ticked *plan.Task) Settlement {
	h.Task = ticked.ID
	task := h.end.successor(ticked)
	switch {
	case h.end.Unreadable != nil:
		return ""
	case task == nil || task.Mark != plan.Done:
		return TakenBack
	}
	state := h.end.State(task.ID)
	switch {
	case h.end.Course.Adopted(state):
		return Adopted
	// A journal that had ended before the commit is no proof of what it ticked, however alike the titles.
	case h.Proven(h.end.Snapshot, task) && state.Last.Seq != h.before.State(task.ID).Last.Seq,
		h.Proven(h.end.Snapshot, task) && state.Proves(task.Title),
		task.IsParent() && task.ChildrenDone():
		return Earned
	}
	if h.Code == invariant.UnprovenTick {
		h.Line = task.Line
	}
	if state.Status != flow.Done && !state.InFlight() && !task.IsParent() {
		h.Fix = fmt.Sprintf("notch reopen %s --reason REASON --plan %s", task.ID, shell.Quote(h.Plan.File))
	}
	return ""
}

func (h hearing) record(earlier []*Fault) (Settlement, error) {
	if h.File == h.Plan.Discoveries() {
		// The squash of a branch that took in a merge has the board's lines in that merge's order, so it is judged as one.
		if lost, err := h.breaks(append(slices.Clip(h.parents), h.parents[0]), h.Commit.Files); err != nil || !lost {
			return Harmless, err
		}
	}
	if repairs, err := h.repairs(earlier); repairs || err != nil {
		return Repaired, err
	}
	broken, err := h.breaks(h.parents, h.end.files)
	if err != nil || broken {
		h.Fix = h.restoreCommand()
		return "", err
	}
	// A journal that did not replay kept the tick beside it from being judged.
	id := plan.ID(strings.TrimSuffix(path.Base(h.File), ".ndjson"))
	was, ticked := h.before.Plan.Task(id), h.then.Plan.Task(id)
	if h.Code == invariant.BadJournal && ticked != nil && ticked.Mark == plan.Done && (was == nil || was.Mark != plan.Done) {
		h.Message += fmt.Sprintf(". The same commit ticked task %s", id)
		return h.tick(ticked), nil
	}
	return Repaired, nil
}

// breaks reports whether the later files lose any of the parents' record, or leave it unreadable.
func (h hearing) breaks(parents []git.Tree, later git.Tree) (bool, error) {
	found, err := rejudge(h.Plan, parents, later, h.File)
	return slices.ContainsFunc(found, func(v invariant.Violation) bool { return v.Rule == invariant.RecordsOnlyGrow }), err
}

// repairs reports whether the commit is the one that undoes an earlier fault in the file, which it cannot do without rewriting it.
func (h hearing) repairs(earlier []*Fault) (bool, error) {
	for _, fault := range earlier {
		parents, err := h.walk.parents(fault.Commit)
		if err != nil {
			return false, err
		}
		brokenBefore, err := h.breaks(parents, h.parents[0])
		if err != nil {
			return false, err
		}
		brokenAfter, err := h.breaks(parents, h.Commit.Files)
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
func (h hearing) restoreCommand() string {
	if len(h.Commit.Parents) != 1 || !same(h.Commit.Files, h.end.files, h.File) || same(h.parents[0], h.Commit.Files, h.File) {
		return AcceptCommand(h.Commit.ID)
	}
	file := shell.TopPathspec(h.File)
	// To the hook, putting a rewritten record back is one more rewrite.
	return fmt.Sprintf("git restore --source=%s --staged --worktree -- %s && git commit --no-verify -m %s -- %[2]s",
		h.Commit.Parents[0].Short(), file, shell.Quote("Restore "+path.Base(h.File)))
}

func (h hearing) errorStands() bool {
	return slices.ContainsFunc(h.then.Plan.Errors(), func(gained plan.Diagnostic) bool {
		return gained.Line == h.Line && strings.Contains(h.Message, gained.Message) &&
			slices.ContainsFunc(h.end.Plan.Errors(), func(d plan.Diagnostic) bool { return d.Code == gained.Code && d.Subject == gained.Subject })
	})
}

// approvalHolds reports whether the document ends as a person last approved it, or the approval was withdrawn.
func (h hearing) approvalHolds() bool {
	if h.end.Course.Approval == nil {
		return h.end.Course.Seq > h.then.Course.Seq
	}
	for name, approved := range h.end.Course.Approval.Documents {
		if path.Join(path.Dir(h.Plan.File), name) != h.File {
			continue
		}
		if h.File == h.Plan.File {
			return invariant.PlanFingerprint(h.end.Plan) == approved
		}
		text, err := h.end.Read(h.File)
		return err == nil && invariant.Fingerprint(text) == approved
	}
	return true
}
