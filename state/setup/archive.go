package setup

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/transition"
)

// ArchiveResult says where a plan was and is.
type ArchiveResult struct {
	reply.Reply
	From string `json:"from"`
	To   string `json:"to"`
}

// Archive moves a complete plan, with its proof, to its layout's archive, and commits the move.
func Archive(ctx context.Context, r *repo.Repo) (*ArchiveResult, error) {
	resumed, err := finishArchive(ctx, r)
	if err != nil || resumed != nil {
		return explained(resumed, err)
	}
	return lookup.OnPlan(r, func(s *store.Snapshot) (*ArchiveResult, error) {
		if err := requireUnclaimed(ctx, s); err != nil {
			return nil, err
		}
		result := &ArchiveResult{From: s.File, Reply: reply.Reply{Next: []string{"notch new NAME"}}}
		_, err := transition.Run(ctx, s, func(tx *store.Transaction) error {
			to := tx.Snapshot.Archived(tx.Now)
			result.To = to.File
			return commitArchive(ctx, tx, to)
		})
		if err != nil {
			return nil, err
		}
		_ = os.Remove(archiveNote(r))
		_ = os.RemoveAll(r.Held(s.JournalDir()))
		if s.StateDir != "." {
			disk.RemoveEmpty(r.Path(cmp.Or(s.Folder(), s.StateDir)))
		}
		for _, id := range slices.Sorted(maps.Keys(s.Local.Tasks)) {
			if dir := s.Local.Tasks[id].Worktree; worktrees.Populated(dir) {
				s.Note("Task %s never landed, and its work is still in %s.", id, dir)
			}
		}
		if len(s.Governed) > 1 {
			s.Notes.PlanRemoved = true
			result.Next = []string{"notch status"}
		}
		return result, nil
	})
}

// commitArchive queues the moves and their commit, if the plan is complete.
func commitArchive(ctx context.Context, tx *store.Transaction, to plan.Location) error {
	s := tx.Snapshot
	if err := requireComplete(s); err != nil {
		return err
	}
	if changed := policy.ChangedSinceGate(ctx, s); len(changed) > 0 {
		s.Note("The final gate did not see these, which were committed after it: %s.", prose.SomeOf(changed))
	}
	if err := tx.CommitAs(ctx, "archive %s", s.Name); err != nil {
		return err
	}
	if err := moveTo(ctx, tx, to); err != nil {
		return err
	}
	return noteArchive(tx, to)
}

// requireUnclaimed refuses to archive a plan on which another clone is at work. Offline it goes by the last fetch.
func requireUnclaimed(ctx context.Context, s *store.Snapshot) error {
	if !s.Shared() {
		return nil
	}
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return err
	}
	_, err = s.Link().Refresh(ctx, head.Branch)
	if err != nil && reply.Explain(err).Code != errcode.RemoteUnreachable {
		return err
	}
	seen := s.Link().LastSeen()
	for _, ref := range slices.Sorted(maps.Keys(seen)) {
		if id, ours := strings.CutPrefix(ref, s.ClaimRef("")); ours && s.Plan.Task(plan.ID(id)) != nil {
			return fault.Busy(errcode.Claimed, "%s cannot be archived while task %s is claimed by %s, in another clone",
				s.Name, id, seen[ref].Holder).WithFix("notch sync")
		}
	}
	return nil
}

func requireComplete(s *store.Snapshot) error {
	if _, err := describe.AllTasks(s); err != nil {
		return err
	}
	var open []reply.TaskID
	for _, task := range s.Plan.Tasks {
		underWay := s.Replayed[task.ID].InFlight() || slices.Contains(s.Landing, task.ID)
		if underWay || task.Mark != plan.Done && !task.Optional {
			open = append(open, reply.TaskID(task.ID))
		}
	}
	switch {
	case len(open) > 0:
		return fault.Refused(errcode.PlanOpen, "%s cannot be archived while these tasks are open: %s",
			s.Name, prose.SomeOf(open)).WithFix("notch next")
	case s.PlanState.Approval != nil && s.PlanState.Approval.Workflow != s.Workflow.Name:
		return policy.RequireNewWork(s)
	case s.GateOwed() && !s.WorkLeft() && !s.PredatesNotch():
		return fault.Refused(errcode.PlanOpen, "%s cannot be archived before its final gate has passed", s.Name).
			WithFix("notch gate")
	case !s.WorkLeft() && !s.TestsOwed().IsZero():
		return fault.Refused(errcode.TestsOwed, "%s cannot be archived until these tests pass: %s",
			s.Name, prose.SomeOf(s.TestsOwed().Shown())).WithFix("notch next")
	case s.WorkLeft() || len(s.Plan.Tasks) == 0:
		return fault.Refused(errcode.PlanOpen, "%s is not complete: it has no tasks, or open checkboxes under no task",
			s.Name).WithFix("notch lint")
	}
	return nil
}

// move is a file or a folder, and its place in the archive.
type move struct{ From, To string }

// moves returns what goes where. In a known layout the folder is the plan's
// own; any other may hold code, so only the state files leave it.
func moves(s *store.Snapshot, to plan.Location) []move {
	if folder := s.Folder(); folder != "" {
		return []move{{From: folder, To: path.Dir(to.File)}}
	}
	var moves []move
	targets := repo.StateFiles(to)
	for i, name := range repo.StateFiles(s.Location) {
		if s.Repo.Exists(name) {
			moves = append(moves, move{From: name, To: targets[i]})
		}
	}
	return moves
}

// moveTo queues the moves.
// The commit holds the files that git had and the state files; other untracked ones stay untracked.
func moveTo(ctx context.Context, tx *store.Transaction, to plan.Location) error {
	changed, err := tx.ChangedState(ctx)
	if err != nil {
		return err
	}
	for _, m := range moves(tx.Snapshot, to) {
		if tx.Snapshot.Repo.Exists(m.To) {
			return fault.Refused(errcode.PathTaken, "%s already exists", m.To).
				WithFix("git mv %s %s", shell.Operand(m.To), shell.Operand(m.To+"-old"))
		}
		tracked, err := committedUnder(ctx, tx.Snapshot, m.From)
		if err != nil {
			return err
		}
		paths := slices.Clone(tracked)
		for _, name := range slices.Concat(tracked, changed) {
			rest, inside := strings.CutPrefix(name, m.From)
			if inside && (rest == "" || rest[0] == '/') && tx.Snapshot.Repo.Exists(name) {
				paths = append(paths, m.To+rest)
			}
		}
		tx.Move(m.From, m.To, paths)
	}
	return nil
}

// committedUnder returns the tracked files at a path, and refuses to sweep a user's edit of one into the commit.
func committedUnder(ctx context.Context, s *store.Snapshot, name string) ([]string, error) {
	files, err := s.Repo.Home.StatusOf(ctx, name)
	if err != nil {
		return nil, err
	}
	var edited []string
	for _, file := range files {
		if !file.Untracked && !s.Owns(file.Path) {
			edited = append(edited, file.Path)
		}
	}
	if len(edited) > 0 {
		return nil, fault.Refused(errcode.DirtyTree, "these would move with the plan, and have uncommitted changes: %s",
			prose.SomeOf(edited)).
			WithFix("git -C %s commit -m MESSAGE -- %s", shell.Quote(s.Repo.Home.Root), shell.Pathspecs(name))
	}
	return s.Repo.Home.Tracked(ctx, name)
}
