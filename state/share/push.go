package share

import (
	"context"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
)

// publish pushes ours to the remote's branch, unless there is nothing to propose. It returns false if another round is
// needed.
func (s *syncRun) publish(ctx context.Context, ours, theirs git.OID) (bool, error) {
	switch {
	case s.isInBase(ctx, ours):
		return true, nil
	case s.proposing && s.toBase == nil:
		// Commits made on the base during this run move to their own branch. `notch pr` never pushes the base.
		if ours != theirs {
			return false, s.leaveBase(ctx)
		}
		return true, nil
	case ours != theirs:
		if pushed, err := s.push(ctx, ours, theirs); err != nil || !pushed {
			return false, err
		}
	}
	return true, s.notePushed(ctx, ours)
}

func (s *syncRun) push(ctx context.Context, ours, theirs git.OID) (bool, error) {
	home := s.snapshot.Repo.Home
	update := remotes.Update{Ref: "refs/heads/" + s.Branch, To: ours}
	onto := theirs
	if s.toBase.mayRewrite() && (theirs == "" || !home.Commits().Contains(ctx, ours, theirs)) {
		// This round has merged all of theirs, and the lease protects anything pushed since.
		update.Exact, update.From = true, theirs
		onto = s.toBase.tip
	}
	commits, merges, err := home.Commits().Ahead(ctx, onto, ours)
	if err != nil {
		return false, err
	}
	if err := s.requireNoRisky(ctx, ours); err != nil {
		return false, err
	}
	if err := s.requireChecked(ctx, ours, onto, merges); err != nil {
		return false, err
	}
	rejections, err := s.remote.Push(ctx, true, update)
	rejection, rejected := rejections[update.Ref]
	if err != nil || rejection.Raced {
		return false, err
	}
	if rejected {
		return false, s.pushRefused(ctx, update.Ref, rejection)
	}
	s.Pushed = commits
	return true, home.Refs().Pin(ctx, s.remote.Tracking(s.Branch), ours)
}

// pushRefused explains a refusal. The way round a protected branch is a pull request.
func (s *syncRun) pushRefused(ctx context.Context, ref string, rejection remotes.Rejection) error {
	refusal := fault.Refused(errcode.PushRefused, "the push of %s to %s was refused. "+
		"Nothing is lost, and this clone keeps its claims. git says:\n%s", ref, s.Remote, rejection.Said)
	usual, _ := s.remote.KnownDefault(ctx)
	switch {
	case !rejection.ByRemote || s.toBase.mayRewrite():
	case s.Branch == usual:
		return refusal.WithFix("notch pr")
	case strings.Contains(strings.ToLower(rejection.Said), "protected"):
		return refusal.WithFix("%s", shell.Join("notch", "pr", "--base", s.Branch))
	}
	refusal.Message += "\nPut that right first"
	return refusal.WithFix("%s", s.again)
}
