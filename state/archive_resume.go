package state

import (
	"context"
	"os"
	"path"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
)

// archiving is an archive that has begun. Once the plan has moved no command can find it, so this note is how a killed one finishes.
type archiving struct {
	From   string      `json:"from"`
	To     string      `json:"to"`
	Onto   git.OID     `json:"onto"`
	Moves  [][2]string `json:"moves"`
	Commit git.Commit  `json:"commit"`
}

// sound reports whether each path is one of home.
func (a archiving) sound() bool {
	return allLocal(a.From, a.To) && !slices.ContainsFunc(a.Moves, func(m [2]string) bool { return !allLocal(m[:]...) })
}

func (r *Repo) archiveNote() string { return r.private("archiving.json") }

func (tx *transaction) noteArchive(to plan.Location) error {
	note := archiving{From: tx.File, To: to.File, Onto: tx.head.Commit, Commit: git.Commit{Message: tx.message, Paths: tx.only}}
	for _, m := range tx.moves(to) {
		note.Moves = append(note.Moves, [2]string{m.from, m.to})
	}
	return writePrivate(tx.repo.archiveNote(), note)
}

// finishArchive returns nil unless it has finished an archive that was killed between its first move and its commit.
func (r *Repo) finishArchive(ctx context.Context) (*ArchiveResult, error) {
	note, found := readPrivate[archiving](r.archiveNote())
	if !found || !note.sound() {
		return nil, nil
	}
	unlock, err := r.lock(ctx, stateLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	head, err := r.homeHead()
	if err != nil {
		return nil, err
	}
	if head.Commit != note.Onto || r.exists(note.From) || !r.exists(note.To) {
		return nil, os.RemoveAll(r.archiveNote())
	}
	for _, m := range slices.DeleteFunc(note.Moves, func(m [2]string) bool { return !r.exists(m[0]) || r.exists(m[1]) }) {
		if _, err := (move{from: m[0], to: m[1]}).perform(r); err != nil {
			return nil, err
		}
	}
	if err := r.home.CommitPaths(note.Commit); err != nil {
		return nil, err
	}
	removeEmpty(r.path(path.Dir(note.From)))
	return &ArchiveResult{From: note.From, To: note.To, Reply: Reply{Plan: plan.Locate(note.From).Name, Next: []string{"notch status"}}}, os.Remove(r.archiveNote())
}
