package share

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// UsualRemote is where a pull request's branch is pushed if notch.toml names no remote.
const UsualRemote = "origin"

// ProposeRequest gets a branch ready for its pull request.
type ProposeRequest struct {
	// Base is a branch of the remote, or REMOTE/BRANCH for a pull request from a fork. When empty, it is the one that
	// the branch had last time, or else the remote's default branch.
	Base string
	// Remote is "" for the one that notch.toml names, or else origin.
	Remote string
	DryRun bool
	// Yield is as in SyncRequest.
	Yield []reply.TaskID
	// Early is for work that has yet to begin: it leaves the base even with nothing to propose, and pushes nothing.
	Early bool
	// Again is the command that makes this request, for a refusal to name.
	Again string
}

// Proposal is a branch as Propose has left it.
type Proposal struct {
	SyncResult
	Base Base
	// Tip is the branch's commit, and BaseTip is the base's, which Tip contains. They are equal if there is nothing to
	// propose.
	Tip, BaseTip git.OID
}

// Propose is Sync for the branch of a pull request. It first moves the work off the base, and always brings the base
// in. It needs no `remote` in notch.toml.
func Propose(ctx context.Context, r *repo.Repo, request ProposeRequest) (*Proposal, error) {
	var err error
	if !request.DryRun {
		r, err = afterRecovery(ctx, r)
		if err != nil {
			return nil, reply.Explain(err)
		}
	}
	current := store.WithoutPlan(r, "sync", settingsWithRemote(r, r.Config))
	proposal, err := propose(ctx, current, request)
	if err != nil {
		e := reply.Explain(err)
		e.Details.Notes = current.Notes.List
		return nil, e
	}
	proposal.Notes = current.Notes.List
	return proposal, nil
}

func propose(ctx context.Context, current *store.Snapshot, request ProposeRequest) (*Proposal, error) {
	s := newSyncRun(current, SyncRequest{NoPush: request.Early, Yield: request.Yield})
	s.proposing, s.proposal, s.again = true, request, request.Again
	s.Remote = cmp.Or(request.Remote, current.Settings.Remote, UsualRemote)
	if request.Remote == "" && current.Settings.Remote == "" {
		if err := s.requireUsualRemote(ctx); err != nil {
			return nil, err
		}
	}
	if s.Remote != current.Settings.Remote {
		elsewhere := current.Settings
		elsewhere.Remote = s.Remote
		s.remote = claims.NewLink(current.Repo, elsewhere)
	}
	if current.Settings.Remote == "" {
		s.claims = nil
	}
	if _, err := s.run(ctx); err != nil {
		return nil, err
	}
	proposal := &Proposal{SyncResult: s.SyncResult, Base: s.base, Tip: s.tip, BaseTip: s.tip}
	if s.toBase == nil {
		return proposal, s.describeBase(ctx, proposal)
	}
	proposal.BaseTip = s.toBase.tip
	inBase := s.isInBase(ctx, s.tip)
	proposal.Merged = proposal.Merged || inBase && s.toBase.note.Merged
	switch {
	case request.DryRun || request.Early:
		return proposal, nil
	case !inBase:
		return proposal, s.remote.Track(ctx, s.Branch)
	case proposal.Merged:
		// git would call the two diverged, and advise a pull that brings the squashed commits back.
		return proposal, s.remote.Untrack(ctx, s.Branch)
	}
	return proposal, nil
}

// requireUsualRemote names the clone's remotes, if it has some and none is the usual one.
func (s *syncRun) requireUsualRemote(ctx context.Context) error {
	names, _ := remotes.Names(ctx, s.snapshot.Repo.Home) // the sync says what is wrong with the checkout
	if len(names) == 0 || slices.Contains(names, UsualRemote) {
		return nil
	}
	name := "NAME"
	if len(names) == 1 {
		name = shell.Quote(names[0])
	}
	return fault.BadInput(errcode.NoRemote, "this clone has no remote called %s. Name the one to push to: %s",
		UsualRemote, prose.SomeOf(names)).WithFix("%s --remote %s", s.again, name)
}

// chooseBase returns the base that was asked for, that the branch had last time, or the remote's default branch.
func (s *syncRun) chooseBase(ctx context.Context, head git.Head) (Base, error) {
	home := s.snapshot.Repo.Home
	if typed := strings.TrimPrefix(strings.TrimSpace(s.proposal.Base), "refs/heads/"); typed != "" {
		if !home.Refs().IsBranchName(ctx, typed) {
			return Base{}, fault.BadInput(errcode.Usage, "%q is not the name of a branch", typed).
				WithFix("notch pr --help")
		}
		remote, branch, qualified := strings.Cut(typed, "/")
		if url, _ := remotes.Named(home, remote).URL(ctx); qualified && url != "" {
			return Base{remote, branch}, nil
		}
		return Base{s.Remote, typed}, nil
	}
	if noted := s.readNote(head.Branch).Base; noted != (Base{}) {
		return noted, nil
	}
	branch, err := s.remote.Default(ctx)
	if err == nil && branch == "" {
		err = fault.BadInput(errcode.UnknownBase, "%s has no default branch. Name the branch to merge into", s.Remote).
			WithFix("notch pr --base BRANCH")
	}
	return Base{s.Remote, branch}, err
}

// missingBase refuses a pull request into a branch that is not there. A sync goes on without it.
func (s *syncRun) missingBase(ctx context.Context, base Base) error {
	if !s.proposing {
		return nil
	}
	// The base of last time has gone, as that of a stacked pull request does when it is merged.
	instead := "BRANCH"
	if usual, _ := s.remote.Default(ctx); s.proposal.Base == "" && usual != "" && base.Remote == s.Remote {
		instead = usual
	}
	return fault.BadInput(errcode.UnknownBase, "%s has no branch %s to merge into. `%s` lists those that it has",
		base.Remote, base.Branch, shell.Join("git", "ls-remote", "--heads", base.Remote)).
		WithFix("%s", shell.Join("notch", "pr", "--base", instead))
}

// dryRun builds what a real run would push, and moves nothing. It runs no check.
func (s *syncRun) dryRun(ctx context.Context, head git.Head, theirs git.OID) error {
	plans, err := s.plans(ctx)
	if err != nil {
		return err
	}
	s.tip, err = s.withUncommittedState(ctx, plans, head)
	if err != nil {
		return err
	}
	if s.hasIncoming(ctx, s.tip, theirs) {
		trial, err := s.takeIn(ctx, s.tip, theirs)
		if err != nil {
			return err
		}
		s.tip = trial.commit
	}
	s.Merged = s.toBase != nil && s.toBase.merged
	return nil
}
