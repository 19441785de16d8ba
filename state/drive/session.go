// Package drive owns what `notch run` needs of a plan beyond the ordinary commands: its hold on the plan,
// what each task waits for, and the moves that only a run makes.
package drive

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// Session is the hold of one `notch run` on a plan, and what it needs to start agents. It is safe for concurrent use.
type Session struct {
	reply.Reply
	// Options name this plan from home, whatever else opens or closes meanwhile.
	Options repo.Options
	// Folder is the absolute path of the plan's.
	Folder   string
	Workflow string
	// Roles holds those that agents play in the workflow. One that depends on the task has {role} or {domain}.
	Roles []string
	// Agents is notch.toml's command for each role, and for "default".
	Agents map[string]string
	// Allowed holds the further commands that the agent of a preset may run.
	Allowed  []string
	Notifier Notifier
	// SideBySide is true where each task has a tree of its own.
	SideBySide bool
	// Shared is true where other clones work on the plan too.
	Shared bool
	// Env is this process's environment, less git's own variables. Private is a folder that no commit can take.
	Env     []string
	Private string

	ticked   []plan.ID       // before the run began
	archived []plan.Location // before the run began
	location plan.Location
	design   design
	repo     *repo.Repo
	unlock   func()
}

// Begin takes the plan for one run, until End. A second on this machine is refused.
func Begin(ctx context.Context, r *repo.Repo) (*Session, error) {
	return lookup.OnPlan(r, func(snapshot *store.Snapshot) (*Session, error) {
		actor, err := r.Actor(ctx)
		if err != nil {
			return nil, err
		}
		s := &Session{
			Reply:      reply.Reply{Plan: snapshot.Name},
			Options:    repo.Options{Dir: r.Home.Root, Plan: planOption(r, snapshot.Location), Actor: actor},
			Folder:     r.Path(snapshot.Beside(".")),
			Workflow:   snapshot.Workflow.Name,
			Roles:      snapshot.Workflow.Roles(),
			Agents:     snapshot.Settings.Agents,
			Allowed:    snapshot.Settings.AgentsAllow,
			Notifier:   notifierOf(snapshot),
			SideBySide: snapshot.UsesWorktrees(),
			Shared:     snapshot.Shared(),
			Env:        git.Environ(),
			Private:    r.Private("agents", snapshot.Local.Key),
			ticked:     ticks(snapshot),
			location:   snapshot.Location,
			repo:       r,
		}
		s.Options.Progress = r.Options.Progress
		s.design.parts = designOf(snapshot)
		s.archived = s.archives()
		unlock, taken, err := r.TryLock(snapshot.Local.RunLock())
		if err != nil {
			return nil, err
		}
		if !taken {
			return nil, fault.Busy(errcode.Claimed, "another `notch run` is working on %s", snapshot.Name).
				WithFix("notch watch")
		}
		s.unlock = unlock
		return s, nil
	})
}

// planOption returns the plan's name if that finds it from home, and otherwise its path.
func planOption(r *repo.Repo, location plan.Location) string {
	if named, err := repo.Open(repo.Options{Dir: r.Home.Root, Plan: location.Name}); err == nil {
		if same, err := lookup.Choose(named); err == nil && same.File == location.File {
			return location.Name
		}
	}
	return r.Path(location.File)
}

// archives returns the archived plans that have this plan's name.
func (s *Session) archives() []plan.Location {
	all, _ := s.repo.WithArchives(nil)
	return slices.DeleteFunc(all, func(other plan.Location) bool { return !isArchiveName(other.Name, s.Plan) })
}

// isArchiveName reports whether archived is the plan's name, with or without the date that some layouts put first.
func isArchiveName(archived, name string) bool {
	prefix, found := strings.CutSuffix(archived, name)
	_, err := time.Parse(time.DateOnly+"-", prefix)
	return found && (prefix == "" || err == nil)
}

// ArchivedAs returns the plan's file if it has been archived since the run began, as by another clone, or else "".
func (s *Session) ArchivedAs() string {
	for _, location := range s.archives() {
		if !slices.Contains(s.archived, location) {
			return location.File
		}
	}
	return ""
}

// End lets the plan go.
func (s *Session) End() { s.unlock() }

// onSession runs a command on the plan as it stands now, with notes of its own.
func onSession[R reply.Result](s *Session, command func(*store.Snapshot) (R, error)) (R, error) {
	r, err := repo.Open(s.Options)
	if err != nil {
		var none R
		return none, err
	}
	return lookup.OnPlan(r, command)
}
