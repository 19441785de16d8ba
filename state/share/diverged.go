package share

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/statemerge"
)

// diverged is the refusal of two journals of one task that have gone different ways.
func (s *syncRun) diverged(ctx context.Context, location plan.Location, ours flow.Task) error {
	home := s.snapshot.Repo.Home
	journal := location.Journal(plan.ID(ours.ID))
	refusal := fault.NeedsHuman(errcode.Diverged, "task %s has been worked on both here and in another clone, "+
		"and the two versions of %s cannot be joined. Nothing is merged or pushed", ours.ID, journal)
	git := "git -C " + shell.Quote(home.Root)
	switch {
	case s.Continue && s.Remote == "":
		return refusal.WithFix("%s %s --abort && notch pr", git, home.Operation(ctx))
	case s.Continue:
		return refusal.WithFix("%s %s --abort && notch sync", git, home.Operation(ctx))
	case ours.Status != flow.Done:
		return refusal.WithFix("%s --yield %s", s.again, ours.ID)
	case s.baseDiverges(ctx, journal):
		// The remote's copy of this branch may have the landing too, so a reset would only take it in again.
		refusal.Message += ". It has landed here, and " + s.toBase.Branch + " has the other. " +
			"Go on from there on a new branch; this one keeps its commits"
		branch := shell.Quote(s.Branch + "-" + s.toBase.tip.Short())
		return refusal.WithFix("%s switch --no-track -c %s %s", git, branch, shell.Quote(s.toBase.tracking(home)))
	}
	refusal.Message += ". It has landed here, so this clone's commits can only be set aside on a branch, " +
		"once its other tasks in flight are done"
	return refusal.WithFix("%s branch notch-set-aside-%.8s && %s reset --keep %s && %s",
		git, ours.Landed.Landing.LogID, git, shell.Quote(s.remote.Tracking(s.Branch)), s.again)
}

// baseDiverges reports whether it is the base whose journal has gone another way than home's.
func (s *syncRun) baseDiverges(ctx context.Context, journal string) bool {
	if s.toBase == nil {
		return false
	}
	blobs := s.snapshot.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	ours, _ := blobs.At(s.startCommit)(journal)
	theirs, _ := blobs.At(s.toBase.tip)(journal)
	_, alike := statemerge.CompareJournals(ours, theirs)
	return !alike
}
