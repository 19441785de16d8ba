// Package local owns what this machine alone knows of a plan's tasks: where each works, how far its start got, and
// which files there are no part of its work. It lies under the git directory, and losing it loses no work.
package local

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// Store holds what this machine alone knows of one plan's tasks, and names the plan's files, refs and locks
// under the git directory.
type Store struct {
	repo *repo.Repo
	// Key names the plan there. Two plans may share a name, never a key.
	Key string
	// Tasks is empty until Reread is called.
	Tasks map[plan.ID]State
	// commitsFreely says whether the task is in progress under a workflow that has no rule for its commits.
	commitsFreely func(plan.ID) bool
}

// NewStore returns a plan's store, which has read nothing yet.
func NewStore(r *repo.Repo, location plan.Location, commitsFreely func(plan.ID) bool) *Store {
	sum := sha256.Sum256([]byte(location.File))
	key := git.RefName(location.StoredName()) + "-" + hex.EncodeToString(sum[:4])
	return &Store{repo: r, Key: key, Tasks: map[plan.ID]State{}, commitsFreely: commitsFreely}
}

// Dir holds one file for each task. The commit hook's shell filter reads them too.
func (s *Store) Dir() string { return s.repo.Private("sites", s.Key) }

func (s *Store) path(id plan.ID) string {
	return filepath.Join(s.Dir(), string(id)+".json")
}

// OutputDir holds what the task's checks have printed.
func (s *Store) OutputDir(id plan.ID) string { return s.repo.Private("output", s.Key, string(id)) }

// Ref names a ref that keeps one of a task's trees from being collected. Under "trees" is the last that was checked.
func (s *Store) Ref(kind string, id plan.ID) string {
	return "refs/notch/" + kind + "/" + s.Key + "/" + string(id)
}

// StartLock is held for as long as one start of the task is under way.
func (s *Store) StartLock(id plan.ID) repo.LockName {
	return repo.LockName("start-" + s.Key + "-" + string(id))
}

// GateLock is held for as long as the plan's final gate runs.
func (s *Store) GateLock() repo.LockName { return repo.LockName("gate-" + s.Key) }

// RunLock is held for as long as `notch run` works on the plan.
func (s *Store) RunLock() repo.LockName { return repo.LockName("run-" + s.Key) }

// Reread reads each task's file. It treats one that cannot be read as one that was deleted.
func (s *Store) Reread() {
	s.Tasks = map[plan.ID]State{}
	if !s.repo.InGit {
		return
	}
	entries, _ := os.ReadDir(s.Dir())
	for _, entry := range entries {
		id, isTask := strings.CutSuffix(entry.Name(), ".json")
		task, found := disk.ReadNote[State](s.path(plan.ID(id)))
		if isTask && found && task.isValid() {
			s.Tasks[plan.ID(id)] = relocated(s.repo, task)
		}
	}
}

// Save writes what is known of a task.
func (s *Store) Save(id plan.ID, task State) error {
	task.CommitsFreely = s.commitsFreely(id)
	data, err := json.Marshal(task)
	if err != nil {
		return err
	}
	s.Tasks[id] = task
	return s.repo.Replace(s.path(id), data)
}

// Forget deletes what is known of a task.
func (s *Store) Forget(id plan.ID) error {
	delete(s.Tasks, id)
	if err := os.Remove(s.path(id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Leave keeps what is known of a task for its return, and lets any branch be its home then.
func (s *Store) Leave(id plan.ID) error {
	task, known := s.Tasks[id]
	if !known {
		return nil
	}
	task.HomeBranch = ""
	task.Readiness = ""
	return s.Save(id, task)
}

// SetReadiness records how far `start` has got.
func (s *Store) SetReadiness(id plan.ID, to readiness) error {
	task := s.Tasks[id]
	if task.Readiness == to {
		return nil
	}
	task.Readiness = to
	task.BeforeSetup = nil
	return s.Save(id, task)
}
