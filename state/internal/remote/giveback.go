package remote

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// sweep is one pass of FreeClaims over this clone's claims.
type sweep struct {
	snapshot *store.Snapshot
	link     *claims.Link
	base     git.OID
	freed    []reply.TaskID
}

// FreeClaims releases the claim of each task that is not in flight here, once the remote has its whole journal and its
// work. A landed task keeps its claim until the base has that journal. Claims are pushed after the branch, so that a
// clone that finds a claim gone also finds the work done under it. base is the tip of the branch that home's is to be
// merged into, or "".
func FreeClaims(
	ctx context.Context, snapshot *store.Snapshot, link *claims.Link, pushed, base git.OID,
) (freed []reply.TaskID, err error) {
	s := &sweep{snapshot: snapshot, link: link, base: base}
	err = s.run(ctx, pushed)
	return s.freed, err
}

func (s *sweep) run(ctx context.Context, pushed git.OID) error {
	unlock, err := s.snapshot.Repo.Lock(ctx, repo.ClaimsLock)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.shareOwed(ctx); err != nil {
		return err
	}
	var idle []*claims.Held
	landed := map[*claims.Held]string{}
	for _, held := range claims.ReadHeld(s.snapshot.Repo, "*") {
		free, err := s.stopUsingIfIdle(ctx, held, pushed)
		if err != nil {
			return err
		}
		if !free {
			continue
		}
		logID, err := s.unmergedLanding(ctx, held)
		if err != nil {
			return err
		}
		if logID != "" {
			landed[held] = logID
			continue
		}
		idle = append(idle, held)
		if held.Task != claims.PlanStepID {
			s.freed = append(s.freed, reply.TaskID(held.Task))
		}
	}
	if err := s.link.GiveBack(ctx, idle); err != nil {
		return err
	}
	if err := s.link.LeaveLanded(ctx, landed); err != nil {
		return err
	}
	return s.freeMerged(ctx, cmp.Or(s.base, pushed))
}

// stopUsingIfIdle reports whether the claim can be given back, and if so has stopped this clone from using it.
func (s *sweep) stopUsingIfIdle(ctx context.Context, held *claims.Held, pushed git.OID) (bool, error) {
	if held.Task == claims.PlanStepID || !s.snapshot.Repo.Exists(held.Plan) {
		return true, held.Save(claims.Unsure)
	}
	current, err := store.LoadGoverned(s.snapshot.Repo, plan.Locate(held.Plan))
	if err != nil || current.Settings.Remote != s.link.Name {
		return false, err
	}
	state, err := current.TaskState(held.Task)
	switch {
	case err != nil:
		return false, err
	case held.Hold == claims.Lost && !state.InFlight():
		return false, held.Forget()
	case held.Hold == claims.Lost, slices.Contains(slices.Concat(current.InProgress, current.Landing), held.Task):
		return false, nil
	}
	if state.Status != flow.Done {
		held.Handed = nil
	}
	if state.Stage != "" && held.Hold == claims.Sure {
		current = current.NotingTo(s.snapshot)
		if err := shareWork(ctx, current, state); err != nil {
			return false, err
		}
	}
	return StopUsing(ctx, current, held, pushed)
}

// StopUsing keeps this clone from writing under a claim, if the commit that was pushed has the task's whole journal.
func StopUsing(ctx context.Context, s *store.Snapshot, held *claims.Held, pushed git.OID) (bool, error) {
	unlock, err := s.Repo.Lock(ctx, repo.StateLock)
	if err != nil {
		return false, err
	}
	defer unlock()
	if lead, alike, err := LeadOver(ctx, s, pushed, held.Task); err != nil || lead != 0 || !alike {
		return false, err
	}
	return true, held.Save(claims.Unsure)
}

// unmergedLanding returns the ID of the task's log, if the task has landed on a branch whose base lacks it.
func (s *sweep) unmergedLanding(ctx context.Context, held *claims.Held) (string, error) {
	if s.base == "" || held.Task == claims.PlanStepID || !s.snapshot.Repo.Exists(held.Plan) {
		return "", nil
	}
	current, err := store.LoadGoverned(s.snapshot.Repo, plan.Locate(held.Plan))
	if err != nil {
		return "", err
	}
	state, err := current.TaskState(held.Task)
	if err != nil || state.Status != flow.Done {
		return "", err
	}
	lead, alike, err := LeadOver(ctx, current, s.base, held.Task)
	if err != nil || lead <= 0 && alike {
		return "", err
	}
	return state.Landed.Landing.LogID, nil
}

// freeMerged frees each claim that was waiting for a landing that base now contains, whichever clone made it.
func (s *sweep) freeMerged(ctx context.Context, base git.OID) error {
	waiting := s.link.LastSeen()
	maps.DeleteFunc(waiting, func(_ string, claim claims.Seen) bool { return !claim.AwaitsMerge() })
	if len(waiting) == 0 {
		return nil
	}
	files, err := s.snapshot.Repo.Home.Trees().Blobs(ctx, base)
	if err != nil {
		return err
	}
	// A journal is looked for by its name alone, since its plan may have been archived.
	byName := map[string][]string{}
	for file := range files {
		byName[path.Base(file)] = append(byName[path.Base(file)], file)
	}
	blobs := s.snapshot.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	var merged []string
	for _, ref := range slices.Sorted(maps.Keys(waiting)) {
		hasLanding := func(file string) bool {
			text, _ := blobs.At(base)(file)
			return bytes.Contains(text, []byte(waiting[ref].Landed))
		}
		if slices.ContainsFunc(byName[path.Base(ref)+".ndjson"], hasLanding) {
			merged = append(merged, ref)
		}
	}
	freed, err := s.link.FreeMerged(ctx, merged)
	for _, ref := range freed {
		s.freed = append(s.freed, reply.TaskID(path.Base(ref)))
	}
	return err
}

// shareOwed pushes the work that releases have kept here.
// The caller has pushed home's branch, and holds the claims lock.
func (s *sweep) shareOwed(ctx context.Context) error {
	folder := s.snapshot.Repo.Private("claims", "owed")
	names, _ := fs.Glob(os.DirFS(folder), "*/*.json")
	for _, name := range names {
		note, found := disk.ReadNote[OwedWork](filepath.Join(folder, name))
		if found && note.Task.Valid() && disk.AllLocal(note.Plan) && s.snapshot.Repo.Exists(note.Plan) {
			current, err := store.LoadGoverned(s.snapshot.Repo, plan.Locate(note.Plan))
			if err != nil {
				return err
			}
			if current.Settings.Remote != s.link.Name {
				continue
			}
			current = current.NotingTo(s.snapshot)
			if err := shareReleased(ctx, current, note.Task); err != nil {
				return err
			}
		}
		if err := os.Remove(filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}
