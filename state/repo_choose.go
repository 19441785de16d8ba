package state

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
)

// choice is a plan, and how a suggested command must name it.
type choice struct {
	plan.Location
	flag     string // empty for the only plan there is
	governed []plan.Location
}

// allPlans returns the governed plans and the chosen one, which need not be among them.
func (c choice) allPlans() []plan.Location { return append(slices.Clone(c.governed), c.Location) }

// choose loads the plan that a command is about.
func (r *Repo) choose() (*ledger, error) {
	choices, err := r.choices()
	if err != nil {
		return nil, err
	}
	if r.options.Plan != "" || r.bound != nil {
		return r.load(choices[0])
	}
	marks := r.readMarks()
	l, err := r.chooseAmong(choices, marks)
	if err == nil && !marks.isActive(l.choice) {
		l.said.notes = append(l.said.notes, marks.doubts...)
	}
	return l, err
}

// glance is choose for a command that needs no more than the plan's place and this machine's tasks in flight.
// It reads a plan only to choose among several, so the ledger may have none.
func (r *Repo) glance() (*ledger, error) {
	choices, err := r.choices()
	if err != nil || len(choices) > 1 {
		return r.choose()
	}
	l := r.blankLedger(choices[0])
	for id, place := range l.readSites() {
		if place.Home != r.home.Root || place.Worktree != "" {
			continue
		}
		if state, err := l.state(id); err == nil && state.InFlight() {
			l.flying = append(l.flying, id)
		}
	}
	return l, nil
}

// chooseAmong prefers an open plan that is marked active, then an open one, then an active one.
func (r *Repo) chooseAmong(choices []choice, marks activeMarks) (*ledger, error) {
	if len(choices) == 1 {
		return r.load(choices[0])
	}
	active := slices.DeleteFunc(slices.Clone(choices), func(c choice) bool { return !marks.isActive(c) })
	open, chosen, err := r.openAmong(active)
	if len(open) > 1 {
		return nil, ambiguous(open, "plans that their "+stateFile+" marks active", nil)
	} else if len(open) == 0 {
		open, chosen, err = r.openAmong(choices)
	}
	switch {
	case len(open) == 1:
		return chosen, err
	case len(open) == 0 && len(active) == 1:
		return r.load(active[0])
	case len(open) == 0:
		return nil, ambiguous(choices, "plans, none of them open", marks.doubts)
	case marks.found && len(active) == 0:
		return nil, ambiguous(open, "open plans, and no "+stateFile+" marks one of them active", marks.doubts)
	}
	return nil, ambiguous(open, "open plans", marks.doubts)
}

// openAmong returns the plans that are open or cannot be read, and what loading the last of them gave.
func (r *Repo) openAmong(choices []choice) (open []choice, last *ledger, unreadable error) {
	for _, c := range choices {
		if l, err := r.load(c); err != nil || l.unplanned() || l.open() && !l.dormant() {
			open, last, unreadable = append(open, c), l, err
		}
	}
	return open, last, unreadable
}

func ambiguous(choices []choice, kind string, notes []string) error {
	flags := make([]string, len(choices))
	for i, c := range choices {
		flags[i] = c.flag
	}
	return detailed(fault.New(fault.BadInput, "ambiguous_plan", "there are %d %s: %s. Name one with --plan or NOTCH_PLAN", len(choices), kind, someOf(flags)).
		WithFix("notch next --plan %s", shell.Quote(flags[0])), ErrorDetails{Notes: notes})
}

// noPlan refuses where no plan is governed. It names one of a known layout that has come since notch.toml was written.
func (r *Repo) noPlan() *fault.Error {
	for _, pattern := range plan.Patterns() {
		found, _ := r.discover(pattern)
		if i := slices.IndexFunc(found, r.hasTasks); i >= 0 {
			return fault.New(fault.BadInput, "no_plan", "%s is a plan, but matches nothing under plans in %s", found[i].File, config.FileName).
				WithFix("%s", governFix(pattern))
		}
	}
	return fault.New(fault.BadInput, "no_plan", "no plan matches %s. Name one with --plan PATH, or write a new one", someOf(r.patterns())).
		WithFix(newPlanCommand)
}

const newPlanCommand = "notch new NAME"

func governFix(pattern string) string {
	return `add "` + shell.Prose(pattern) + `" to plans in ` + config.FileName
}

// choices returns the plan that was named or that the worktree belongs to, or else every governed plan.
func (r *Repo) choices() ([]choice, error) {
	if r.configErr != nil {
		return nil, r.configErr
	}
	governed, err := r.governedPlans()
	if err != nil {
		return nil, err
	}
	locations := governed
	switch {
	case r.options.Plan != "":
		location, err := r.locate(r.options.Plan, governed)
		if err != nil {
			return nil, err
		}
		locations = []plan.Location{location}
	case r.bound != nil:
		locations = []plan.Location{plan.Locate(r.bound.Plan)}
	case len(governed) == 0:
		return nil, detailed(r.noPlan(), ErrorDetails{Notes: r.readMarks().doubts})
	}
	sameName := map[string]int{}
	for _, location := range governed {
		sameName[location.Name]++
	}
	choices := make([]choice, len(locations))
	for i, location := range locations {
		choices[i] = choice{Location: location, governed: governed, flag: location.Name}
		if sameName[location.Name] != 1 || !slices.Contains(governed, location) {
			choices[i].flag = location.File
		} else if len(governed) == 1 {
			choices[i].flag = ""
		}
	}
	return choices, nil
}

// locate finds a plan by its name, or by the path of its file or folder.
func (r *Repo) locate(named string, governed []plan.Location) (plan.Location, error) {
	var matches []string
	for _, location := range governed {
		if location.Name == named {
			matches = append(matches, location.File)
		}
	}
	if len(matches) > 1 {
		return plan.Location{}, fault.New(fault.BadInput, "ambiguous_plan", "%d plans are called %s: %s. Name one by its path", len(matches), named, someOf(matches)).
			WithFix("notch status --plan %s", shell.Quote(matches[0]))
	} else if len(matches) == 1 {
		return plan.Locate(matches[0]), nil
	}
	if file, found := r.planFile(named); found {
		return plan.Locate(file), nil
	}
	unknown := fault.New(fault.BadInput, "unknown_plan", "there is no plan called %q, and no plan file at that path", named)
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
func (r *Repo) planFile(typed string) (string, bool) {
	starts := []string{filepath.Join(r.dir, typed), filepath.Join(r.home.Root, typed)}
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
			for _, root := range []string{r.here.Root, r.home.Root} {
				if relative, inside := within(root, file); inside && r.exists(relative) {
					return relative, true
				}
			}
			// Loading it refuses a link of the repository's that leads out.
			if relative, inside := within(r.home.Root, filepath.Join(start, name)); inside && r.inGit {
				return relative, true
			}
			return filepath.ToSlash(file), true
		}
	}
	return "", false
}
