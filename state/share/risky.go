package share

import (
	"context"
	"path"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/risky"
	"github.com/notch/notch/state/internal/screen"
)

// requireNoRisky refuses a push in which any commit adds a risky file that no task has included.
func (s *syncRun) requireNoRisky(ctx context.Context, ours git.OID) error {
	commits, err := s.remote.Unpublished(ctx, ours)
	if err != nil {
		return err
	}
	if b := s.toBase; b != nil && b.Remote != s.Remote {
		// What a fork lacks of its base is published already.
		own, err := s.snapshot.Repo.Home.Commits().After(ctx, b.tip, ours)
		if err != nil {
			return err
		}
		commits = slices.DeleteFunc(commits, func(c remotes.Outgoing) bool { return !slices.Contains(own, c.ID) })
	}
	suspects, _, err := riskyIn(ctx, s.snapshot.Repo.Home, commits, nil)
	if err != nil || len(suspects) == 0 {
		return err
	}
	included, err := includedIn(ctx, s.snapshot.Repo.Home, commits)
	if err != nil {
		return err
	}
	findings, adders, err := riskyIn(ctx, s.snapshot.Repo.Home, commits, included)
	if err != nil || len(findings) == 0 {
		return err
	}
	return fault.Refused(errcode.RiskyFile, "%s has what notch does not push unasked: %s. Nothing is pushed. "+
		"Take each out of the commit that adds it: %s. If one does belong on %s, a person can publish it with git push",
		s.Branch, screen.List(findings), remote.NameCommits(adders), s.Remote).WithFix("%s", s.again)
}

// riskyIn returns the risky files that the commits add, and the commits that add them.
func riskyIn(
	ctx context.Context, home git.Checkout, commits []remotes.Outgoing, included []string,
) ([]risky.Finding, []remotes.Outgoing, error) {
	var findings []risky.Finding
	var adders []remotes.Outgoing
	for _, commit := range commits {
		added, err := addedRisks(ctx, home, commit, included)
		if err != nil {
			return nil, nil, err
		}
		if len(added) > 0 {
			findings = append(findings, added...)
			adders = append(adders, commit)
		}
	}
	return screen.InOrder(findings), adders, nil
}

// addedRisks returns the risky files of a commit that none of its parents has.
func addedRisks(
	ctx context.Context, home git.Checkout, commit remotes.Outgoing, included []string,
) ([]risky.Finding, error) {
	parents := commit.Parents
	if len(parents) == 0 {
		empty, err := home.Commits().WriteEmpty(ctx)
		if err != nil {
			return nil, err
		}
		parents = []git.OID{empty}
	}
	added, err := screen.Files(ctx, home, parents[0], commit.ID, included)
	if err != nil || len(added) == 0 {
		return nil, err
	}
	for _, parent := range parents[1:] {
		alsoNew, err := screen.Files(ctx, home, parent, commit.ID, included)
		if err != nil {
			return nil, err
		}
		added = slices.DeleteFunc(added, func(finding risky.Finding) bool { return !slices.Contains(alsoNew, finding) })
	}
	return added, nil
}

// includedIn returns the files that `verify --include` accepted, according to the journals in the commits. The current
// journals are not enough, since a task may have been reopened or archived since.
func includedIn(ctx context.Context, home git.Checkout, commits []remotes.Outgoing) ([]string, error) {
	blobs := home.Blobs(ctx)
	defer blobs.Close()
	var included []string
	for _, commit := range commits {
		if len(commit.Parents) == 0 {
			continue
		}
		changes, err := home.Trees().Diff(ctx, commit.Parents[0], commit.ID)
		if err != nil {
			return nil, err
		}
		for _, name := range git.Paths(changes) {
			if path.Ext(name) == ".ndjson" {
				// An unreadable journal includes no files.
				text, _ := blobs.At(commit.ID)(name)
				included = append(included, journal.Included(text)...)
			}
		}
	}
	return included, nil
}
