package local

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/repo"
)

// State is what this machine alone knows of one task.
type State struct {
	Home string `json:"home"`
	// HomeBranch is empty once the task has stepped aside.
	HomeBranch string    `json:"home_branch,omitempty"`
	Worktree   string    `json:"worktree,omitempty"`
	Readiness  readiness `json:"readiness,omitempty"`
	// Lingers is true if the task has landed, and its worktree was kept only because it was the caller's working
	// directory.
	Lingers bool `json:"lingers,omitempty"`
	// CommitsFreely tells the commit hook's shell filter that the task's workflow has no rule for code.
	CommitsFreely bool `json:"commits_freely,omitempty"`
	// Scratch holds the files that notch copied in or that setup made; Kept, those of --keep-dirty.
	Scratch map[string]Stamp `json:"scratch,omitempty"`
	Kept    map[string]Stamp `json:"kept,omitempty"`
	// Own lists what a task without a worktree left uncommitted on stepping aside.
	Own []string `json:"own,omitempty"`
	// StrayFiles lists the files that appeared while checks ran, or that held a refused report.
	StrayFiles []string `json:"litter,omitempty"`
	// Conflicts lists the files that a rebase stopped at.
	Conflicts []string `json:"conflicts,omitempty"`
	// BeforeSetup lists the uncommitted files while a setup runs, so a killed one is still accounted for.
	BeforeSetup []string `json:"before_setup"`
}

// isValid reports whether each file that the state names is one of the task's tree.
func (s State) isValid() bool {
	names := slices.Concat(s.Own, s.StrayFiles, s.Conflicts)
	names = slices.AppendSeq(names, maps.Keys(s.Scratch))
	names = slices.AppendSeq(names, maps.Keys(s.Kept))
	return disk.AllLocal(names...) && (s.Worktree == "" || filepath.IsAbs(s.Worktree))
}

// readiness says how far `start` got. The zero value is all the way.
type readiness string

// The ways in which a task is not ready for work.
const (
	Starting  readiness = "starting"   // under way, or killed
	SetupOwed readiness = "setup_owed" // setup failed, or the task was reopened
)

// relocated returns a state that was saved before the repository was copied or moved, as it would be saved now.
func relocated(r *repo.Repo, s State) State {
	if s.Home == "" || s.Home == r.Home.Root || repo.SharesRepository(r.Home, s.Home) {
		return s
	}
	if s.Worktree != "" && !repo.SharesRepository(r.Home, s.Worktree) {
		// A worktree outside a repository that has moved stays where it was, and names a record that is gone.
		_, inside := disk.Within(s.Home, s.Worktree)
		if inside || !r.Exists(s.Worktree) || r.Home.Foreign(s.Worktree) {
			s.Worktree = disk.Alongside(s.Worktree, s.Home, r.Home.Root)
		}
	}
	s.Home = r.Home.Root
	return s
}
