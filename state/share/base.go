package share

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
	"github.com/notch/notch/state/internal/commitmerge"
	"github.com/notch/notch/state/internal/repo"
)

// Base is the branch into which another is to be merged.
type Base struct {
	Remote string `json:"remote"`
	Branch string `json:"branch"`
}

func (b Base) tracking(home git.Checkout) string {
	return remotes.Named(home, b.Remote).Tracking(b.Branch)
}

// branchNote is what this clone remembers about a branch and the base that it is to be merged into.
type branchNote struct {
	// Base is empty until `notch pr` has run on the branch. Only then is the branch ever rewritten.
	Base Base `json:"base,omitzero"`
	// Published is the last commit that the remote's branch was seen at. It outlives that branch.
	Published git.OID `json:"published,omitempty"`
	// Open is true from the push of work that the base lacks, until that is merged. Merged is true from then on.
	Open   bool `json:"open,omitempty"`
	Merged bool `json:"merged,omitempty"`
	// Replaced is a commit of the remote's branch that was rewritten here. ReplacedBy has all of its work.
	Replaced   git.OID `json:"replaced,omitempty"`
	ReplacedBy git.OID `json:"replaced_by,omitempty"`
	// Left is the branch from which the work is being moved here, at the commit that it had.
	Left git.Head `json:"left,omitzero"`
	// Earlier is the tip that a local branch of this name had before that move. It is cleared once it is merged.
	Earlier git.OID `json:"earlier,omitempty"`
}

func branchNotePath(r *repo.Repo, remote, branch string) string {
	return r.Private("pr", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(remote+"\x00"+branch))))
}

// baseState is how home's branch relates to its base in one round of a sync.
type baseState struct {
	Base
	// tip is the base's commit, and theirs that of the remote's copy of home's branch, if there is one.
	tip, theirs git.OID
	note        branchNote
	// merged is true if this round has found the branch's work in the base.
	merged bool
	// takesBase is true if the base is to be brought in.
	takesBase bool
	// superseded is true if home has all the work of theirs, under other commits.
	superseded bool
}

// mayRewrite reports whether the branch belongs to a pull request. Other branches may be long-lived and shared, so they
// are never rewritten.
func (b *baseState) mayRewrite() bool { return b != nil && b.note.Base != Base{} }

func (s *syncRun) readNote(branch string) branchNote {
	note, _ := disk.ReadNote[branchNote](branchNotePath(s.snapshot.Repo, s.Remote, branch))
	return note
}

func (s *syncRun) saveNote() error {
	if s.proposal.DryRun {
		return nil
	}
	return disk.WriteNote(branchNotePath(s.snapshot.Repo, s.Remote, s.Branch), s.toBase.note)
}

// fetch fetches the remote's branch, the claims, and the base if home's branch has one. It returns the tip of the
// remote's branch.
func (s *syncRun) fetch(ctx context.Context, head git.Head) (theirs git.OID, err error) {
	note := s.readNote(head.Branch)
	base, err := s.baseOf(ctx, note)
	if err != nil {
		return "", err
	}
	s.toBase = nil
	if base.Branch == "" || base == (Base{s.Remote, head.Branch}) {
		return s.fetchBranch(ctx, head.Branch)
	}
	s.toBase = &baseState{Base: base, note: note}
	// Read the last seen tip first, because the fetch prunes a branch that was deleted when it was merged.
	seen, err := s.remote.SeenTip(ctx, head.Branch)
	if err != nil {
		return "", err
	}
	// A branch that another clone has rewritten says nothing of which of home's commits were published.
	commits := s.snapshot.Repo.Home.Commits()
	rewritten := seen != "" && note.Published != "" && !commits.Contains(ctx, seen, note.Published)
	if rewritten && !commits.Contains(ctx, head.Commit, seen) {
		seen = ""
	}
	if err := s.notePublished(seen); err != nil {
		return "", err
	}
	// The base comes second, so that it holds the merge of a branch which is found deleted.
	s.toBase.theirs, err = s.fetchBranch(ctx, head.Branch)
	if err != nil {
		return "", err
	}
	s.toBase.tip, err = s.fetchOne(ctx, base)
	if err != nil {
		return "", err
	}
	theirs = s.toBase.theirs
	if s.toBase.tip == "" {
		s.toBase = nil
		return theirs, s.missingBase(ctx, base)
	}
	if err := s.noteBase(); err != nil {
		return "", err
	}
	return theirs, s.findMerged(ctx, head)
}

func (s *syncRun) baseOf(ctx context.Context, note branchNote) (Base, error) {
	if s.proposing {
		return s.base, nil
	}
	if note.Base != (Base{}) {
		return note.Base, nil
	}
	branch, err := s.remote.KnownDefault(ctx)
	return Base{s.Remote, branch}, err
}

// noteBase remembers a pull request's base, once that is known to be there.
func (s *syncRun) noteBase() error {
	if !s.proposing || s.toBase.note.Base == s.toBase.Base {
		return nil
	}
	s.toBase.note.Base = s.toBase.Base
	return s.saveNote()
}

func (s *syncRun) notePublished(commit git.OID) error {
	if commit != "" {
		s.toBase.note.Published = commit
	}
	return s.saveNote()
}

// fetchBranch returns the commit of the remote's copy of a branch, or "". It also brings the claims.
func (s *syncRun) fetchBranch(ctx context.Context, branch string) (git.OID, error) {
	if s.claims == s.remote && !s.proposal.DryRun {
		return s.remote.Refresh(ctx, branch)
	}
	if s.claims != nil && !s.proposal.DryRun {
		if _, err := s.claims.Refresh(ctx, branch); err != nil {
			return "", err
		}
	}
	return s.fetchOne(ctx, Base{s.Remote, branch})
}

// fetchOne returns the commit of a remote's branch, or "". A dry run gets the objects, and leaves no ref.
func (s *syncRun) fetchOne(ctx context.Context, of Base) (git.OID, error) {
	refs, from := s.snapshot.Repo.Home.Refs(), remotes.Named(s.snapshot.Repo.Home, of.Remote)
	mirror := from.Branches(of.Branch)
	if s.proposal.DryRun {
		mirror.To = "refs/notch/dry-run/" + of.Branch
		defer func() {
			copies, _ := refs.List(ctx, "refs/notch/dry-run/")
			for _, ref := range copies {
				_ = refs.Unpin(ctx, ref.Name)
			}
		}()
	}
	if err := from.Fetch(ctx, mirror); err != nil {
		return "", err
	}
	tip, _, err := refs.Resolve(ctx, mirror.To)
	return tip, err
}

// findMerged finds out whether the branch's work has been merged, and what is left to take in.
func (s *syncRun) findMerged(ctx context.Context, head git.Head) (err error) {
	b := s.toBase
	b.superseded, err = s.isSuperseded(ctx, head)
	if err != nil {
		return err
	}
	cut, err := s.findCut(ctx, head.Commit, b.tip)
	if err != nil {
		return err
	}
	b.merged = cut != "" || s.isMergedAsItIs(ctx, head)
	b.takesBase = b.merged || s.proposing || s.wantsBase
	return nil
}

// findCut returns the newest commit of tip's own line that has been squashed or rebased into onto, or "".
func (s *syncRun) findCut(ctx context.Context, tip, onto git.OID) (git.OID, error) {
	b := s.toBase
	branch := commitmerge.Branch{
		Base: b.tip, OnRemote: b.theirs, Published: b.note.Published, OfPullRequest: b.mayRewrite(),
	}
	return s.merger(ctx).FindCut(ctx, branch, tip, onto)
}

// isMergedAsItIs reports whether the base now contains the pull request's published commit itself, not a squash or a
// copy of it.
func (s *syncRun) isMergedAsItIs(ctx context.Context, head git.Head) bool {
	b, commits := s.toBase, s.snapshot.Repo.Home.Commits()
	published := b.note.Published
	if !b.mayRewrite() || b.note.Merged || published == "" || !commits.Contains(ctx, b.tip, published) {
		return false
	}
	if b.note.Open {
		return true
	}
	// Somebody else pushed it. A branch with no work of its own would lie on the base's own line.
	line, err := commits.OwnLine(ctx, published, b.tip)
	cameByMerge := err == nil && len(line) > 0 && slices.Index(line[0].Parents, published) != 0
	return cameByMerge && !commits.Contains(ctx, head.Commit, b.tip)
}

// isSuperseded reports whether home has rewritten the remote's commit: by moving to a new base,
// or because the user has amended or rebased commits of their own.
func (s *syncRun) isSuperseded(ctx context.Context, head git.Head) (bool, error) {
	b, home := s.toBase, s.snapshot.Repo.Home
	commits := home.Commits()
	if !b.mayRewrite() || b.theirs == "" || commits.Contains(ctx, head.Commit, b.theirs) {
		return false, nil
	}
	if b.note.Replaced == b.theirs && commits.Contains(ctx, head.Commit, b.note.ReplacedBy) {
		return true, nil
	}
	former, err := home.Refs().Formerly(ctx, head)
	if err != nil || !s.proposing || !slices.Contains(former, b.theirs) {
		return false, err
	}
	lacking, err := commits.Beyond(ctx, b.theirs, head.Commit, b.tip)
	if err != nil {
		return false, err
	}
	own, err := commits.Beyond(ctx, head.Commit, b.theirs, b.tip)
	if err != nil {
		return false, err
	}
	return commits.Succeeded(ctx, commitsOf(slices.DeleteFunc(lacking, git.Node.IsMerge)), commitsOf(own))
}

func commitsOf(nodes []git.Node) []git.OID {
	commits := make([]git.OID, len(nodes))
	for i, node := range nodes {
		commits[i] = node.Commit
	}
	return commits
}

// sources returns the commits to merge into home. Some may be empty, or already merged.
func (s *syncRun) sources(theirs git.OID) []git.OID {
	b := s.toBase
	if b == nil {
		return []git.OID{theirs}
	}
	sources := []git.OID{b.note.Earlier}
	if !b.superseded {
		sources = append(sources, theirs)
	}
	if b.takesBase {
		sources = append(sources, b.tip)
	}
	return sources
}

// hasIncoming reports whether one of the sources has a commit that home lacks.
func (s *syncRun) hasIncoming(ctx context.Context, ours, theirs git.OID) bool {
	return slices.ContainsFunc(s.sources(theirs), func(source git.OID) bool {
		return source != "" && !s.snapshot.Repo.Home.Commits().Contains(ctx, ours, source)
	})
}

// isInBase reports whether a pull request's branch has nothing left to propose.
func (s *syncRun) isInBase(ctx context.Context, ours git.OID) bool {
	return s.toBase.mayRewrite() && s.snapshot.Repo.Home.Commits().Contains(ctx, s.toBase.tip, ours)
}

// noteTakenIn records that home, at ours, has merged everything that this round fetched.
func (s *syncRun) noteTakenIn(ctx context.Context, ours git.OID) error {
	b := s.toBase
	if b == nil {
		return nil
	}
	b.note.Earlier = ""
	if b.merged {
		s.Merged = true
		b.note.Open, b.note.Merged = false, true
		s.snapshot.Note("Work of %s has been merged into %s. What is left of the branch now stands on that.",
			s.Branch, b.Branch)
	}
	if b.theirs != "" && !s.snapshot.Repo.Home.Commits().Contains(ctx, ours, b.theirs) {
		b.note.Replaced, b.note.ReplacedBy = b.theirs, ours
	}
	return s.notePublished(b.theirs)
}

// notePushed records that the remote's branch is at ours.
func (s *syncRun) notePushed(ctx context.Context, ours git.OID) error {
	b := s.toBase
	if b == nil {
		return nil
	}
	b.note.Replaced, b.note.ReplacedBy = "", ""
	b.note.Open = !s.snapshot.Repo.Home.Commits().Contains(ctx, b.tip, ours)
	b.note.Merged = false
	return s.notePublished(ours)
}
