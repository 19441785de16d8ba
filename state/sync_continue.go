package state

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/blend"
)

// settle merges the state files at which a plain `git pull` has stopped, and concludes it if nothing else conflicts.
func (s *syncRun) settle(ctx context.Context) error {
	home := s.repo.home
	if err := s.repo.requireGit(); err != nil {
		return err
	}
	if s.repo.configErr != nil {
		return s.repo.configErr
	}
	if s.Remote != "" {
		s.Next = []string{"notch sync"}
	}
	operation := home.Operation()
	if operation != git.Rebase && operation != git.Merging {
		s.note("No merge or rebase is under way.")
		return nil
	}
	unlock, err := s.repo.lock(ctx, stateLock)
	if err != nil {
		return err
	}
	defer unlock()
	for home.Operation() == operation {
		if err := s.settleStop(operation); err != nil {
			return err
		}
		// A rebase that meets its next conflict fails too.
		if err := home.Conclude(operation); err != nil {
			if left, _ := s.repo.home.Conflicts(); len(left) == 0 {
				return err
			}
		}
	}
	s.note("The %s is concluded.", operation)
	return nil
}

// sides returns the base and the two commits of the merge at which git has stopped.
func (s *syncRun) sides(operation git.Operation) (base, ours, theirs git.OID, err error) {
	names := []string{"REBASE_HEAD^", "REBASE_HEAD", "HEAD"}
	if operation == git.Merging {
		names = []string{"HEAD", "HEAD", "MERGE_HEAD"}
	}
	var commits [3]git.OID
	for i, name := range names {
		if commits[i], _, err = s.repo.home.Resolve(name); err != nil {
			return "", "", "", err
		}
	}
	if operation == git.Merging {
		commits[0], err = s.repo.home.MergeBase(commits[1], commits[2])
	}
	return commits[0], commits[1], commits[2], err
}

// settleStop settles the state files of one stop, and fails if any conflict is left.
func (s *syncRun) settleStop(operation git.Operation) error {
	left, err := s.repo.home.Conflicts()
	if err != nil || len(left) == 0 {
		return err
	}
	base, ours, theirs, err := s.sides(operation)
	if err != nil {
		return err
	}
	if base != "" {
		if left, err = s.settleFiles(left, base, ours, theirs); err != nil || len(left) == 0 {
			return err
		}
	}
	if len(s.Settled) > 0 {
		s.note("Settled: %s.", someOf(s.Settled))
	}
	return fault.New(fault.Refused, "conflict", "these conflicts are yours to settle: %s", someOf(left)).
		WithFix("git -C %s add -- %s && notch sync --continue", shell.Quote(s.repo.home.Root), shell.Pathspecs(left[:min(len(left), 20)]...))
}

// settleFiles returns the conflicts that are left. A file whose markers a person has taken out is theirs; of any other a copy is kept.
func (s *syncRun) settleFiles(conflicts []string, base, ours, theirs git.OID) (left []string, err error) {
	blended, err := s.blend(base, ours, theirs)
	if err != nil {
		return nil, err
	}
	settled, shelter := map[string][]byte{}, s.repo.private("kept", "sync", ours.Short()+"-"+theirs.Short())
	for _, file := range conflicts {
		text, _ := s.repo.read(file)
		merged := blended.Files[file]
		if merged == nil || git.MarkedConflicts(text) == 0 {
			left = append(left, file)
			continue
		}
		if err := s.keepCopy(file, shelter); err != nil {
			return nil, err
		}
		settled[file] = merged
		s.Settled = append(s.Settled, file)
	}
	for _, conflict := range blended.Conflicts {
		if len(conflict.Marked) == 0 || !slices.Contains(left, conflict.File) {
			continue
		}
		if err := s.narrowConflict(conflict, shelter); err != nil {
			return nil, err
		}
	}
	s.Settled = slices.Compact(slices.Sorted(slices.Values(s.Settled)))
	return left, s.repo.home.Resolved(settled)
}

// narrowConflict replaces git's markers, once, with those that are left when the marks are merged.
func (s *syncRun) narrowConflict(conflict blend.Conflict, shelter string) error {
	note := filepath.Join(shelter, conflict.File+".marked")
	_, rewritten := readPrivate[bool](note)
	text, _ := s.repo.read(conflict.File)
	if rewritten || !bytes.Contains(text, []byte("<<<<<<< ")) {
		return nil
	}
	if err := s.keepCopy(conflict.File, shelter); err != nil {
		return err
	}
	if err := s.repo.replace(conflict.File, conflict.Marked); err != nil {
		return err
	}
	s.note("In %s the marks are merged, but %s.", conflict.File, conflict.Why)
	return writePrivate(note, true)
}

// keepCopy shelters a state file that is about to be replaced. It refuses one that is reached through a link.
func (s *syncRun) keepCopy(file, shelter string) error {
	if err := s.repo.requireNoLink(file); err != nil {
		return err
	}
	return copyFile(s.repo.path(file), filepath.Join(shelter, file))
}
