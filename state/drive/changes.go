package drive

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/prompt"
)

// Files returns the paths of the files in an agent's tree, less those that git ignores.
func (s *Session) Files(ctx context.Context, dir string) []string {
	tree, found := git.Find(dir)
	if !found {
		tree = s.repo.Home // which a tree that is not made yet will be like
	}
	files, _ := tree.Files(ctx) // without them, the checks still show the toolchain
	return files
}

// Stamp returns a text that changes whenever a file of the tree does, state files aside. It reads no file's content.
func (s *Session) Stamp(ctx context.Context, dir string) string {
	tree, found := git.Find(dir)
	if !found {
		return ""
	}
	// A tree that git cannot read keeps one stamp, and the next transition says what is wrong with it.
	head, _ := tree.Head(ctx)
	changed, _ := tree.Status(ctx)
	stamp := sha256.New()
	for _, file := range changed {
		if s.location.Owns(file.Path) {
			continue
		}
		fmt.Fprintf(stamp, "%q", file.Path)
		if info, err := os.Lstat(filepath.Join(tree.Root, file.Path)); err == nil {
			fmt.Fprint(stamp, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stampOf(head.Commit, stamp)
}

// LacksFailingTest reports whether the stage asks for a test that fails, and the task's tree holds no work at all.
func (s *Session) LacksFailingTest(ctx context.Context, a *Assignment) bool {
	return a.needsChangeTo != "" && s.Stamp(ctx, a.Dir) == stampOf(a.needsChangeTo, sha256.New())
}

func stampOf(head git.OID, changes hash.Hash) string {
	return fmt.Sprintf("%s %x", head, changes.Sum(nil))
}

// design tracks the files in home that define the tasks and their checks, as the run last accepted them.
type design struct {
	mutex sync.Mutex
	// parts maps each file to sorted digests that must not disappear: one for each task of the plan, and one for the
	// whole of any other file.
	parts map[string][]string
}

// designOf returns the current design.parts. Without worktrees it covers only the plan, since a change to another file
// in home is then a task's work.
func designOf(s *store.Snapshot) map[string][]string {
	parts := map[string][]string{s.File: nil}
	for _, task := range s.Plan.Tasks {
		parts[s.File] = append(parts[s.File], task.Digest())
	}
	slices.Sort(parts[s.File])
	if !s.UsesWorktrees() {
		return parts
	}
	names := s.RuleFiles()
	for _, path := range prompt.ReadingList(s) {
		if name, inside := disk.Within(s.Repo.Home.Root, path); inside {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if data, err := s.Repo.Read(name); err == nil {
			parts[name] = []string{fmt.Sprintf("%x", sha256.Sum256(data))}
		}
	}
	return parts
}

// lost returns the files in which a part has changed or disappeared. Adding a task does not count.
func (d *design) lost(now map[string][]string) []string {
	var names []string
	for name, parts := range d.parts {
		isGone := func(part string) bool {
			_, found := slices.BinarySearch(now[name], part)
			return !found
		}
		if slices.ContainsFunc(parts, isGone) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// EditedDesignResult lists files as slash-separated paths relative to home.
type EditedDesignResult struct {
	reply.Reply
	Files []string
}

// EditedDesign returns which of the plan, its documents and notch.toml have uncommitted edits made in home during the
// run. Committed changes are accepted, since history shows who made them.
func (s *Session) EditedDesign(ctx context.Context) (*EditedDesignResult, error) {
	s.design.mutex.Lock()
	defer s.design.mutex.Unlock()
	result, err := s.editedDesign(ctx)
	if err != nil || len(result.Files) == 0 {
		return result, err
	}
	// notch itself may have been between a write and its commit.
	unlock, err := s.repo.Lock(ctx, repo.StateLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return s.editedDesign(ctx)
}

func (s *Session) editedDesign(ctx context.Context) (*EditedDesignResult, error) {
	return onSession(s, func(snapshot *store.Snapshot) (*EditedDesignResult, error) {
		now := designOf(snapshot)
		result := &EditedDesignResult{}
		if lost := s.design.lost(now); len(lost) > 0 && !repo.OutsideHome(snapshot.File) {
			uncommitted, err := snapshot.Repo.Home.StatusOf(ctx, lost...)
			if err != nil {
				return nil, err
			}
			for _, file := range uncommitted {
				result.Files = append(result.Files, file.Path)
			}
		}
		if len(result.Files) == 0 {
			s.design.parts = now
		}
		return result, nil
	})
}

// WriteIDs numbers a plan that has no IDs, since nobody is there to run `lint --fix`.
func (s *Session) WriteIDs(ctx context.Context) (*reply.Reply, error) {
	return onSession(s, func(snapshot *store.Snapshot) (*reply.Reply, error) {
		if !snapshot.Plan.Positional || snapshot.Unplanned() || repo.OutsideHome(snapshot.File) {
			return &reply.Reply{}, nil
		}
		_, err := snapshot.WriteIDs(ctx)
		return &reply.Reply{}, err
	})
}

// AcceptDesign accepts the current plan and documents as the baseline for EditedDesign, as after a planner's work.
func (s *Session) AcceptDesign() {
	s.design.mutex.Lock()
	defer s.design.mutex.Unlock()
	s.design.parts = nil
}
