package task

import (
	"context"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/insert"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/transition"
)

// AddResult is the task that the plan has gained.
type AddResult struct {
	reply.Reply
	Task reply.Task `json:"task"`
}

// Add writes a task into the plan, and commits those lines alone. Asked again for a task that is
// there and still open, it adds no second one, so a command that was killed can be repeated.
func Add(ctx context.Context, r *repo.Repo, request AddRequest) (*AddResult, error) {
	if err := request.requireReadable(); err != nil {
		return nil, err
	}
	return lookup.OnPlan(r, func(s *store.Snapshot) (*AddResult, error) {
		s, err := withIDs(ctx, s, request)
		if err != nil {
			return nil, err
		}
		var id plan.ID
		s, err = transition.Run(ctx, s, func(tx *store.Transaction) (err error) {
			id, err = addTask(ctx, tx, request)
			return err
		})
		if err != nil {
			return nil, err
		}
		next := describe.Next(s).Next[:1]
		return &AddResult{Reply: reply.Reply{Next: next}, Task: describe.Task(s, s.Plan.Task(id))}, nil
	})
}

// withIDs writes in the IDs of a plan that is numbered by position, so that the new task renumbers none.
func withIDs(ctx context.Context, s *store.Snapshot, request AddRequest) (*store.Snapshot, error) {
	if !s.Plan.Positional {
		return s, nil
	}
	unlock, err := s.Repo.Lock(ctx, repo.StateLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	s, err = s.Reload()
	if err != nil || !s.Plan.Positional {
		return s, err
	}
	// A request that will be refused changes nothing.
	task, err := request.task(s)
	if err != nil {
		return nil, err
	}
	task.ID = insert.FreeID(s.Plan, task, func(plan.ID) bool { return false })
	if _, err := inserted(s, task); err != nil {
		return nil, err
	}
	s.Note("The tasks were numbered by position, so those IDs are now written in.")
	return s.Rewrite(s.Plan.WriteIDs())
}

func addTask(ctx context.Context, tx *store.Transaction, request AddRequest) (plan.ID, error) {
	s := tx.Snapshot
	task, err := request.task(s)
	if err != nil {
		return "", err
	}
	versions, err := readVersions(ctx, tx)
	if err != nil {
		return "", err
	}
	task.ID = insert.FreeID(s.Plan, task, func(id plan.ID) bool {
		events, err := s.Journals.Events(id)
		return err != nil || len(events) > 0 || versions.committed.has(id) || versions.staged.has(id)
	})
	result, err := inserted(s, task)
	if err != nil {
		return "", err
	}
	if twin := result.Twin(task); twin != "" {
		s.Note("The plan has this task already.")
		task.ID = twin
	} else if err := writeTask(tx, task, result); err != nil {
		return "", err
	}
	return task.ID, versions.commit(ctx, tx, task)
}

func writeTask(tx *store.Transaction, task insert.Task, result *insert.Result) error {
	s := tx.Snapshot
	if parent := s.Plan.Task(task.Parent); parent != nil && !parent.IsParent() {
		s.Note("Task %s now only groups its subtasks, and is never started. If it has work of its own, add that too.",
			parent.ID)
	}
	if task.Blocked != "" {
		s.Note("Your own task was added by an agent, so this one stays blocked until a person has seen it.")
	}
	if result.Later != "" {
		s.Note("It follows task %s, since any earlier it would fall in a range of dependencies.", result.Later)
	}
	if len(result.Joined) > 0 {
		s.Note("It falls in a range of dependencies, so these wait for it: %s.", prose.SomeOf(result.Joined))
	}
	// The event comes first: without it, the new lines would void the approval.
	if s.PlanState.Approval != nil && !s.PlanState.Awaits(string(task.ID)) {
		if err := tx.RecordPlan(flow.Event{Kind: flow.Added, Task: string(task.ID)}); err != nil {
			return err
		}
	}
	return tx.Edit(result.Text)
}

// version is the plan in HEAD or in the index. Its plan is nil where there is none to read.
type version struct {
	text []byte
	plan *plan.Plan
}

type versions struct{ committed, staged version }

func readVersions(ctx context.Context, tx *store.Transaction) (versions, error) {
	texts, err := tx.PlanVersions(ctx)
	read := func(text []byte) version {
		if text == nil {
			return version{}
		}
		parsed, _ := tx.Snapshot.Plan.Dialect.Parse(text) // Lines that cannot be added to it stay uncommitted.
		return version{text, parsed}
	}
	return versions{read(texts.Committed), read(texts.Staged)}, err
}

func (v version) has(id plan.ID) bool { return v.plan != nil && v.plan.Task(id) != nil }

// with returns this version's text with the task added, or nil if the task refers to one that only the working plan
// has.
func (v version) with(task insert.Task, working *plan.Plan) []byte {
	if v.plan == nil || v.has(task.ID) {
		return v.text
	}
	for _, id := range append([]plan.ID{task.After, task.Parent}, task.DependsOn...) {
		if id != "" && (!v.has(id) || v.plan.Positional && v.plan.Task(id).Title != working.Task(id).Title) {
			return nil
		}
	}
	result, err := insert.Into(v.plan, task)
	if err != nil {
		return nil
	}
	return result.Text
}

// commit makes the same edit to the plan as git has it, so that the user's own edits stay as they were.
func (v versions) commit(ctx context.Context, tx *store.Transaction, task insert.Task) error {
	s := tx.Snapshot
	if v.committed.has(task.ID) {
		return nil
	}
	texts := store.Versions{Committed: v.committed.with(task, s.Plan), Staged: v.staged.with(task, s.Plan)}
	if v.committed.plan == nil || v.staged.plan == nil || texts.Committed == nil || texts.Staged == nil {
		s.Note("It is not committed, since it cannot stand without what is uncommitted of %s.", s.File)
		return nil
	}
	return tx.CommitVersions(ctx, "add "+s.Name+" "+string(task.ID), texts, s.PlanState.Awaits(string(task.ID)))
}
