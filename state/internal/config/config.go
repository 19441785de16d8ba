// Package config owns notch.toml: reading it, writing a first one, and changing one key of it.
package config

import (
	"maps"
	"slices"
	"time"

	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// FileName is the configuration file, at the root of the repository.
const FileName = "notch.toml"

// PlainTaskMessage is the template of a task's commit in a repository that follows no convention.
const PlainTaskMessage = "{title} ({plan} {task})"

// Config is a valid notch.toml.
type Config struct {
	// Plans holds clean slash-separated patterns of plan files, relative to the
	// repository and inside it. It is nil when the key is absent.
	Plans []string

	shared    Settings
	overrides map[string]Settings // by plan name, already laid over shared
}

// For returns the settings of one plan: its overrides, key by key, over the
// rest of the file. The caller may change the result.
func (c *Config) For(plan string) Settings {
	if s, ok := c.overrides[plan]; ok {
		return s.clone()
	}
	return c.shared.clone()
}

// Overridden returns the names of the plans that have overrides, sorted.
func (c *Config) Overridden() []string {
	return slices.Sorted(maps.Keys(c.overrides))
}

// Settings is everything that a plan can override.
type Settings struct {
	// Workflow is "" when the plan's layout decides.
	Workflow string
	// Worktrees is nil when the workflow decides.
	Worktrees *bool
	// Marks is nil, and Land is "", when the workflow decides.
	Marks *bool
	Land  workflow.LandingStyle
	// WorktreeDir is clean and slash-separated. It may be absolute or lead outside
	// the repository, so only a caller that knows the root can tell if it leads back to it.
	WorktreeDir string
	// Copy holds patterns, inside the repository, of files to copy into new worktrees.
	Copy []string
	// Documents must lie beside the plan. It is nil when the workflow decides.
	Documents []string
	// MaxInFlight is 0 for no limit.
	MaxInFlight int
	// TestFiles holds the patterns that IsTest matches. It is nil for the defaults.
	TestFiles []string
	// RequireWitness refuses a task that changes source and has no witness.
	RequireWitness bool
	// PersonOverrides has an override of lost tests wait for a person.
	PersonOverrides bool
	// HomeCommits lets code be committed by hand in home while a wave is in flight.
	HomeCommits bool
	// Briefs is the folder, inside the repository, of templates that override the built-in ones.
	Briefs string
	// Limits gives the retries of a workflow's counters, by name.
	Limits map[string]int
	Checks Checks
	Commit Commit
	// Remote is "" unless clones share the plan. ClaimPrefix is where their claims lie there, with no closing slash.
	Remote, ClaimPrefix string
	Smoke               Smoke
	Models              Models
	// Agents gives a command for each role, and for "default".
	Agents map[string]string
	// AgentsAllow holds the first words of further commands that the agent of a preset may run.
	AgentsAllow []string
	// Notify is the command that is told when a task needs a person, and how a run goes. It is "" for none.
	Notify string
	// PRCommand opens or updates a pull request, on a forge that gh and glab do not serve. It is "" for none.
	PRCommand string
}

func defaults() Settings {
	return Settings{
		WorktreeDir: ".worktrees",
		ClaimPrefix: "refs/notch/claims",
		Briefs:      ".notch/briefs",
		Checks:      Checks{Timeout: 10 * time.Minute, Parallel: 1},
		Smoke:       Smoke{Port: 3000, Timeout: time.Minute},
	}
}

func (s Settings) clone() Settings {
	if s.Worktrees != nil {
		s.Worktrees = new(*s.Worktrees)
	}
	if s.Marks != nil {
		s.Marks = new(*s.Marks)
	}
	s.Copy = slices.Clone(s.Copy)
	s.Documents = slices.Clone(s.Documents)
	s.TestFiles = slices.Clone(s.TestFiles)
	s.Checks.Own = maps.Clone(s.Checks.Own)
	s.Limits = maps.Clone(s.Limits)
	s.Agents = maps.Clone(s.Agents)
	s.AgentsAllow = slices.Clone(s.AgentsAllow)
	s.Smoke.Probes = slices.Clone(s.Smoke.Probes)
	for i, probe := range s.Smoke.Probes {
		s.Smoke.Probes[i].Status = slices.Clone(probe.Status)
	}
	return s
}

// Checks holds a shell command for each check, or "" where there is none.
type Checks struct {
	Format, Lint, Test, Build, Integration, E2E, Setup string
	E2ESetup, E2ETeardown                              string
	// Own holds the checks that the project has named itself.
	Own map[evidence.CheckName]string
	// Timeout bounds each command.
	Timeout time.Duration
	// Parallel is how many test commands the repository may run at once.
	Parallel int
	// Report is a pattern of the JUnit XML files that the tests write, or "".
	Report string
	// InPlace has the checks run where the work is, and not in a check tree.
	InPlace bool
}

// Command returns the command under a key of [checks], or "" when it is unset or unknown.
func (c Checks) Command(name string) string {
	for _, slot := range c.slots() {
		if slot.key == name {
			return *slot.command
		}
	}
	return c.Own[evidence.CheckName(name)]
}

// OwnNames returns the names of the project's own checks that have a command, in the order in which they run.
func (c Checks) OwnNames() []evidence.CheckName {
	isOff := func(name evidence.CheckName) bool { return c.Own[name] == "" }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Own)), isOff)
}

type slot struct {
	key     string
	command *string
}

// slots lists the commands under their keys, in the order in which they run.
func (c *Checks) slots() []slot {
	return []slot{
		{"setup", &c.Setup},
		{"format", &c.Format},
		{"lint", &c.Lint},
		{"test", &c.Test},
		{"build", &c.Build},
		{"integration", &c.Integration},
		{"e2e_setup", &c.E2ESetup},
		{"e2e", &c.E2E},
		{"e2e_teardown", &c.E2ETeardown},
	}
}

// Commit holds the templates of commit messages.
type Commit struct {
	// Task may use {plan}, {task} and {title}. It is "" when the repository's style decides.
	Task string
}

// Smoke describes a server to start and the requests to try on it.
type Smoke struct {
	Start   string
	Port    int
	Timeout time.Duration
	Probes  []Probe
}

// Probe is one request of a smoke test, with the statuses that count as a pass.
type Probe struct {
	Path   string
	Status []int
}
