package state

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// site is what this machine alone knows of a task's place of work. It lies
// under the git directory, and losing it loses no work.
type site struct {
	Home string `json:"home"`
	// HomeBranch is empty once the task has stepped aside.
	HomeBranch string    `json:"home_branch,omitempty"`
	Worktree   string    `json:"worktree,omitempty"`
	Readiness  readiness `json:"readiness,omitempty"`
	// CommitsFreely tells the commit hook's shell filter that the task's workflow has no rule for code.
	CommitsFreely bool `json:"commits_freely,omitempty"`
	// Scratch holds the files that notch copied in or that setup made; Kept, those of --keep-dirty.
	Scratch map[string]stamp `json:"scratch,omitempty"`
	Kept    map[string]stamp `json:"kept,omitempty"`
	// Own lists what a task without a worktree left uncommitted on stepping aside.
	Own []string `json:"own,omitempty"`
	// Litter lists the files that appeared while checks ran or held a refused report; Conflicts, those that a rebase stopped at.
	Litter    []string `json:"litter,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`
	// BeforeSetup lists the uncommitted files while a setup runs, so a killed one is still accounted for.
	BeforeSetup []string `json:"before_setup"`
}

// sound reports whether each file that the site names is one of the task's tree.
func (s site) sound() bool {
	return allLocal(slices.Concat(slices.Collect(maps.Keys(s.Scratch)), slices.Collect(maps.Keys(s.Kept)), s.Own, s.Litter, s.Conflicts)...) &&
		(s.Worktree == "" || filepath.IsAbs(s.Worktree))
}

// readiness says how far `start` got. The zero value is all the way.
type readiness string

const (
	starting  readiness = "starting"   // under way, or killed
	setupOwed readiness = "setup_owed" // setup failed, or the task was reopened
)

// key names the plan among refs and under the git directory. Two plans may share a name, never a key.
func (l *ledger) key() string {
	sum := sha256.Sum256([]byte(l.File))
	return git.RefName(l.Name) + "-" + hex.EncodeToString(sum[:4])
}

// slug names the plan in its tasks' branches and worktrees: by its name, unless another plan has that too.
func (l *ledger) slug() string {
	if slices.ContainsFunc(l.governed, func(other plan.Location) bool { return other.Name == l.Name && other != l.Location }) {
		return l.key()
	}
	return l.Name
}

// private returns a path among notch's files under the git directory.
func (r *Repo) private(elements ...string) string {
	return filepath.Join(append([]string{r.home.CommonDir, "notch"}, elements...)...)
}

func (l *ledger) sitePath(id plan.ID) string {
	return l.repo.private("sites", l.key(), string(id)+".json")
}

func (l *ledger) outputDir(id plan.ID) string { return l.repo.private("output", l.key(), string(id)) }

// ref names a ref that keeps one of a task's trees from being collected. Under "trees" is the last that was checked.
func (l *ledger) ref(kind string, id plan.ID) string {
	return "refs/notch/" + kind + "/" + l.key() + "/" + string(id)
}

// readSites treats a site that cannot be read as one that was deleted.
func (l *ledger) readSites() map[plan.ID]site {
	sites := map[plan.ID]site{}
	if !l.repo.inGit {
		return sites
	}
	entries, _ := os.ReadDir(l.repo.private("sites", l.key()))
	for _, entry := range entries {
		id, isSite := strings.CutSuffix(entry.Name(), ".json")
		if s, found := readPrivate[site](l.sitePath(plan.ID(id))); isSite && found && s.sound() {
			sites[plan.ID(id)] = l.repo.rehomed(s)
		}
	}
	return sites
}

func (l *ledger) saveSite(id plan.ID, s site) error {
	workflow := l.replayed[id].Workflow
	s.CommitsFreely = l.replayed[id].InFlight() && !workflow.Uses(flow.Commit) && !workflow.Approval
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	l.sites[id] = s
	return l.repo.replace(l.sitePath(id), data)
}

func (l *ledger) forgetSite(id plan.ID) error {
	delete(l.sites, id)
	if err := os.Remove(l.sitePath(id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// binding ties a worktree to its task. It lies in the worktree's own git directory, and goes with it.
type binding struct {
	Home string  `json:"home"`
	Plan string  `json:"plan"`
	Task plan.ID `json:"task"`
	// Branch outlives the journal, which goes with an archived plan.
	Branch string `json:"branch,omitempty"`
}

func bindingPath(tree git.Checkout) string { return filepath.Join(tree.GitDir, "notch-task.json") }

// homeOf returns the checkout that keeps state for commands run in here.
func homeOf(here git.Checkout) (git.Checkout, *binding) {
	if here.GitDir == here.CommonDir || here.RequireOwn() != nil {
		return here, nil
	}
	var b binding
	if data, err := os.ReadFile(bindingPath(here)); err != nil || json.Unmarshal(data, &b) != nil || !b.Task.Valid() || !allLocal(b.Plan) {
		return here, nil
	}
	if home, ok := git.At(b.Home); ok && home.CommonDir == here.CommonDir {
		return home, &b
	}
	// The repository has been moved.
	if home, ok := here.Main(); ok {
		return home, &b
	}
	return here, nil
}

// replaceFile writes a file by rename, so a reader sees the old content or the new. Its mode survives.
func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return maybe.WriteFile(path, data, 0o666)
}
