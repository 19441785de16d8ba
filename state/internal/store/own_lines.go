package store

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store/writes"
)

// Versions is the plan's text in HEAD and in the index. Each is nil where the plan is not there.
type Versions struct{ Committed, Staged []byte }

// PlanVersions returns the plan's text as git has it.
func (tx *Transaction) PlanVersions(ctx context.Context) (Versions, error) {
	s := tx.Snapshot
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	committed, err := blobs.At(tx.Head.Commit)(s.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Versions{}, err
	}
	staged, err := blobs.Staged(s.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Versions{}, err
	}
	return Versions{Committed: committed, Staged: staged}, nil
}

// CommitVersions has the transaction end in a commit of the plan with this text, and of the plan's own journal
// if asked. Whatever else the working plan holds stays uncommitted.
func (tx *Transaction) CommitVersions(ctx context.Context, what string, text Versions, withJournal bool) error {
	s := tx.Snapshot
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	before := blobs.At(tx.Head.Commit)
	commit := git.ContentCommit{
		Message: message.Own(what), Onto: tx.Head.Commit,
		Committed: map[string][]byte{s.File: text.Committed}, Staged: map[string][]byte{s.File: text.Staged},
	}
	if withJournal {
		events, err := tx.preview(s.PlanJournal())
		if err != nil {
			return err
		}
		events = withLF(events)
		commit.Committed[s.PlanJournal()] = events
		commit.Staged[s.PlanJournal()] = events
	}
	after := func(name string) ([]byte, error) {
		if data, changed := commit.Committed[name]; changed {
			return data, nil
		}
		return before(name)
	}
	paths := slices.Sorted(maps.Keys(commit.Committed))
	violations, err := invariant.Judge(s.Location,
		invariant.Change{Paths: paths, Before: before, After: after, Memo: s.Repo.Memo})
	if err != nil {
		return err
	}
	if len(violations) > 0 {
		return reply.RefuseViolations("the commit that this command would make breaks the rules", violations)
	}
	tx.writes = append(tx.writes, writes.Commit{
		Name: s.File, Run: func(home git.Checkout) error { return home.CommitContent(ctx, commit) },
	})
	return nil
}
