package remote

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// TakeUpWork brings in what another clone has handed over of a task that this one has just claimed.
func TakeUpWork(ctx context.Context, s *store.Snapshot, held *claims.Held, head git.Head) error {
	state, err := s.TaskState(held.Task)
	if err != nil || state.Stage == "" {
		return err
	}
	k, handed := s.Link(), handoverBranch(ctx, s, state)
	tip, err := fetchHandover(ctx, k, held, handed)
	if err != nil || tip == "" {
		return err
	}
	branch, err := worktree.FreeBranch(ctx, s.Repo, flow.UsualBranch(handed), handed)
	if err != nil {
		return err
	}
	own, _, err := s.Repo.Home.Refs().Branch(ctx, branch)
	var taken bool
	switch {
	case err != nil:
	case state.Claim.Branch == "":
		taken, err = unpackInHome(ctx, s, held.Task, head, own, tip)
	default:
		taken, err = adoptBranch(ctx, s, held, branch, own, tip)
	}
	if err == nil && !taken {
		held.Handed = nil
		s.Note("The work that was handed over does not fit what this clone has of task %s, and is not taken up. "+
			"It is commit %s, which stays on %s.", held.Task, tip.Short(), k.Name)
	}
	return err
}

// fetchHandover notes in the claim each branch under which the task's work was pushed.
// It returns the newest tip, or "".
func fetchHandover(ctx context.Context, k *claims.Link, held *claims.Held, branch string) (tip git.OID, err error) {
	usual, spare := remoteNames(branch)
	if err := k.Fetch(ctx, k.Branches(usual), k.Branches(spare)); err != nil {
		return "", err
	}
	held.Handed = map[string]git.OID{}
	newest := 0
	for _, name := range []string{usual, spare} {
		refs, err := k.Repo.Home.Refs().List(ctx, k.Tracking(name)+"*")
		if err != nil {
			return "", err
		}
		for _, ref := range refs {
			suffix := strings.TrimPrefix(ref.Name, k.Tracking(name))
			number, numbered := strings.CutPrefix(cmp.Or(suffix, numberSeparator+"1"), numberSeparator)
			n, _ := strconv.Atoi(number)
			if !numbered || n < 1 {
				continue
			}
			held.Handed["refs/heads/"+name+suffix] = ref.Commit
			if n > newest {
				tip, newest = ref.Commit, n
			}
		}
	}
	return tip, nil
}

// adoptBranch makes the task's branch the one that was handed over,
// unless this clone's has work that it never handed over.
func adoptBranch(
	ctx context.Context, s *store.Snapshot, held *claims.Held, branch string, own, tip git.OID,
) (bool, error) {
	home := s.Repo.Home
	tree, hasTree := worktree.Of(s, held.Task)
	handedOn := func(handed git.OID) bool { return home.Commits().Contains(ctx, handed, own) }
	switch {
	case own != "" && home.Commits().Contains(ctx, own, tip):
		return true, nil
	case own != "" && !handedOn("HEAD") && !slices.ContainsFunc(slices.Collect(maps.Values(held.Handed)), handedOn):
		return false, nil
	case !hasTree:
		return true, home.Refs().Pin(ctx, "refs/heads/"+branch, tip)
	}
	if head, err := tree.Head(ctx); err != nil || head.Branch != branch {
		return false, err
	}
	return tree.SwitchTo(ctx, tip) == nil, nil
}

// unpackInHome applies the handed-over change to home's files. It overwrites an edited file only if the file is
// unchanged since this clone handed it over in the commit own.
func unpackInHome(ctx context.Context, s *store.Snapshot, id plan.ID, head git.Head, own, tip git.OID) (bool, error) {
	home := s.Repo.Home
	dirty, err := worktree.UncommittedCode(ctx, s, head)
	if err != nil || own == tip && slices.ContainsFunc(dirty, repo.Among(s.Local.Tasks[id].Own)) {
		return true, err
	}
	tree, clean, err := home.Trees().Transplant(ctx, tip+"^", tip+"^{tree}", head.Commit)
	if err != nil || !clean {
		return false, err
	}
	changes, err := home.Trees().Diff(ctx, tree, head.Commit)
	if err != nil {
		return false, err
	}
	superseded, err := unchangedSinceHandover(ctx, s, own, dirty)
	if err != nil {
		return false, err
	}
	working, err := home.Trees().WithWorkingFiles(ctx, head.Commit, append(git.Paths(changes), superseded...))
	if err != nil {
		return false, err
	}
	edited, err := home.Trees().Diff(ctx, head.Commit, working)
	if err != nil {
		return false, err
	}
	needed, err := home.Trees().Diff(ctx, tree, working)
	inTheWay := repo.Among(slices.DeleteFunc(git.Paths(edited), repo.Among(superseded)))
	if err != nil || slices.ContainsFunc(git.Paths(needed), inTheWay) {
		return false, err
	}
	place := s.Local.Tasks[id]
	place.Own = git.Paths(changes)
	if err := s.Local.Save(id, place); err != nil {
		return false, err
	}
	return true, home.Undo(ctx, tree, needed)
}

// unchangedSinceHandover returns the uncommitted files that this clone handed over in own, and has not touched since.
func unchangedSinceHandover(ctx context.Context, s *store.Snapshot, own git.OID, dirty []string) ([]string, error) {
	if own == "" {
		return nil, nil
	}
	home := s.Repo.Home
	handed, err := home.Trees().Diff(ctx, own+"^", own)
	files := slices.DeleteFunc(git.Paths(handed), func(name string) bool { return !slices.Contains(dirty, name) })
	if err != nil || len(files) == 0 {
		return nil, err
	}
	working, err := home.Trees().WithWorkingFiles(ctx, own, files)
	if err != nil {
		return nil, err
	}
	touched, err := home.Trees().Diff(ctx, own, working)
	return slices.DeleteFunc(files, repo.Among(git.Paths(touched))), err
}
