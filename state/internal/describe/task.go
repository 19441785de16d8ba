// Package describe turns a snapshot into what replies show: a task, its history, the refusal of its checks, and the
// commands to run next. It writes nothing.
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
func Task(s *store.Snapshot, task *plan.Task) reply.Task { return TaskAt(s, task, s.Replayed[task.ID]) }

// TaskAt is Task for a state that the snapshot need not have kept. It changes nothing.
func TaskAt(s *store.Snapshot, task *plan.Task, state flow.Task) reply.Task {
	t := reply.Task{
		ID: reply.TaskID(task.ID), Title: task.Title, Line: task.Line, Status: reply.StatusPending, Phase: task.Phase,
		DependsOn: make([]reply.TaskID, len(task.DependsOn)), Files: append([]string{}, task.Files...),
		Optional: task.Optional, IsParent: task.IsParent(), Manual: task.Manual(),
	}
	for i, id := range task.DependsOn {
		t.DependsOn[i] = reply.TaskID(id)
	}
	if task.Parent != nil {
		t.Parent = reply.TaskID(task.Parent.ID)
	}
	switch {
	case slices.Contains(s.ClaimedElsewhere, task.ID):
		addClaimElsewhere(s, &t, state)
	case state.InFlight():
		addInFlight(s, &t, task, state)
	case task.Mark == plan.Done:
		t.Status = reply.StatusDone
		addProof(s, &t, task, state)
	case task.Mark == plan.InProgress:
		t.Status = reply.StatusInProgress
		t.SentBackBy, t.Findings = state.SentBackBy, reply.FindingsOf(state.Findings)
	case state.AwaitsRework():
		t.Findings = reply.FindingsOf(state.Findings)
	}
	if s.Workflow.Tiers && !t.IsParent {
		addTier(s, &t, task, state)
	}
	if state.ID != "" {
		t.Usage = s.PlanState.UsageOf(state)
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

// Tasks describes each of the tasks. The result is never nil.
func Tasks(s *store.Snapshot, tasks []*plan.Task) []reply.Task {
	described := make([]reply.Task, len(tasks))
	for i, task := range tasks {
		described[i] = Task(s, task)
	}
	return described
}

func addTier(s *store.Snapshot, t *reply.Task, task *plan.Task, state flow.Task) {
	assessment := policy.Assess(task)
	t.Score, t.Domain = &assessment.Score, reply.Domain(assessment.Domain)
	level := assessment.Tier
	if state.Raised {
		level = level.Raised()
	}
	t.Tier = reply.Tier(level)
	if state.InFlight() && state.At().Rubric != nil {
		level = tier.Top // for the reviewer
	}
	t.Model = s.Settings.Models.Name(level)
}

func addClaimElsewhere(s *store.Snapshot, t *reply.Task, state flow.Task) {
	t.Status = reply.StatusInProgress
	t.Holder, t.Elsewhere = s.HolderElsewhere(plan.ID(t.ID)), true
	if state.InFlight() {
		addPosition(t, state)
	}
}

func addInFlight(s *store.Snapshot, t *reply.Task, task *plan.Task, state flow.Task) {
	addPosition(t, state)
	part, _ := state.Part()
	t.Step = part.ID
	t.Holder = state.Holder
	t.Waivers = reply.WaiversOf(state)
	if state.Evidence != nil {
		t.NamedTests = reply.NamedTestsOf(state)
	}
	t.Role, t.Experts = policy.ForTask(state.At().Role, task), state.ExpertsOwed()
	t.SentBackBy, t.Findings = state.SentBackBy, reply.FindingsOf(state.Findings)
	if t.Branch != "" {
		t.Worktree = worktree.PathOf(s, task.ID)
		t.WorktreeLost = worktree.IsLost(s, task.ID)
	}
}

func addPosition(t *reply.Task, state flow.Task) {
	t.Status, t.Reason = reply.Status(state.Status), state.Reason
	t.Stage = reply.Stage(state.Stage)
	t.Branch = state.Claim.Branch
}

// addProof adds the label, log, waivers and tests of a ticked task.
func addProof(s *store.Snapshot, t *reply.Task, task *plan.Task, state flow.Task) {
	if !t.IsParent {
		t.Proof = reply.ProofUnproven
	}
	if state.Status != flow.Done || s.Plan.Task(task.ID) != task {
		return
	}
	log := store.LogPath(s.Location, state)
	if !s.Repo.Exists(log) {
		return
	}
	t.Proof, t.Log = reply.Proof(state.Label()), log
	t.Waivers = reply.WaiversOf(state)
	t.NamedTests = reply.NamedTestsOf(state)
	t.LandedAs = reply.TaskID(state.LandedAs)
	if state.SignedOff() {
		t.SignOff = &reply.SignOff{Reason: state.Landed.Reason, Actor: state.Landed.Actor}
	}
}
