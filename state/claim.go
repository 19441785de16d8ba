package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/rubric"
)

// terms are what the caller asks of a claim.
type terms struct {
	keepDirty bool
	// scale replaces the items that reviews score. rubricFile is where it lies in home, if it does.
	scale      *flow.Scale
	rubricFile string
}

// claim puts a task in flight with the events, which it gives their claim. The box turns before the first of them.
func (tx *transaction) claim(task *plan.Task, events []flow.Event, terms terms, held *starter) error {
	state := tx.replayed[task.ID]
	if err := held.require(tx.ledger, state); err != nil {
		return err
	}
	tx.prepareClaim(task)
	claim, err := tx.newClaim(task, terms)
	if err != nil {
		return err
	}
	if err := tx.requireClaim(task.ID); err != nil {
		return err
	}
	if tx.course.Gated != nil {
		if err := tx.recordPlan(flow.Event{Kind: flow.Voided, Task: string(task.ID)}); err != nil {
			return err
		}
	}
	if err := tx.withdrawApprovalOver(task); err != nil {
		return err
	}
	if err := tx.edit(tx.plan.SetMark(task.ID, plan.InProgress)); err != nil {
		return err
	}
	verb := "start"
	if events[len(events)-1].Kind == flow.Reopened {
		verb = "reopen"
	}
	if err := tx.commitAs("%s %s %s", verb, tx.Name, task.ID); err != nil {
		return err
	}
	if err := tx.commitInputs(); err != nil {
		return err
	}
	if claim.Base, err = tx.base(state, claim); err != nil {
		return err
	}
	if events[0].Kind == flow.Started && tx.workIsGone(state, claim) {
		// The stages that take the code as it was cannot go on without it.
		events[0].Afresh = state.At().Command != flow.Verify
		tx.note("The earlier work on task %s is not in this clone, so it must be written again. Its counters stand.", task.ID)
	}
	if err := tx.recordClaim(task, events, claim); err != nil {
		return err
	}
	return held.begin(tx, claim)
}

// prepareClaim has git look at the files while the plan is read as it will stand.
func (tx *transaction) prepareClaim(task *plan.Task) {
	tx.surveyAhead()
	marked, memo := tx.plan.SetMark(task.ID, plan.InProgress), tx.repo.memo
	meanwhile(func() (*plan.Plan, error) { return memo.Plan(marked) })
}

// recordClaim queues the events, after the definition that they replay by.
func (tx *transaction) recordClaim(task *plan.Task, events []flow.Event, claim flow.Claim) error {
	tx.journals.Know(tx.workflow)
	tx.create(journal.DefinitionPath(tx.Location, tx.workflow.Digest), tx.workflow.Source)
	for i := range events {
		if events[i].Kind != flow.Restarted {
			events[i].Claim, events[i].Parts = &claim, partsOf(tx.plannedSteps(tx.repo.home, tx.track(task)))
		}
	}
	if !slices.Contains(tx.governed, tx.Location) {
		tx.note("The hook does not guard this plan: add %q to plans in %s.", tx.File, config.FileName)
	}
	return tx.record(task.ID, events...)
}

// newClaim returns the claim, but for a base that is yet to be committed, or why there is no place for the task now.
func (tx *transaction) newClaim(task *plan.Task, terms terms) (flow.Claim, error) {
	claim := flow.Claim{Workflow: tx.workflow.Name, Definition: tx.workflow.Digest, Home: tx.head.Branch, Limits: map[flow.Counter]int{}}
	for _, name := range slices.Sorted(maps.Keys(tx.settings.Limits)) {
		if _, known := tx.workflow.Limits[flow.Counter(name)]; known {
			claim.Limits[flow.Counter(name)] = tx.settings.Limits[name]
		} else {
			tx.note("Workflow %s has no counter called %s, so that limit in %s does nothing.", tx.workflow.Name, name, config.FileName)
		}
	}
	track := tx.track(task)
	claim.Track, claim.Design = track.Name, tx.design()
	err := tx.requireClaimable(task)
	if err == nil {
		claim.Scale, err = tx.scale(task, terms.scale)
	}
	if err == nil && track.ReviewsPhase() {
		claim.Since, err = tx.firstBase(func(other *plan.Task) bool { return other.Phase == task.Phase && other.ID != task.ID })
	}
	if err == nil && track.Judges {
		claim.Authors, err = tx.authors(tx.context(task))
	}
	if err != nil {
		return claim, err
	}
	if !tx.usesWorktrees() || track.Judges {
		return claim, tx.occupyHome(task, terms, &claim)
	}
	fill := strings.NewReplacer("{plan}", git.RefName(tx.slug()), "{task}", string(task.ID), "{phase}", phaseName(task))
	if track.Folder != "{task}" {
		claim.Folder = fill.Replace(track.Folder)
	}
	claim.Branch, err = tx.repo.freeBranch(fill.Replace(track.Branch), tx.replayed[task.ID].Claim.Branch)
	if err != nil {
		return claim, err
	}
	return claim, tx.requireFreePath(task.ID, tx.pathFor(task.ID, claim))
}

func (tx *transaction) requireClaimable(task *plan.Task) error {
	if err := tx.requireNewWork(); err != nil {
		return err
	}
	if err := tx.requireDocuments(); err != nil {
		return err
	}
	if err := tx.requireApprovalFor(task); err != nil {
		return err
	}
	return tx.room(task)
}

// scale returns the items that the task's reviews score, where those are not the workflow's: the ones given now, or at an earlier start, or the plan's.
func (l *ledger) scale(task *plan.Task, given *flow.Scale) (*flow.Scale, error) {
	if !l.workflow.TakesScale() {
		if given != nil {
			return nil, fault.New(fault.BadInput, "usage", "no review of workflow %s takes a rubric", l.workflow.Name).WithFix("notch start %s", task.ID)
		}
		return nil, nil
	}
	own, found, err := rubric.FromFrontMatter(l.plan.FrontMatter)
	scale := cmp.Or(given, l.replayed[task.ID].Claim.Scale)
	if scale == nil && err != nil {
		return nil, inFile(l.File, err)
	} else if scale == nil && found {
		scale = &own
	}
	if scale != nil {
		names := make([]string, len(scale.Items))
		for i, item := range scale.Items {
			names[i] = item.ID
		}
		l.note("Its rubric is a custom one: %s; it passes from %v%%.", someOf(names), scale.Threshold)
	}
	return scale, nil
}

// base returns the commit that the task's change is made on: home's, unless earlier work of the task's is taken up again.
func (tx *transaction) base(state flow.Task, claim flow.Claim) (flow.Hash, error) {
	home := tx.repo.home
	if claim.Branch == "" {
		return cmp.Or(claim.Base, flow.Hash(tx.head.Commit)), nil
	}
	tip, exists, err := home.Branch(claim.Branch)
	if err != nil || !exists {
		return flow.Hash(tx.head.Commit), err
	}
	known := []git.OID{git.OID(state.Claim.Base)}
	if tree, found := tx.worktree(plan.ID(state.ID)); found {
		known = append(known, notedBase(tree))
	}
	fork, err := forkPoint(home, git.Head{Branch: claim.Branch, Commit: tip}, tx.head, known...)
	return flow.Hash(fork), err
}

// workIsGone reports whether a task that had checked work lacks its branch here.
func (tx *transaction) workIsGone(state flow.Task, claim flow.Claim) bool {
	if state.Stage == "" || state.LastChecked == nil || state.LastChecked.Files == 0 || claim.Branch == "" {
		return false
	}
	_, hasBranch, _ := tx.repo.home.Branch(claim.Branch)
	return !hasBranch
}

// room refuses one more task in flight than the settings allow.
func (l *ledger) room(task *plan.Task) error {
	switch most := l.settings.MaxInFlight; {
	case !l.usesWorktrees() && len(l.inHome()) > 0 && !l.track(task).Judges:
		return l.homeOccupied()
	case most > 0 && len(l.flying) >= most:
		return fault.New(fault.Refused, "too_many_in_flight", "max_in_flight is %d, and these are in flight: %s", most, l.holders(l.flying)).WithFix("notch next")
	}
	return nil
}

// holders lists tasks in flight with who holds each.
func (l *ledger) holders(tasks []plan.ID) string {
	held := make([]string, len(tasks))
	for i, id := range tasks {
		if held[i] = string(id); slices.Contains(l.abroad, id) {
			held[i] = fmt.Sprintf("%s (%s, in another clone)", id, l.holderAbroad(id))
		} else if l.replayed[id].Holder != "" {
			held[i] = fmt.Sprintf("%s (%s)", id, l.replayed[id].Holder)
		}
	}
	return someOf(held)
}

// rules returns the files that say how a task is judged.
func (l *ledger) rules() []string {
	if isWorkflowFile(l.settings.Workflow) {
		return []string{config.FileName, l.settings.Workflow}
	}
	return []string{config.FileName}
}

// inputs returns the files, other than the plan, that a task needs in its base commit.
func (l *ledger) inputs() []string { return append(l.rules(), l.documents()...) }

// inputsToCommit returns the inputs and the plan where git does not have them
// yet, the approved documents, and on a plan's first start the inputs that were edited.
func (tx *transaction) inputsToCommit() ([]string, error) {
	files, err := tx.survey()
	first := !tx.repo.exists(journal.DefinitionPath(tx.Location, tx.workflow.Digest))
	var paths []string
	for _, file := range files {
		approved := tx.workflow.Approval && slices.Contains(tx.documents(), file.Path)
		if approved || file.Path == tx.File && file.New || slices.Contains(tx.inputs(), file.Path) && (file.New || first) {
			paths = append(paths, file.Path)
		}
	}
	return paths, err
}

// commitInputs makes a commit of its own, so that it can be the task's base and the worktree has these files.
func (tx *transaction) commitInputs() error {
	paths, err := tx.inputsToCommit()
	if err != nil || len(paths) == 0 {
		return err
	}
	if err := tx.requireHarmless(paths); err != nil {
		return err
	}
	if err := tx.repo.home.CommitPaths(git.Commit{Message: "chore(notch): set up " + tx.Name, Paths: paths}); err != nil {
		return err
	}
	tx.note("Committed %s first.", someOf(paths))
	tx.status, tx.uncommitted = nil, nil
	tx.head, err = tx.repo.home.Head()
	return err
}

// commitEvents commits the task's journal if it has events that no commit holds:
// those just recorded, or those of a command that was killed before its commit.
func (tx *transaction) commitEvents(verb string, task *plan.Task) error {
	if owed, err := tx.uncommittedEvents(task.ID); err != nil || !owed && len(tx.writes) == 0 {
		return err
	}
	return tx.commitAs("%s %s %s", verb, tx.Name, task.ID)
}
