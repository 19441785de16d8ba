package share

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/commitmerge"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/statemerge"
	"github.com/notch/notch/state/internal/store"
)

// settler is one run of `sync --continue`.
type settler struct {
	snapshot *store.Snapshot
	merger   commitmerge.Merger
	// settled holds the state files that it has merged.
	settled []string
}

// settle merges the state files at which a plain `git pull` or `git revert` has stopped,
// and concludes it if nothing else conflicts.
func (s *settler) settle(ctx context.Context) error {
	home := s.snapshot.Repo.Home
	if err := s.snapshot.Repo.RequireGit(ctx); err != nil {
		return err
	}
	if s.snapshot.Repo.ConfigErr != nil {
		return s.snapshot.Repo.ConfigErr
	}
	operation := home.Operation(ctx)
	if operation != git.Rebase && operation != git.Merging && operation != git.Reverting {
		s.snapshot.Note("No merge, rebase or revert is under way.")
		return nil
	}
	unlock, err := s.snapshot.Repo.Lock(ctx, repo.StateLock)
	if err != nil {
		return err
	}
	defer unlock()
	for home.Operation(ctx) == operation {
		if err := s.settleStop(ctx, operation); err != nil {
			return err
		}
		if err := s.requireNoMarkers(ctx, operation); err != nil {
			return err
		}
		// A rebase that meets its next conflict fails too.
		if err := home.Conclude(ctx, operation); err != nil {
			if left, _ := s.snapshot.Repo.Home.Conflicts(ctx); len(left) == 0 {
				return err
			}
		}
	}
	s.snapshot.Note("The %s is concluded.", operation)
	return nil
}

// mergeSides returns the base and the two commits of the merge at which git has stopped.
func (s *settler) mergeSides(ctx context.Context, operation git.Operation) (base, ours, theirs git.OID, err error) {
	names := []string{"REBASE_HEAD^", "REBASE_HEAD", "HEAD"}
	if operation == git.Merging {
		names = []string{"HEAD", "HEAD", "MERGE_HEAD"}
	}
	if operation == git.Reverting {
		names = []string{"REVERT_HEAD", "HEAD", "REVERT_HEAD^"}
	}
	var commits [3]git.OID
	for i, name := range names {
		commits[i], _, err = s.snapshot.Repo.Home.Refs().Resolve(ctx, name)
		if err != nil {
			return "", "", "", err
		}
	}
	if operation == git.Merging {
		commits[0], err = s.snapshot.Repo.Home.Commits().MergeBase(ctx, commits[1], commits[2])
	}
	return commits[0], commits[1], commits[2], err
}

// settleStop settles the state files of one stop, and fails if any conflict is left.
func (s *settler) settleStop(ctx context.Context, operation git.Operation) error {
	left, err := s.snapshot.Repo.Home.Conflicts(ctx)
	if err != nil || len(left) == 0 {
		return err
	}
	base, ours, theirs, err := s.mergeSides(ctx, operation)
	if err != nil {
		return err
	}
	settle := s.settleFiles
	if operation == git.Reverting {
		settle = s.settleRevert
	}
	if base != "" && theirs != "" {
		left, err = settle(ctx, left, base, ours, theirs)
		if err != nil || len(left) == 0 {
			return err
		}
	}
	if len(s.settled) > 0 {
		s.snapshot.Note("Settled: %s.", prose.SomeOf(s.settled))
	}
	return s.refuseConflicts(left)
}

// requireNoMarkers refuses a conflict that was staged as it is, as by a Fix that was run before the edit.
func (s *settler) requireNoMarkers(ctx context.Context, operation git.Operation) error {
	home := s.snapshot.Repo.Home
	_, ours, theirs, err := s.mergeSides(ctx, operation)
	if err != nil || ours == "" || theirs == "" {
		return err
	}
	staged, err := home.Staged(ctx, "HEAD")
	if err != nil {
		return err
	}
	blobs := home.Blobs(ctx)
	defer blobs.Close()
	markers := func(read func(string) ([]byte, error), file string) int {
		text, _ := read(file)
		return git.MarkedConflicts(text)
	}
	marked := slices.DeleteFunc(staged, func(file string) bool {
		now := markers(blobs.Staged, file)
		return now == 0 || now <= markers(blobs.At(ours), file)+markers(blobs.At(theirs), file)
	})
	if len(marked) == 0 {
		return nil
	}
	return s.refuseConflicts(marked)
}

func (s *settler) refuseConflicts(files []string) error {
	return fault.Refused(errcode.Conflict, "these conflicts are yours to settle: %s", prose.SomeOf(files)).
		WithFix("git -C %s add -- %s && notch sync --continue",
			shell.Quote(s.snapshot.Repo.Home.Root), shell.Pathspecs(files[:min(len(files), 20)]...))
}

// settleFiles resolves the conflicted state files, keeping a copy of each, and returns the conflicts that are left. It
// leaves alone a file whose markers a person has already removed.
func (s *settler) settleFiles(
	ctx context.Context, conflicts []string, base, ours, theirs git.OID,
) (left []string, err error) {
	state, err := s.merger.State(ctx, base, ours, theirs)
	if err != nil {
		return nil, err
	}
	settled := map[string][]byte{}
	shelter := s.snapshot.Repo.Private("kept", "sync", ours.Short()+"-"+theirs.Short())
	for _, file := range conflicts {
		text, _ := s.snapshot.Repo.Read(file)
		merged := state.Files[file]
		if merged == nil || git.MarkedConflicts(text) == 0 {
			left = append(left, file)
			continue
		}
		if err := s.keepCopy(file, shelter); err != nil {
			return nil, err
		}
		settled[file] = merged
		s.settled = append(s.settled, file)
	}
	if err := s.narrowConflicts(state.Conflicts, left, shelter); err != nil {
		return nil, err
	}
	s.settled = sets.Sorted(s.settled)
	return left, s.snapshot.Repo.Home.Resolved(ctx, settled)
}

func (s *settler) narrowConflicts(conflicts []statemerge.Conflict, unmerged []string, shelter string) error {
	for _, conflict := range conflicts {
		if len(conflict.Marked) == 0 || !slices.Contains(unmerged, conflict.File) {
			continue
		}
		if err := s.narrowConflict(conflict, shelter); err != nil {
			return err
		}
	}
	return nil
}

// narrowConflict rewrites a conflicted plan with the task marks merged, so that only conflicts in the text remain. It
// does so only once, to preserve a person's later edits.
func (s *settler) narrowConflict(conflict statemerge.Conflict, shelter string) error {
	note := filepath.Join(shelter, conflict.File+".marked")
	_, rewritten := disk.ReadNote[bool](note)
	text, _ := s.snapshot.Repo.Read(conflict.File)
	if rewritten || !bytes.Contains(text, []byte("<<<<<<< ")) {
		return nil
	}
	if err := s.keepCopy(conflict.File, shelter); err != nil {
		return err
	}
	if err := s.snapshot.Repo.Replace(conflict.File, conflict.Marked); err != nil {
		return err
	}
	s.snapshot.Note("In %s the marks are merged, but %s.", conflict.File, conflict.Why)
	return disk.WriteNote(note, true)
}

// keepCopy copies a state file into the shelter folder before it is replaced. It refuses a path through a symlink.
func (s *settler) keepCopy(file, shelter string) error {
	if err := s.snapshot.Repo.RequireNoLink(file); err != nil {
		return err
	}
	return disk.CopyFile(s.snapshot.Repo.Path(file), filepath.Join(shelter, file))
}
