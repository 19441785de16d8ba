package task

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/rubric"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/worktree"
)

// terms are the caller's options for a claim.
type terms struct {
	keepDirty bool
	// scale replaces the items that reviews score. rubricFile is where it lies in home, if it does.
	scale      *grading.Scale
	rubricFile string
	// here is set when the task takes over the checkout's work.
	here *checkoutWork
}

func (t terms) landsAtOnce() bool { return t.here != nil && t.here.landsAtOnce }

// claim puts a task in flight by recording the events with a new claim. The box is marked before the first event is
// written.
func claim(
	ctx context.Context, tx *store.Transaction, task *plan.Task, events []flow.Event, terms terms, held *startLock,
) error {
	s := tx.Snapshot
	state := s.Replayed[task.ID]
	if err := held.require(s, state); err != nil {
		return err
	}
	prepareClaim(ctx, tx, task)
	claim, err := newClaim(ctx, tx, task, terms)
	if err != nil {
		return err
	}
	if err := s.RequireClaim(task.ID); err != nil {
		return err
	}
	if s.PlanState.Gated != nil {
		if err := tx.RecordPlan(flow.Event{Kind: flow.Voided, Task: string(task.ID)}); err != nil {
			return err
		}
	}
	if err := withdrawApprovalOver(tx, task); err != nil {
		return err
	}
	if err := openBoxes(ctx, tx, task, terms); err != nil {
		return err
	}
	// Under --here the plan may still have the task's box ticked by hand, and no worktree needs it.
	if err := transition.CommitInputs(ctx, tx, terms.here != nil); err != nil {
		return err
	}
	claim.Base, err = baseOfClaim(ctx, tx, state, claim)
	if err != nil {
		return err
	}
	if events[0].Kind == flow.Started && workIsGone(ctx, tx, state, claim) {
		// The stages that take the code as it was cannot go on without it.
		events[0].Afresh = state.At().Command != workflow.Verify
		s.Note("The earlier work on task %s is not in this clone, so it must be written again. Its counters stand.",
			task.ID)
	}
	if err := recordClaim(tx, task, events, claim); err != nil {
		return err
	}
	if !terms.landsAtOnce() {
		if err := commitClaim(ctx, tx, task, events); err != nil {
			return err
		}
	}
	return held.saveLocalState(tx, claim)
}

// commitClaim commits a reopening. It commits a start only if the plan shows marks, or if the start changed other tasks
// or the plan's journal.
func commitClaim(ctx context.Context, tx *store.Transaction, task *plan.Task, events []flow.Event) error {
	s := tx.Snapshot
	if events[0].Kind == flow.Reopened {
		return tx.CommitEvents(ctx, "reopen", task)
	}
	changed, err := tx.ChangedState(ctx)
	if err != nil {
		return err
	}
	movesOthers := slices.ContainsFunc(s.Recorded, func(id plan.ID) bool { return id != task.ID })
	if !s.Marks() && !movesOthers && !slices.Contains(changed, s.PlanJournal()) {
		return nil
	}
	return tx.CommitAs(ctx, "start %s %s", s.Name, task.ID)
}

// prepareClaim starts two slow steps in the background: git's status, and parsing the plan with the task marked.
func prepareClaim(ctx context.Context, tx *store.Transaction, task *plan.Task) {
	tx.PrefetchStatus(ctx)
	if !tx.Snapshot.Marks() {
		return
	}
	marked := tx.Snapshot.Plan.SetMark(task.ID, plan.InProgress)
	memo := tx.Snapshot.Repo.Memo
	dialect := tx.Snapshot.Dialect()
	background.Start(func() (*plan.Plan, error) { return memo.Plan(dialect, marked) })
}

// recordClaim gives the events their claim, and queues them.
func recordClaim(tx *store.Transaction, task *plan.Task, events []flow.Event, claim flow.Claim) error {
	s := tx.Snapshot
	for i := range events {
		if events[i].Kind != flow.Restarted {
			events[i].Claim = &claim
			events[i].Parts = policy.PartsOf(policy.PlannedSteps(s, s.Repo.Home, s.Track(task)))
		}
	}
	if !slices.Contains(s.Governed, s.Location) {
		s.Note("The hook does not guard this plan: add %q to plans in %s.", s.File, config.FileName)
	}
	return tx.Record(task.ID, events...)
}

// newClaim builds the task's claim, or refuses if the task cannot be claimed now. The caller sets the base, once the
// inputs are committed.
func newClaim(ctx context.Context, tx *store.Transaction, task *plan.Task, terms terms) (flow.Claim, error) {
	s := tx.Snapshot
	claim := flow.Claim{
		Workflow: s.Workflow.Name, Definition: s.Workflow.Digest, Home: tx.Head.Branch,
		Limits: map[workflow.Counter]int{},
	}
	for _, name := range slices.Sorted(maps.Keys(s.Settings.Limits)) {
		if _, known := s.Workflow.Limits[workflow.Counter(name)]; known {
			claim.Limits[workflow.Counter(name)] = s.Settings.Limits[name]
		} else {
			s.Note("Workflow %s has no counter called %s, so that limit in %s does nothing.",
				s.Workflow.Name, name, config.FileName)
		}
	}
	policy.RecordRules(&claim, s, task)
	track := s.Track(task)
	claim.Track, claim.Design = track.Name, policy.DesignHash(s)
	if err := requireClaimable(tx, task, terms); err != nil {
		return claim, err
	}
	var err error
	claim.Scale, err = scaleOf(s, task, terms.scale)
	if err != nil {
		return claim, err
	}
	if err := addReviewScope(s, task, &claim); err != nil {
		return claim, err
	}
	if !s.UsesWorktrees() || track.ChangesNoCode() || terms.here != nil {
		return claim, occupyHome(ctx, tx, task, terms, &claim)
	}
	fill := strings.NewReplacer(
		"{plan}", git.RefName(s.Slug()), "{task}", string(task.ID), "{phase}", store.PhaseName(task))
	if track.Folder != "{task}" {
		claim.Folder = fill.Replace(track.Folder)
	}
	claim.Branch, err = worktree.FreeBranch(ctx, s.Repo, fill.Replace(track.Branch), s.Replayed[task.ID].Claim.Branch)
	if err != nil {
		return claim, err
	}
	return claim, worktree.RequireFreePath(s, task.ID, worktree.PathFor(s, task.ID, claim))
}

// addReviewScope records, for a task that reviews others, who wrote their work and where a phase's work began.
func addReviewScope(s *store.Snapshot, task *plan.Task, claim *flow.Claim) (err error) {
	track := s.Track(task)
	if track.Covers(workflow.ItsPhase) {
		inPhase := func(other *plan.Task) bool { return other.Phase == task.Phase && other.ID != task.ID }
		claim.Since, err = policy.FirstBase(s, inPhase)
		if err != nil {
			return err
		}
		outside := func(other *plan.Task) bool { return !inPhase(other) }
		claim.Authors, err = policy.Authors(s, slices.DeleteFunc(slices.Clone(s.Plan.Tasks), outside))
		if err != nil {
			return err
		}
	}
	if track.ChangesNoCode() {
		claim.Authors, err = policy.Authors(s, s.Plan.Context(task))
	}
	return err
}

func requireClaimable(tx *store.Transaction, task *plan.Task, terms terms) error {
	s := tx.Snapshot
	if err := policy.RequireNewWork(s); err != nil {
		return err
	}
	if err := s.RequireDocuments(); err != nil {
		return err
	}
	if err := policy.RequireApprovalFor(s, task); err != nil {
		return err
	}
	if terms.landsAtOnce() {
		return nil
	}
	return policy.RequireRoom(s, task)
}

// scaleOf returns the items that the task's reviews score, where those are not the workflow's:
// the ones given now, or at an earlier start, or the plan's.
func scaleOf(s *store.Snapshot, task *plan.Task, given *grading.Scale) (*grading.Scale, error) {
	if !s.Workflow.TakesScale() {
		if given != nil {
			return nil, fault.BadInput(errcode.Usage, "no review of workflow %s takes a rubric", s.Workflow.Name).
				WithFix("notch start %s", task.ID)
		}
		return nil, nil
	}
	own, found, err := rubric.FromFrontMatter(s.Plan.FrontMatter)
	scale := cmp.Or(given, s.Replayed[task.ID].Claim.Scale)
	if scale == nil && err != nil {
		return nil, reply.InFile(s.File, err)
	} else if scale == nil && found {
		scale = &own
	}
	if scale != nil {
		names := make([]string, len(scale.Items))
		for i, item := range scale.Items {
			names[i] = item.ID
		}
		s.Note("Its rubric is a custom one: %s; it passes from %v%%.", prose.SomeOf(names), scale.Threshold)
	}
	return scale, nil
}

// baseOfClaim returns the commit that the task's change is made on:
// home's, unless earlier work of the task's is taken up again.
func baseOfClaim(ctx context.Context, tx *store.Transaction, state flow.Task, claim flow.Claim) (flow.Hash, error) {
	if claim.Branch == "" {
		return cmp.Or(claim.Base, flow.Hash(tx.Head.Commit)), nil
	}
	tip, exists, err := tx.Snapshot.Repo.Home.Refs().Branch(ctx, claim.Branch)
	if err != nil || !exists {
		return flow.Hash(tx.Head.Commit), err
	}
	fork, err := worktree.ForkOfTask(ctx, tx.Snapshot, state, git.Head{Branch: claim.Branch, Commit: tip}, tx.Head)
	return flow.Hash(fork), err
}

// workIsGone reports whether a task that had checked work lacks its branch here.
func workIsGone(ctx context.Context, tx *store.Transaction, state flow.Task, claim flow.Claim) bool {
	if state.Stage == "" || state.LastChecked == nil || state.LastChecked.Files == 0 || claim.Branch == "" {
		return false
	}
	_, hasBranch, _ := tx.Snapshot.Repo.Home.Refs().Branch(ctx, claim.Branch)
	return !hasBranch
}

// withdrawApprovalOver withdraws the approval when work restarts on a gatekeeper task, or on a task that it reviewed.
func withdrawApprovalOver(tx *store.Transaction, task *plan.Task) error {
	s := tx.Snapshot
	covers := func(keeper *plan.Task) bool {
		return slices.Contains(reply.IDs(append(s.Plan.Upstream(keeper), keeper)), reply.TaskID(task.ID))
	}
	if s.PlanState.Approval == nil || s.Workflow.Approval {
		return nil
	}
	if policy.BehindGatekeeper(s, task) || !slices.ContainsFunc(policy.Gatekeepers(s), covers) {
		return nil
	}
	s.Note("The approval is withdrawn, since what it covers may change.")
	const reason = "work on the task began again"
	return tx.RecordPlan(flow.Event{Kind: flow.Withdrawn, Task: string(task.ID), Reason: reason})
}
