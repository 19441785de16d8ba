package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store/writes"
)

// landingNote is written before a landing's first write, and deleted once home has moved or the writes are undone. It
// lets the next transaction complete or undo a landing that was killed.
type landingNote struct {
	Advance git.Advance `json:"advance"`
	Files   []rewritten `json:"files"`
	// Again is the command that lands the task.
	Again string `json:"again"`
}

// rewritten is a file that a landing changes, in home or among the held files. A nil Old means that it did not exist.
type rewritten struct {
	Name string `json:"name"`
	Held bool   `json:"held"`
	Old  []byte `json:"old"`
	New  []byte `json:"new"`
}

func landingNotePath(r *repo.Repo) string { return filepath.Join(r.Home.GitDir, "notch-landing.json") }

// applyLanding performs the writes, and moves home to the commit that holds them.
func (tx *Transaction) applyLanding(ctx context.Context) error {
	r := tx.Snapshot.Repo
	note, err := tx.landingNote()
	if err != nil {
		return err
	}
	if err := disk.WriteNote(landingNotePath(r), note); err != nil {
		return err
	}
	for _, w := range tx.writes {
		_, err = w.Perform(r)
		if err != nil {
			break
		}
	}
	if err == nil {
		err = note.Advance.Run(ctx, r.Home, tx.landing.hooks)
	}
	settleErr := note.settle(ctx, r)
	if err != nil {
		return err
	}
	return settleErr
}

func (tx *Transaction) landingNote() (landingNote, error) {
	s := tx.Snapshot
	note := landingNote{Advance: tx.landing.advance, Again: s.Runnable("notch done " + string(s.Recorded[0]))}
	if tx.landing.again != "" {
		note.Again = s.Runnable(tx.landing.again)
	}
	seen := map[string]bool{s.Discoveries(): true, s.Repo.Held(s.Discoveries()): true}
	for _, w := range tx.writes {
		target := w.Target()
		if err := s.Repo.RequireNoLink(target); err != nil {
			return note, err
		}
		if seen[target] {
			continue
		}
		seen[target] = true
		file := rewritten{Name: target}
		if name, isHeld := disk.Within(s.Repo.Held("."), target); isHeld && filepath.IsAbs(target) {
			file = rewritten{Name: name, Held: true}
		}
		var err error
		file.Old, _ = s.Repo.Read(target)
		file.New, err = tx.preview(target)
		if err != nil {
			return note, err
		}
		note.Files = append(note.Files, file)
	}
	return note, nil
}

// settleLanding finishes or takes back a landing that was killed. The caller holds the state lock.
func settleLanding(ctx context.Context, r *repo.Repo) error {
	note, found := disk.ReadNote[landingNote](landingNotePath(r))
	if !found {
		return nil
	}
	if _, err := r.HomeHead(ctx); err != nil {
		return err
	}
	return note.settle(ctx, r)
}

// RequireNoLanding refuses a commit on top of half a landing, which could hold a tick without its code.
func RequireNoLanding(r *repo.Repo, head git.OID) error {
	note, found := disk.ReadNote[landingNote](landingNotePath(r))
	if !found || r.Here != r.Home || note.Advance.From != head {
		return nil
	}
	return fault.Busy(errcode.LandingUnfinished, "a task is landing in %s, or its `done` was cut off", r.Home.Root).
		WithFix("%s", note.Again)
}

func (note landingNote) settle(ctx context.Context, r *repo.Repo) error {
	landed, err := note.Advance.Settle(ctx, r.Home)
	for _, file := range slices.Backward(note.Files) {
		if !disk.AllLocal(file.Name) {
			continue
		}
		if !landed {
			err = errors.Join(err, file.takeBack(r))
		} else if file.Held && path.Ext(file.Name) == ".ndjson" {
			removeObsolete([]string{r.Held(file.Name)})
		}
	}
	if err != nil {
		return err
	}
	return os.Remove(landingNotePath(r))
}

// takeBack restores the file, unless somebody else has written to it since.
func (f rewritten) takeBack(r *repo.Repo) error {
	name := f.Name
	if f.Held {
		name = r.Held(name)
	}
	found, err := r.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	partly := path.Ext(name) == ".ndjson" && bytes.HasPrefix(f.New, found)
	switch {
	case f.Old != nil && bytes.Equal(found, f.Old), !partly && !bytes.Equal(found, f.New):
		return nil
	case f.Old != nil && bytes.HasPrefix(found, f.Old):
		// Cutting the file needs no room on a disk that may be full.
		return os.Truncate(r.Path(name), int64(len(f.Old)))
	}
	return writes.PutBack(r, name, f.Old)
}
