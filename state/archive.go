package state

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/plan"
)

// ArchiveResult says where a plan was and is.
type ArchiveResult struct {
	Reply
	From string `json:"from"`
	To   string `json:"to"`
}

// Archive moves a complete plan, with its proof, to its layout's archive, and commits the move.
func (r *Repo) Archive(ctx context.Context) (*ArchiveResult, error) {
	if result, err := r.finishArchive(ctx); err != nil {
		return nil, explain(err)
	} else if result != nil {
		return result, nil
	}
	return onPlan(r, func(l *ledger) (*ArchiveResult, error) {
		result := &ArchiveResult{From: l.File, Reply: Reply{Next: []string{"notch new NAME"}}}
		if err := l.requireUnclaimed(ctx); err != nil {
			return nil, err
		}
		_, err := l.transact(ctx, func(tx *transaction) error {
			if err := tx.requireComplete(); err != nil {
				return err
			}
			if changed := tx.changedSinceGate(); len(changed) > 0 {
				tx.note("The final gate did not see these, which were committed after it: %s.", someOf(changed))
			}
			if err := tx.commitAs("archive %s", tx.Name); err != nil {
				return err
			}
			to := tx.Archived(tx.now)
			result.To = to.File
			if err := tx.moveTo(to); err != nil {
				return err
			}
			return tx.noteArchive(to)
		})
		if err != nil {
			return nil, err
		}
		_ = os.Remove(r.archiveNote())
		if l.StateDir != "." {
			removeEmpty(r.path(l.StateDir))
		}
		for _, id := range slices.Sorted(maps.Keys(l.sites)) {
			if place := l.sites[id]; git.Populated(place.Worktree) {
				l.note("Task %s never landed, and its work is still in %s.", id, place.Worktree)
			}
		}
		if len(l.governed) > 1 {
			l.flag, result.Next = "", []string{"notch status"}
		}
		return result, nil
	})
}

func (tx *transaction) requireComplete() error {
	if err := tx.replayAll(); err != nil {
		return err
	}
	var open []TaskID
	for _, task := range tx.plan.Tasks {
		if task.Mark != plan.Done && !task.Optional || tx.replayed[task.ID].InFlight() || slices.Contains(tx.landing, task.ID) {
			open = append(open, TaskID(task.ID))
		}
	}
	switch {
	case len(open) > 0:
		return fault.New(fault.Refused, "plan_open", "%s cannot be archived while these tasks are open: %s", tx.Name, someOf(open)).WithFix("notch next")
	case tx.course.Approval != nil && tx.course.Approval.Workflow != tx.workflow.Name:
		return tx.requireNewWork()
	case tx.gateOwed() && !tx.workLeft() && !tx.dormant():
		return fault.New(fault.Refused, "plan_open", "%s cannot be archived before its final gate has passed", tx.Name).WithFix("notch gate")
	case tx.workLeft() || len(tx.plan.Tasks) == 0:
		return fault.New(fault.Refused, "plan_open", "%s is not complete: it has no tasks, or open checkboxes under no task", tx.Name).WithFix("notch lint")
	}
	return nil
}

// moves returns what goes where. In a known layout the folder is the plan's
// own; any other may hold code, so only the state files leave it.
func (tx *transaction) moves(to plan.Location) []move {
	ownsFolder := path.Dir(tx.File) == tx.StateDir && slices.ContainsFunc(plan.Patterns(), func(pattern string) bool {
		return doublestar.MatchUnvalidated("**/"+pattern, tx.File)
	})
	if ownsFolder {
		return []move{{from: tx.StateDir, to: to.StateDir}}
	}
	var moves []move
	targets := stateFiles(to)
	for i, name := range stateFiles(tx.Location) {
		if tx.repo.exists(name) {
			moves = append(moves, move{from: name, to: targets[i]})
		}
	}
	return moves
}

// moveTo queues the moves. The commit holds the files that git had and the state files; other untracked ones stay untracked.
func (tx *transaction) moveTo(to plan.Location) error {
	changed, err := tx.changedState()
	if err != nil {
		return err
	}
	for _, m := range tx.moves(to) {
		if tx.repo.exists(m.to) {
			return fault.New(fault.Refused, "path_taken", "%s already exists", m.to).WithFix("git mv %s %s", shell.Operand(m.to), shell.Operand(m.to+"-old"))
		}
		tracked, err := tx.committedUnder(m.from)
		if err != nil {
			return err
		}
		tx.only = append(tx.only, tracked...)
		for _, name := range slices.Concat(tracked, changed) {
			if rest, inside := strings.CutPrefix(name, m.from); inside && (rest == "" || rest[0] == '/') && tx.repo.exists(name) {
				tx.only = append(tx.only, m.to+rest)
			}
		}
		tx.writes = append(tx.writes, m)
	}
	slices.Sort(tx.only)
	tx.only = slices.Compact(tx.only)
	return nil
}

// committedUnder returns the tracked files at a path, and refuses to sweep a user's edit of one into the commit.
func (tx *transaction) committedUnder(name string) ([]string, error) {
	files, err := tx.repo.home.StatusOf(name)
	if err != nil {
		return nil, err
	}
	var edited []string
	for _, file := range files {
		if !file.Untracked && !tx.Owns(file.Path) {
			edited = append(edited, file.Path)
		}
	}
	if len(edited) > 0 {
		return nil, fault.New(fault.Refused, "dirty_tree", "these would move with the plan, and have uncommitted changes: %s", someOf(edited)).
			WithFix("git -C %s commit -m MESSAGE -- %s", shell.Quote(tx.repo.home.Root), shell.Pathspecs(name))
	}
	return tx.repo.home.Tracked(name)
}

// requireUnclaimed refuses to archive a plan on which another clone is at work. Offline it goes by the last fetch.
func (l *ledger) requireUnclaimed(ctx context.Context) error {
	if !l.shared() {
		return nil
	}
	head, err := l.repo.homeHead()
	if err != nil {
		return err
	}
	if _, err := l.link().refresh(ctx, head.Branch); err != nil && explain(err).Code != git.Unreachable {
		return err
	}
	seen := l.link().seen()
	for _, ref := range slices.Sorted(maps.Keys(seen)) {
		if id, ours := strings.CutPrefix(ref, l.claimRef("")); ours && l.plan.Task(plan.ID(id)) != nil {
			return fault.New(fault.Busy, "claimed", "%s cannot be archived while task %s is claimed by %s, in another clone", l.Name, id, seen[ref].Holder).WithFix("notch sync")
		}
	}
	return nil
}
