package describe

import (
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/tier"
	"github.com/notch/notch/state/internal/worktree"
)

// Task joins a task's line with its journal, where that has been read.
func Task(s *store.Snapshot, task *plan.Task) reply.Task {
	t := reply.Task{
		ID: reply.TaskID(task.ID), Title: task.Title, Line: task.Line, Status: reply.StatusPending, Phase: task.Phase,
		DependsOn: make([]reply.TaskID, len(task.DependsOn)), Files: append([]string{}, task.Files...),
		Optional: task.Optional, IsParent: task.IsParent(),
	}
	for i, id := range task.DependsOn {
		t.DependsOn[i] = reply.TaskID(id)
	}
	if task.Parent != nil {
		t.Parent = reply.TaskID(task.Parent.ID)
	}
	state := s.Replayed[task.ID]
	switch {
	case slices.Contains(s.ClaimedElsewhere, task.ID):
		claimedElsewhere(s, &t, state)
	case state.InFlight():
		inFlight(s, &t, task, state)
	case task.Mark == plan.Done:
		done(s, &t, task, state)
	case task.Mark == plan.InProgress:
		t.Status, t.SentBackBy, t.Findings = reply.StatusInProgress, state.SentBackBy, reply.FindingsOf(state.Findings)
	case state.HandedBack != nil:
		t.Findings = reply.FindingsOf(state.Findings)
	}
	if s.Workflow.Tiers && !t.IsParent {
		addTier(s, &t, task, state)
	}
	for _, check := range state.Dropped() {
		t.Dropped = append(t.Dropped, check.Command)
	}
	if len(state.Counters) > 0 {
		t.Counters = map[string]int{}
	}
	for counter, failures := range state.Counters {
		t.Counters[string(counter)] = failures
	}
	if task.Blocked {
		t.Status, t.Reason = reply.StatusBlocked, task.BlockedReason
	}
	return t
}

func addTier(s *store.Snapshot, t *reply.Task, task *plan.Task, state flow.Task) {
	assessment := policy.Assess(task)
	if t.Tier, t.Score, t.Domain = reply.Tier(assessment.Tier), &assessment.Score, reply.Domain(assessment.Domain); state.Raised {
		t.Tier = reply.Tier(assessment.Tier.Raised())
	}
	if t.Model = s.Settings.Models.Name(tier.Tier(t.Tier)); state.InFlight() && state.At().Rubric != nil {
		t.Model = s.Settings.Models.Name(tier.Top)
	}
}

func inFlight(s *store.Snapshot, t *reply.Task, task *plan.Task, state flow.Task) {
	t.Status, t.Stage, t.Holder, t.Reason = reply.Status(state.Status), reply.Stage(state.Stage), state.Holder, state.Reason
	t.Branch, t.Waivers, t.Role, t.Experts = state.Claim.Branch, reply.WaiversOf(state), policy.ForTask(state.At().Role, task), state.ExpertsOwed()
	part, _ := state.Part()
	t.Step, t.SentBackBy, t.Findings = part.ID, state.SentBackBy, reply.FindingsOf(state.Findings)
	if t.Branch != "" {
		t.Worktree = worktree.PathOf(s, plan.ID(t.ID))
		t.WorktreeLost = worktree.IsLost(s, task.ID)
	}
}

func done(s *store.Snapshot, t *reply.Task, task *plan.Task, state flow.Task) {
	t.Status = reply.StatusDone
	if !t.IsParent {
		t.Proof = reply.ProofUnproven
	}
	if !store.Proves(s.Plan, state, task) || !s.Repo.Exists(store.LogPath(s.Location, state)) {
		return
	}
	t.Proof, t.Log, t.Waivers = reply.ProofProven, store.LogPath(s.Location, state), reply.WaiversOf(state)
	if len(t.Waivers) > 0 {
		t.Proof = reply.ProofWaived
	}
}

func Tasks(s *store.Snapshot, tasks []*plan.Task) []reply.Task {
	described := make([]reply.Task, len(tasks))
	for i, task := range tasks {
		described[i] = Task(s, task)
	}
	return described
}

func claimedElsewhere(s *store.Snapshot, t *reply.Task, state flow.Task) {
	t.Status, t.Holder, t.Elsewhere = reply.StatusInProgress, s.HolderElsewhere(plan.ID(t.ID)), true
	if state.InFlight() {
		t.Status, t.Stage, t.Reason, t.Branch = reply.Status(state.Status), reply.Stage(state.Stage), state.Reason, state.Claim.Branch
	}
}

// WaveSummary returns the summary of the task's wave if nothing in it can move any more.
func WaveSummary(s *store.Snapshot, id plan.ID) *reply.WaveSummary {
	if !s.Workflow.Waves || s.Wave(id) == 0 {
		return nil
	}
	summary := &reply.WaveSummary{Number: s.Wave(id), Succeeded: []reply.TaskID{}, Failed: []reply.Task{}}
	for _, task := range s.Plan.Tasks {
		if s.Wave(task.ID) != summary.Number {
			continue
		}
		switch t := Task(s, task); t.Status {
		case reply.StatusDone:
			summary.Succeeded = append(summary.Succeeded, t.ID)
		case reply.StatusBlocked, reply.StatusNeedsHuman:
			summary.Failed = append(summary.Failed, t)
		default:
			return nil
		}
	}
	return summary
}

// Recap gives the last round of each stage that reviewed the task.
func Recap(s *store.Snapshot, task *plan.Task, state flow.Task) *reply.Recap {
	if len(state.Rounds) == 0 {
		return nil
	}
	recap := &reply.Recap{}
	for _, other := range s.Plan.Tasks {
		if !other.IsParent() && (!other.Optional || other.Mark == plan.Done) {
			if recap.Total++; other.Mark == plan.Done {
				recap.Done++
			}
		}
	}
	for _, round := range state.Rounds {
		stage := reply.Stage(round.Stage.Name)
		recap.Reviews = append(slices.DeleteFunc(recap.Reviews, func(r reply.ReviewRound) bool { return r.Stage == stage }),
			reply.ReviewRound{Number: round.Number, Stage: stage, Verdict: reply.Verdict(round.Word()), Record: s.RoundPath(task, state, round)})
	}
	return recap
}
