package state

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// handOver releases a task of a shared plan, and pushes its work and its state. An unreachable remote stops it before any change.
func (l *ledger) handOver(ctx context.Context, request ReasonRequest, release decision) (*Transition, error) {
	if err := requireReason("release", request.Task, request.Reason); err != nil {
		return nil, err
	}
	if err := l.repo.requireWriter(); err != nil {
		return nil, err
	}
	head, err := l.repo.homeHead()
	if err != nil {
		return nil, err
	}
	if _, err := l.link().refresh(ctx, head.Branch); err != nil {
		return nil, err
	}
	if l, err = l.reload(); err != nil {
		return nil, err
	}
	task, state, err := l.find(request.Task)
	if err != nil {
		return nil, err
	}
	if err := l.requireHome(state, head); err != nil {
		return nil, err
	}
	if err := state.RequireStage(flow.StageName(request.Stage)); err != nil {
		return nil, err
	}
	if state.InFlight() {
		err = l.packWork(task.ID, state)
	}
	if err != nil {
		return nil, err
	}
	if _, err := l.stepAside(ctx, "release", request, release); err != nil {
		return nil, err
	}
	if _, err := l.sync(ctx, SyncRequest{}); err != nil {
		l.note("Task %s is released here. This clone keeps its claim until `notch sync` succeeds.", task.ID)
		return nil, err
	}
	l.note("Pushed to %s, where any clone can resume it.", l.settings.Remote)
	if l, err = l.reload(); err != nil {
		return nil, err
	}
	_, err = l.state(task.ID)
	return l.onwards(task.ID), err
}

// handBranch returns the branch that carries a task's work to other clones.
func (l *ledger) handBranch(state flow.Task) string {
	return cmp.Or(state.Claim.Branch, "impl/"+git.RefName(l.slug())+"/"+state.ID)
}

// packWork commits a task's uncommitted work on that branch, less what was copied in or made by setup. No working file changes.
func (l *ledger) packWork(id plan.ID, state flow.Task) error {
	tree, found := l.repo.home, !state.Track.Judges
	if state.Claim.Branch != "" {
		tree, found = l.worktree(id)
	}
	if !found {
		return nil
	}
	head, err := tree.Head()
	if err != nil || tree.Operation() != "" || state.Claim.Branch != "" && head.Branch != state.Claim.Branch {
		l.note("%s is not simply on its branch, so only that branch's commits are handed over.", tree.Root)
		return err
	}
	scope, err := l.scope(tree, l.sites[id], state.Claim.Kept, head.Commit)
	if err != nil {
		return err
	}
	snapshot, err := takeSnapshot(tree, scope)
	if err != nil || tree.Holds(head.Commit, snapshot.Whole) {
		return err
	}
	message, tip := fmt.Sprintf("chore(notch): hand over %s %s", l.Name, id), head.Commit
	if state.Claim.Branch == "" {
		return l.packInHome(state, head, snapshot.Whole, message)
	}
	// Later stages compare the tests with those that were seen to fail.
	if red := state.Red; red != nil && git.OID(red.Code.Head) == tip && git.OID(red.Code.Snapshot) != snapshot.Whole && tree.Has(git.OID(red.Code.Snapshot)) {
		tip, err = tree.CommitOn(git.OID(red.Code.Snapshot), message, tip)
	}
	if err == nil {
		tip, err = tree.CommitOn(snapshot.Whole, message, tip)
	}
	if err != nil {
		return err
	}
	return tree.MoveTo(tip)
}

func (l *ledger) packInHome(state flow.Task, head git.Head, whole git.OID, message string) error {
	home := l.repo.home
	work, err := l.workBetween(flow.Hash(head.Commit), flow.Hash(whole))
	if err != nil || len(work) == 0 {
		return err
	}
	tree, err := home.TreeWithWorking(head.Commit, paths(work))
	if err != nil {
		return err
	}
	tip, err := home.CommitOn(tree, message, head.Commit)
	if err != nil {
		return err
	}
	return home.Pin("refs/heads/"+l.handBranch(state), tip)
}

// handoverMark joins a branch's name and a number. A branch that has been rebased since it was last pushed goes under the next.
const handoverMark = "--"

// pushWork pushes the branch of a task that has stepped aside, if it holds anything that home lacks.
func (l *ledger) pushWork(ctx context.Context, state flow.Task) error {
	const most = 50
	k, branch := l.link(), l.handBranch(state)
	tip, exists, err := l.repo.home.Branch(branch)
	if err != nil || !exists || l.repo.home.Contains("HEAD", tip) {
		return err
	}
	ref := "refs/heads/" + branch
	for n := 2; ; n++ {
		rejections, err := k.Push(ctx, false, git.Update{Ref: ref, To: tip})
		rejection, rejected := rejections[ref]
		if err != nil || !rejected {
			return err
		} else if !rejection.Raced || n > most {
			return k.branchRefused(ref, rejection)
		}
		ref = "refs/heads/" + branch + handoverMark + strconv.Itoa(n)
	}
}

// takeUpWork brings in what another clone has handed over of a task that this one has just claimed.
func (l *ledger) takeUpWork(ctx context.Context, held *heldClaim, head git.Head) error {
	state, err := l.state(held.Task)
	if err != nil || state.Stage == "" {
		return err
	}
	k, branch := l.link(), l.handBranch(state)
	if err := k.Fetch(ctx, k.Branches(branch)); err != nil {
		return err
	}
	refs, err := l.repo.home.Refs(k.Tracking(branch) + "*")
	var tip git.OID
	newest := 0
	held.Handed = map[string]git.OID{}
	for _, ref := range refs {
		suffix := strings.TrimPrefix(ref.Name, k.Tracking(branch))
		number, numbered := strings.CutPrefix(cmp.Or(suffix, handoverMark+"1"), handoverMark)
		if n, _ := strconv.Atoi(number); numbered && n > 0 {
			if held.Handed["refs/heads/"+branch+suffix] = ref.Commit; n > newest {
				tip, newest = ref.Commit, n
			}
		}
	}
	if err != nil || tip == "" {
		return err
	}
	own, _, err := l.repo.home.Branch(branch)
	var taken bool
	switch {
	case err != nil:
	case state.Claim.Branch == "":
		taken, err = l.unpackInHome(held.Task, head, own, tip)
	default:
		taken, err = l.adoptBranch(held, branch, own, tip)
	}
	if err == nil && !taken {
		held.Handed = nil
		l.note("The work that was handed over does not fit what this clone has of task %s, and is not taken up. It is commit %s, which stays on %s.", held.Task, tip.Short(), k.Name)
	}
	return err
}

// adoptBranch makes the task's branch the one that was handed over, unless this clone's has work that it never handed over.
func (l *ledger) adoptBranch(held *heldClaim, branch string, own, tip git.OID) (bool, error) {
	home := l.repo.home
	tree, hasTree := l.worktree(held.Task)
	handedOn := func(handed git.OID) bool { return home.Contains(handed, own) }
	switch {
	case own != "" && home.Contains(own, tip):
		return true, nil
	case own != "" && !handedOn("HEAD") && !slices.ContainsFunc(slices.Collect(maps.Values(held.Handed)), handedOn):
		return false, nil
	case !hasTree:
		return true, home.Pin("refs/heads/"+branch, tip)
	}
	if head, err := tree.Head(); err != nil || head.Branch != branch {
		return false, err
	}
	return tree.SwitchTo(tip) == nil, nil
}

// unpackInHome makes the change that was handed over in home's files. It overwrites none but those that are as this clone handed them over, in own.
func (l *ledger) unpackInHome(id plan.ID, head git.Head, own, tip git.OID) (bool, error) {
	home := l.repo.home
	dirty, err := l.uncommittedCode(head)
	if err != nil || own == tip && slices.ContainsFunc(dirty, among(l.sites[id].Own)) {
		return true, err
	}
	tree, clean, err := home.Transplant(tip+"^", tip+"^{tree}", head.Commit)
	if err != nil || !clean {
		return false, err
	}
	changes, err := home.Diff(tree, head.Commit)
	if err != nil {
		return false, err
	}
	superseded, err := l.stillAsHanded(own, dirty)
	if err != nil {
		return false, err
	}
	working, err := home.TreeWithWorking(head.Commit, append(paths(changes), superseded...))
	if err != nil {
		return false, err
	}
	edited, err := home.Diff(head.Commit, working)
	if err != nil {
		return false, err
	}
	needed, err := home.Diff(tree, working)
	inTheWay := func(name string) bool {
		return slices.Contains(paths(edited), name) && !slices.Contains(superseded, name)
	}
	if err != nil || slices.ContainsFunc(paths(needed), inTheWay) {
		return false, err
	}
	place := l.sites[id]
	place.Own = paths(changes)
	if err := l.saveSite(id, place); err != nil {
		return false, err
	}
	return true, home.Undo(tree, needed)
}

// stillAsHanded returns the uncommitted files that this clone handed over in own, and has not touched since.
func (l *ledger) stillAsHanded(own git.OID, dirty []string) ([]string, error) {
	if own == "" {
		return nil, nil
	}
	home := l.repo.home
	handed, err := home.Diff(own+"^", own)
	files := slices.DeleteFunc(paths(handed), func(name string) bool { return !slices.Contains(dirty, name) })
	if err != nil || len(files) == 0 {
		return nil, err
	}
	working, err := home.TreeWithWorking(own, files)
	if err != nil {
		return nil, err
	}
	touched, err := home.Diff(own, working)
	return slices.DeleteFunc(files, among(paths(touched))), err
}

func among(names []string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}
