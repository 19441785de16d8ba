package land

import (
	"context"
	"slices"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/internal/workspace"
	"github.com/notch/notch/state/internal/worktree"
)

// all returns the landing and its companions.
func (l *landing) all() []*landing { return append([]*landing{l}, l.companions...) }

// enterCompanions opens the tasks that land with this one: all that share its change, unless --here names fewer.
func (l *landing) enterCompanions(ctx context.Context) error {
	s := l.w.Snapshot
	for _, id := range s.Companions(l.w.Task.ID) {
		if l.request.Here && !slices.Contains(l.request.With, reply.TaskID(id)) {
			continue
		}
		w, err := workspace.Enter(ctx, s, reply.TaskID(id), submission.Input{})
		if err != nil {
			return err
		}
		l.companions = append(l.companions, &landing{w: w, request: l.request})
	}
	return nil
}

func (l *landing) closeCompanions() {
	for _, companion := range l.companions {
		companion.w.Close()
	}
}

// recheckCompanions runs the companions' checks again after a hook has changed the files.
func (l *landing) recheckCompanions(ctx context.Context) error {
	for _, companion := range l.companions {
		if err := companion.w.TakeSnapshot(ctx); err != nil {
			return err
		}
		// The checks that have just passed need not run again.
		companion.w.Snapshot = l.w.Snapshot
		if _, err := work.Recheck(ctx, companion.w); err != nil {
			return err
		}
	}
	return nil
}

// recordAll queues each task's landing. It starts over if one has moved meanwhile, or was checked on other code.
func (l *landing) recordAll(tx *store.Transaction) error {
	for _, each := range l.all() {
		w := each.w
		if tx.Snapshot.Replayed[w.Task.ID].Last.Seq != w.State.Last.Seq {
			return errHomeMoved
		}
		if w.Files.Code != l.w.Files.Code {
			return w.State.StaleEvidence()
		}
		each.time = l.time
		if err := each.record(tx); err != nil {
			return err
		}
	}
	return nil
}

// trailers returns the tasks as the commit's message names them, given a plan in which they have landed.
func (l *landing) trailers(landed *store.Snapshot) []message.Task {
	var tasks []message.Task
	for _, each := range l.all() {
		task := each.w.Task
		proof := string(landed.Replayed[task.ID].Label())
		tasks = append(tasks, message.Task{ID: task.ID, Title: task.Title, Proof: proof})
	}
	return tasks
}

// concludeCompanions removes the local state of the tasks that landed in the same commit, and describes them.
func concludeCompanions(ctx context.Context, s *store.Snapshot, ids []plan.ID) ([]reply.Task, error) {
	var tasks []reply.Task
	for _, id := range ids {
		if !slices.Contains(s.Recorded, id) {
			continue
		}
		if err := worktree.Remove(ctx, s, s.Replayed[id]); err != nil {
			return nil, err
		}
		tasks = append(tasks, describe.Task(s, s.Plan.Task(id)))
	}
	return tasks, nil
}
