package setup

import (
	"context"
	"os"
	"path"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// archiving records an archive in progress. Once the plan has moved, no command can find it, so a killed `archive` is
// finished from this record.
type archiving struct {
	From   string      `json:"from"`
	To     string      `json:"to"`
	Onto   git.OID     `json:"onto"`
	Moves  [][2]string `json:"moves"`
	Commit git.Commit  `json:"commit"`
}

// isValid reports whether every path stays inside home.
func (a archiving) isValid() bool {
	leavesHome := func(m [2]string) bool { return !disk.AllLocal(m[:]...) }
	return disk.AllLocal(a.From, a.To) && !slices.ContainsFunc(a.Moves, leavesHome)
}

func archiveNote(r *repo.Repo) string { return r.Private("archiving.json") }

func noteArchive(tx *store.Transaction, to plan.Location) error {
	note := archiving{From: tx.Snapshot.File, To: to.File, Onto: tx.Head.Commit, Commit: tx.MoveCommit()}
	for _, m := range moves(tx.Snapshot, to) {
		note.Moves = append(note.Moves, [2]string{m.From, m.To})
	}
	return disk.WriteNote(archiveNote(tx.Snapshot.Repo), note)
}

// finishArchive finishes an `archive` that was killed between its first move and its commit. It returns nil if there
// was none.
func finishArchive(ctx context.Context, r *repo.Repo) (*ArchiveResult, error) {
	note, found := disk.ReadNote[archiving](archiveNote(r))
	if !found || !note.isValid() {
		return nil, nil
	}
	unlock, err := r.Lock(ctx, repo.StateLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	head, err := r.HomeHead(ctx)
	if err != nil {
		return nil, err
	}
	if head.Commit != note.Onto || r.Exists(note.From) || !r.Exists(note.To) {
		return nil, os.RemoveAll(archiveNote(r))
	}
	made := func(m [2]string) bool { return !r.Exists(m[0]) || r.Exists(m[1]) }
	for _, m := range slices.DeleteFunc(note.Moves, made) {
		if err := r.Move(m[0], m[1]); err != nil {
			return nil, err
		}
	}
	if err := r.Home.CommitPaths(ctx, note.Commit); err != nil {
		return nil, err
	}
	disk.RemoveEmpty(r.Path(path.Dir(note.From)))
	common := reply.Reply{Plan: plan.Locate(note.From).Name, Next: []string{"notch status"}}
	return &ArchiveResult{Reply: common, From: note.From, To: note.To}, os.Remove(archiveNote(r))
}
