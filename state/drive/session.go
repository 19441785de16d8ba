// Package drive owns what `notch run` needs beyond the ordinary commands: its lock on the plan, what each task is
// waiting for, and the transitions that only a run makes.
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

// Session is one `notch run`: its lock on a plan, and what it needs to start agents. It is safe for concurrent use.
type Session struct {
	reply.Reply
	// Options select this plan from home, even if other plans are opened or completed during the run.
	Options repo.Options
	// Folder is the absolute path of the plan's folder.
	Folder   string
	Workflow string
	// Roles lists the workflow's agent roles. A role that depends on the task contains {role} or {domain}.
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
	// Env is this process's environment without git's own variables. Private is a folder under the git directory.
	Env     []string
	Private string

	ticked   []plan.ID       // before the run began
	archived []plan.Location // before the run began
	location plan.Location
	design   design
	repo     *repo.Repo
	unlock   func()
}

// Begin locks the plan until End is called. A second run of the plan on this machine is refused.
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

// End releases the plan's lock.
func (s *Session) End() { s.unlock() }

// onSession runs a command on a fresh snapshot of the plan, so that concurrent commands share no notes.
func onSession[R reply.Result](s *Session, command func(*store.Snapshot) (R, error)) (R, error) {
	r, err := repo.Open(s.Options)
	if err != nil {
		var none R
		return none, err
	}
	return lookup.OnPlan(r, command)
}
