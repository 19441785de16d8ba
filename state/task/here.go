package task

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// checkoutWork is what --here takes over: home's uncommitted changes, and its commits after a base.
type checkoutWork struct {
	// base is empty where no commit is to count.
	base git.OID
	// landsAtOnce is true for `done --here`, whose only commit is the landing.
	landsAtOnce bool
}

// command returns the words of a `notch VERB --here` command that gives this work to the tasks.
func (c *checkoutWork) command(verb string, ids []plan.ID) []string {
	words := []string{"notch", verb}
	for _, id := range ids {
		words = append(words, string(id))
	}
	words = append(words, "--here")
	if c.base != "" {
		words = append(words, "--since", c.base.Short())
	}
	return words
}

// applyTo makes the claim cover the checkout's work. A task that resumes earlier work keeps the checks that it had.
func (c *checkoutWork) applyTo(claim *flow.Claim, before flow.Task) {
	claim.Here = true
	claim.Base = flow.Hash(c.base)
	if before.Stage != "" && before.Status != flow.Done && before.Claim.Definition == claim.Definition {
		claim.KeepRules(before.Claim)
	}
}

// workOfCheckout returns the work that the named tasks are to take over, or why they cannot.
func workOfCheckout(ctx context.Context, tx *store.Transaction, named []plan.ID, since string) (*checkoutWork, error) {
	s := tx.Snapshot
	if bound := s.Repo.Bound; bound != nil {
		return nil, fault.BadInput(errcode.Usage, "this is the worktree of task %s, and --here takes the work in %s",
			bound.Task, s.Repo.Home.Root).WithFix("notch next")
	}
	others := slices.DeleteFunc(s.InHome(), func(id plan.ID) bool { return slices.Contains(named, id) })
	joins := slices.ContainsFunc(named, func(id plan.ID) bool { return !slices.Contains(s.InHome(), id) })
	if len(others) > 0 && joins {
		return nil, fault.Refused(errcode.OneAtATime, "the changes in this checkout are the work of %s, which is in "+
			"flight. Land or release that first", policy.ListHolders(s, others)).
			WithFix("%s", policy.NextCommand(s, s.Plan.Task(others[0])))
	}
	base, err := resolveSince(ctx, s, tx.Head, since)
	if err != nil {
		return nil, err
	}
	// A revision such as HEAD~1 moves forward with each new commit, so keep the older base of a task already in flight.
	commits := s.Repo.Home.Commits()
	for _, id := range s.InHome() {
		own := git.OID(s.Replayed[id].Claim.Base)
		if base == "" && commits.Contains(ctx, tx.Head.Commit, own) || base != "" && commits.Contains(ctx, base, own) {
			base = own
		}
	}
	return &checkoutWork{base: base}, nil
}

// resolveSince returns the commit that --since names, which must be an ancestor of home's.
func resolveSince(ctx context.Context, s *store.Snapshot, head git.Head, since string) (git.OID, error) {
	if since == "" {
		return "", nil
	}
	home := s.Repo.Home
	showHistory := shell.Join("git", "-C", home.Root, "log", "--oneline", "-20")
	var base git.OID
	if !strings.HasPrefix(since, "-") {
		// Some spellings, such as :/text, take no suffix.
		if object, found, _ := home.Refs().Resolve(ctx, since); found {
			base, _, _ = home.Refs().Resolve(ctx, string(object)+"^{commit}")
		}
	}
	if base == "" || strings.HasPrefix(since, "^") {
		return "", fault.BadInput(errcode.BadRange, "--since takes the one commit before the work, such as HEAD~1, "+
			"and this clone has none called %q", since).WithFix("%s", showHistory)
	}
	if home.Commits().Contains(ctx, head.Commit, base) {
		return base, nil
	}
	refusal := fault.BadInput(errcode.BadRange, "%s does not go on from %q, so --since cannot tell what came after it",
		head.Branch, since)
	if fork, err := home.Commits().MergeBase(ctx, head.Commit, base); err == nil && fork != "" {
		refusal.Message += ". The two part at " + fork.Short() + ", which --since does take"
	}
	return "", refusal.WithFix("%s", showHistory)
}

// startHere is `start --here`.
func startHere(
	ctx context.Context, tx *store.Transaction, task *plan.Task, request StartRequest, terms terms, held *startLock,
) (err error) {
	s := tx.Snapshot
	named := []plan.ID{task.ID}
	terms.here, err = workOfCheckout(ctx, tx, named, request.Since)
	if err != nil {
		return err
	}
	state := s.Replayed[task.ID]
	if terms.here.isHeldBy(state) {
		return resume(ctx, tx, task, state, request.Stage, held)
	}
	if !state.InFlight() {
		if err := requireDependencies(ctx, tx, named, terms.here); err != nil {
			return err
		}
	}
	if err := takeOverWork(ctx, tx, task, request.Stage, request.Reason, terms, held); err != nil {
		return err
	}
	return noteTakenWork(ctx, tx, s.Replayed[task.ID])
}

// isHeldBy reports whether a task is in flight with that work already.
func (c *checkoutWork) isHeldBy(state flow.Task) bool {
	return state.InFlight() && state.Claim.Branch == "" && (c.base == "" || state.Claim.Base == flow.Hash(c.base))
}

// takeOverWork claims a task for the checkout's work. One that is in flight with other work gives that claim up first.
func takeOverWork(
	ctx context.Context, tx *store.Transaction, task *plan.Task, stage reply.Stage, reason string, terms terms,
	held *startLock,
) (err error) {
	s := tx.Snapshot
	state := s.Replayed[task.ID]
	if state.InFlight() {
		err = releaseOldClaim(ctx, tx, state, stage)
	} else {
		err = requireStartable(ctx, tx, task, stage, terms)
	}
	if err != nil {
		return err
	}
	// What was checked in another tree, or against another base, says nothing of this work.
	otherBase := terms.here.base != "" && state.Claim.Base != flow.Hash(terms.here.base)
	afresh := state.Status != flow.Done && state.LastChecked != nil && (state.Claim.Branch != "" || otherBase)
	return claimAnew(ctx, tx, task, flow.Event{Kind: flow.Started, Reason: reason, Afresh: afresh}, terms, held)
}

// releaseOldClaim ends the claim of a task in flight, unless its worktree is another agent's or has work in it.
func releaseOldClaim(ctx context.Context, tx *store.Transaction, state flow.Task, stage reply.Stage) error {
	s := tx.Snapshot
	id := plan.ID(state.ID)
	if err := state.RequireActive(); err != nil {
		return err
	}
	if err := state.RequireStage(workflow.StageName(stage)); err != nil {
		return err
	}
	if worktree.HoldsWork(ctx, s, state) {
		return fault.Busy(errcode.Claimed, "task %s is in flight, and has work in %s. Nothing has changed. "+
			"Finish it there. To take this checkout's work instead, release the task first, which keeps that worktree",
			id, worktree.PathOf(s, id)).WithFix("%s", policy.NextCommand(s, s.Plan.Task(id)))
	}
	if state.Claim.Branch != "" && state.Holder != "" && !sets.ContainsFold([]string{state.Holder}, tx.Actor) {
		return state.Claimed()
	}
	return tx.Record(id, flow.Event{Kind: flow.Released, Reason: "it takes over the work in the checkout"})
}

// noteTakenWork says what a start has taken, since all of it will be committed.
func noteTakenWork(ctx context.Context, tx *store.Transaction, state flow.Task) error {
	s := tx.Snapshot
	dirty, err := worktree.UncommittedCode(ctx, s, tx.Head)
	dirty = slices.DeleteFunc(dirty, repo.Among(state.Claim.Kept))
	if err != nil || !state.Claim.Here {
		return err
	}
	if len(dirty) > 0 {
		s.Note("These are uncommitted, and now the task's work: %s.", prose.SomeOf(dirty))
	}
	hasWork := len(dirty) > 0 || git.OID(state.Claim.Base) != tx.Head.Commit
	if hasWork && state.At().Expect == workflow.ExpectFailure {
		s.Note("Stage %s must see the new tests fail. If the code is written already, set it aside until then.",
			state.Stage)
	}
	return nil
}

// vacateWorktrees removes the old worktrees of tasks that have just taken over the checkout's work.
func vacateWorktrees(ctx context.Context, before, after *store.Snapshot) error {
	for _, id := range after.InHome() {
		if !slices.Contains(after.Recorded, id) || !after.Replayed[id].Claim.Here {
			continue
		}
		if old := before.Replayed[id]; old.Claim.Branch != "" && old.Status != flow.Done {
			if err := worktree.Vacate(ctx, before, old); err != nil {
				return err
			}
		}
	}
	return nil
}
