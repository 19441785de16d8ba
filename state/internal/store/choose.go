package store

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
)

// Choice is a plan, and how a suggested command must name it.
type Choice struct {
	plan.Location
	PlanFlag string // empty for the only plan there is
	Governed []plan.Location
}

// AllPlans returns the governed plans and the chosen one, which need not be among them.
func (c Choice) AllPlans() []plan.Location { return append(slices.Clone(c.Governed), c.Location) }

// Choose loads the plan that a command is about.
func Choose(r *repo.Repo) (*Snapshot, error) {
	choices, err := Choices(r)
	if err != nil {
		return nil, err
	}
	if r.Options.Plan != "" || r.Bound != nil {
		return Load(r, choices[0])
	}
	marks := readMarks(r)
	s, err := chooseAmong(r, choices, marks)
	if err == nil && !marks.isActive(s.Choice) {
		s.Notes.List = append(s.Notes.List, marks.doubts...)
	}
	return s, err
}

// ChooseUnread is choose for a command that needs no more than the plan's place and this machine's tasks in flight.
// It reads a plan only to choose among several, so the ledger may have none.
func ChooseUnread(r *repo.Repo) (*Snapshot, error) {
	choices, err := Choices(r)
	if err != nil || len(choices) > 1 {
		return Choose(r)
	}
	s := Unread(r, choices[0])
	s.Local.Reread()
	for id, place := range s.Local.Tasks {
		if place.Home != r.Home.Root || place.Worktree != "" {
			continue
		}
		if state, err := s.TaskState(id); err == nil && state.InFlight() {
			s.InProgress = append(s.InProgress, id)
		}
	}
	return s, nil
}

// chooseAmong prefers an open plan that is marked active, then an open one, then an active one.
func chooseAmong(r *repo.Repo, choices []Choice, marks activeMarks) (*Snapshot, error) {
	if len(choices) == 1 {
		return Load(r, choices[0])
	}
	active := slices.DeleteFunc(slices.Clone(choices), func(c Choice) bool { return !marks.isActive(c) })
	open, chosen, err := openAmong(r, active)
	if len(open) > 1 {
		return nil, ambiguous(open, "plans that their "+stateFile+" marks active", nil)
	} else if len(open) == 0 {
		open, chosen, err = openAmong(r, choices)
	}
	switch {
	case len(open) == 1:
		return chosen, err
	case len(open) == 0 && len(active) == 1:
		return Load(r, active[0])
	case len(open) == 0:
		return nil, ambiguous(choices, "plans, none of them open", marks.doubts)
	case marks.found && len(active) == 0:
		return nil, ambiguous(open, "open plans, and no "+stateFile+" marks one of them active", marks.doubts)
	}
	return nil, ambiguous(open, "open plans", marks.doubts)
}

// openAmong returns the plans that are open or cannot be read, and what loading the last of them gave.
func openAmong(r *repo.Repo, choices []Choice) (open []Choice, last *Snapshot, unreadable error) {
	for _, c := range choices {
		if s, err := Load(r, c); err != nil || s.Unplanned() || s.IsOpen() && !s.PredatesNotch() {
			open, last, unreadable = append(open, c), s, err
		}
	}
	return open, last, unreadable
}

func ambiguous(choices []Choice, kind string, notes []string) error {
	flags := make([]string, len(choices))
	for i, c := range choices {
		flags[i] = c.PlanFlag
	}
	return reply.Detailed(fault.BadInput(errcode.AmbiguousPlan, "there are %d %s: %s. Name one with --plan or NOTCH_PLAN", len(choices), kind, prose.SomeOf(flags)).
		WithFix("notch next --plan %s", shell.Quote(flags[0])), reply.ErrorDetails{Notes: notes})
}

// NoPlan refuses where no plan is governed. It names one of a known layout that has come since notch.toml was written.
func NoPlan(r *repo.Repo) *fault.Error {
	for _, pattern := range plan.Patterns() {
		found, _ := r.Discover(pattern)
		if i := slices.IndexFunc(found, func(location plan.Location) bool { return HasTasks(r, location) }); i >= 0 {
			return fault.BadInput(errcode.NoPlan, "%s is a plan, but matches nothing under plans in %s", found[i].File, config.FileName).
				WithFix("%s", GovernFix(pattern))
		}
	}
	return fault.BadInput(errcode.NoPlan, "no plan matches %s. Name one with --plan PATH, or write a new one", prose.SomeOf(r.Patterns())).
		WithFix(NewPlanCommand)
}

const NewPlanCommand = "notch new NAME"

func GovernFix(pattern string) string {
	return `add "` + shell.Prose(pattern) + `" to plans in ` + config.FileName
}

// Choices returns the plan that was named or that the worktree belongs to, or else every governed plan.
func Choices(r *repo.Repo) ([]Choice, error) {
	if r.ConfigErr != nil {
		return nil, r.ConfigErr
	}
	governed, err := r.GovernedPlans()
	if err != nil {
		return nil, err
	}
	locations := governed
	switch {
	case r.Options.Plan != "":
		location, err := Locate(r, r.Options.Plan, governed)
		if err != nil {
			return nil, err
		}
		locations = []plan.Location{location}
	case r.Bound != nil:
		locations = []plan.Location{plan.Locate(r.Bound.Plan)}
	case len(governed) == 0:
		return nil, reply.Detailed(NoPlan(r), reply.ErrorDetails{Notes: readMarks(r).doubts})
	}
	sameName := map[string]int{}
	for _, location := range governed {
		sameName[location.Name]++
	}
	choices := make([]Choice, len(locations))
	for i, location := range locations {
		choices[i] = Choice{Location: location, Governed: governed, PlanFlag: location.Name}
		if sameName[location.Name] != 1 || !slices.Contains(governed, location) {
			choices[i].PlanFlag = location.File
		} else if len(governed) == 1 {
			choices[i].PlanFlag = ""
		}
	}
	return choices, nil
}

// Locate finds a plan by its name, or by the path of its file or folder.
func Locate(r *repo.Repo, named string, governed []plan.Location) (plan.Location, error) {
	var matches []string
	for _, location := range governed {
		if location.Name == named {
			matches = append(matches, location.File)
		}
	}
	if len(matches) > 1 {
		return plan.Location{}, fault.BadInput(errcode.AmbiguousPlan, "%d plans are called %s: %s. Name one by its path", len(matches), named, prose.SomeOf(matches)).
			WithFix("notch status --plan %s", shell.Quote(matches[0]))
	} else if len(matches) == 1 {
		return plan.Locate(matches[0]), nil
	}
	if file, found := planFile(r, named); found {
		return plan.Locate(file), nil
	}
	unknown := fault.BadInput(errcode.UnknownPlan, "there is no plan called %q, and no plan file at that path", named)
	if len(governed) == 0 {
		return plan.Location{}, unknown.WithFix("notch status")
	}
	nearest := slices.MinFunc(governed, func(a, b plan.Location) int {
		return levenshtein.ComputeDistance(named, a.Name) - levenshtein.ComputeDistance(named, b.Name)
	})
	unknown.Message += ". The nearest is " + nearest.Name
	return plan.Location{}, unknown.WithFix("notch status --plan %s", shell.Quote(nearest.Name))
}

// planFile returns the plan file at a path that is absolute, or relative to the working directory or to home.
func planFile(r *repo.Repo, typed string) (string, bool) {
	starts := []string{filepath.Join(r.Dir, typed), filepath.Join(r.Home.Root, typed)}
	if filepath.IsAbs(typed) {
		starts = []string{typed}
	}
	for _, start := range starts {
		for _, name := range []string{"", "tasks.md", "PROGRESS.md"} {
			file, err := filepath.EvalSymlinks(filepath.Join(start, name))
			if info, statErr := os.Stat(file); err != nil || statErr != nil || !info.Mode().IsRegular() {
				continue
			}
			// A task's worktree holds an old copy of the plan; home's is the one meant.
			for _, root := range []string{r.Here.Root, r.Home.Root} {
				if relative, inside := disk.Within(root, file); inside && r.Exists(relative) {
					return relative, true
				}
			}
			// Loading it refuses a link of the repository's that leads out.
			if relative, inside := disk.Within(r.Home.Root, filepath.Join(start, name)); inside && r.InGit {
				return relative, true
			}
			return filepath.ToSlash(file), true
		}
	}
	return "", false
}
