package lookup

import (
	"io/fs"
	"os"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/layouts"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// Choose loads the plan that a command is about.
func Choose(r *repo.Repo) (*store.Snapshot, error) {
	choices, err := Choices(r)
	if err != nil {
		return nil, err
	}
	if r.Options.Plan != "" || r.Bound != nil {
		return store.Load(r, choices[0])
	}
	marks := readMarks(r)
	s, err := chooseAmong(r, choices, marks)
	if err == nil && !marks.isActive(s.Choice) {
		for _, doubt := range marks.doubts {
			s.Note("%s", doubt)
		}
	}
	return s, err
}

// ChooseUnread is Choose for a command that needs only the plan's location and the tasks in progress in home.
// It reads a plan only to choose among several, so the snapshot's Plan may be nil.
func ChooseUnread(r *repo.Repo) (*store.Snapshot, error) {
	choices, err := Choices(r)
	if err != nil || len(choices) > 1 {
		return Choose(r)
	}
	return store.LoadTasksInHome(r, choices[0]), nil
}

// chooseAmong prefers an open plan that is marked active, then an open one, then an active one.
func chooseAmong(r *repo.Repo, choices []store.Choice, marks activeMarks) (*store.Snapshot, error) {
	if len(choices) == 1 {
		return store.Load(r, choices[0])
	}
	active := slices.DeleteFunc(slices.Clone(choices), func(c store.Choice) bool { return !marks.isActive(c) })
	open, chosen, err := openAmong(r, active)
	if len(open) > 1 {
		return nil, ambiguous(open, "plans that their "+stateFile+" marks active", nil)
	}
	if len(open) == 0 {
		open, chosen, err = openAmong(r, choices)
	}
	switch {
	case len(open) == 1:
		return chosen, err
	case len(open) == 0 && len(active) == 1:
		return store.Load(r, active[0])
	case len(open) == 0:
		return nil, ambiguous(choices, "plans, none of them open", marks.doubts)
	case marks.found && len(active) == 0:
		return nil, ambiguous(open, "open plans, and no "+stateFile+" marks one of them active", marks.doubts)
	}
	return nil, ambiguous(open, "open plans", marks.doubts)
}

// openAmong returns the plans that are open or unreadable, and the result of loading the last of them. A plan whose own
// status says done is returned only if no other is open.
func openAmong(r *repo.Repo, choices []store.Choice) (open []store.Choice, last *store.Snapshot, unreadable error) {
	var calledDone []store.Choice
	var lastCalledDone *store.Snapshot
	for _, c := range choices {
		s, err := store.Load(r, c)
		switch {
		case err == nil && !s.Unplanned() && (!s.IsOpen() || s.PredatesNotch()):
		case err == nil && s.Plan.SaysDone() && len(s.UnderWay()) == 0:
			calledDone = append(calledDone, c)
			lastCalledDone = s
		default:
			open = append(open, c)
			last, unreadable = s, err
		}
	}
	if open == nil {
		return calledDone, lastCalledDone, nil
	}
	return open, last, unreadable
}

func ambiguous(choices []store.Choice, kind string, notes []string) error {
	flags := make([]string, len(choices))
	for i, c := range choices {
		flags[i] = c.PlanFlag
	}
	refusal := fault.BadInput(errcode.AmbiguousPlan, "there are %d %s: %s. Name one with --plan or NOTCH_PLAN",
		len(choices), kind, prose.SomeOf(flags)).WithFix("notch next --plan %s", shell.Quote(flags[0]))
	return reply.Detailed(refusal, reply.ErrorDetails{Notes: notes})
}

// Choices returns the plan that was named or that the worktree belongs to, or else every governed plan.
func Choices(r *repo.Repo) ([]store.Choice, error) {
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
	choices := make([]store.Choice, len(locations))
	for i, location := range locations {
		choices[i] = store.Choice{Location: location, Governed: governed, PlanFlag: location.Name}
		if sameName[location.Name] != 1 || !slices.Contains(governed, location) {
			choices[i].PlanFlag = location.File
		} else if len(governed) == 1 {
			choices[i].PlanFlag = ""
		}
	}
	return choices, nil
}

// NoPlan is the refusal when notch.toml matches no plan. If there is a plan of a known layout that it misses, the
// refusal names that.
func NoPlan(r *repo.Repo) *fault.Error {
	home := searchable(r)
	home.Files, _ = fs.Glob(os.DirFS(r.Home.Root), "*.md") // it fails only for a malformed pattern
	survey, _ := layouts.Search(home)
	for _, layout := range survey.Found {
		found, _ := r.Discover(layout.Pattern)
		if i := slices.IndexFunc(found, home.HasTasks); i >= 0 {
			return fault.BadInput(errcode.NoPlan, "%s is a plan, but matches nothing under plans in %s",
				found[i].File, config.FileName).WithFix("%s", GovernFix(layout.Pattern))
		}
	}
	return fault.BadInput(errcode.NoPlan, "no plan matches %s. Name one with --plan PATH, or write a new one",
		prose.SomeOf(r.Patterns())).WithFix(NewPlanCommand)
}

// NewPlanCommand is what a reply suggests where there is no plan.
const NewPlanCommand = "notch new NAME"

// GovernFix returns the command that has notch govern the plans that match a pattern.
func GovernFix(pattern string) string { return "notch init --plan " + shell.Quote(pattern) }
