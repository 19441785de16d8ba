package guard

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// dueCheck is a command to run again, with the settings of the first plan that asks for it.
type dueCheck struct {
	flow.Check
	settings config.Settings
}

// rerun runs the tip's checks in a worktree outside the repository, where no uncommitted file can help them.
func (a *auditRun) rerun(ctx context.Context) error {
	due, err := a.dueChecks()
	if err != nil {
		return err
	}
	unlock, err := a.repo.Lock(ctx, worktree.RerunLock)
	if err != nil {
		return err
	}
	defer unlock()
	s := store.WithoutPlan(a.repo, "audit", a.config.For(a.Plan))
	notes, err := clearRerunTrees(ctx, a.repo)
	a.Notes = append(a.Notes, notes...)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(s.Local.OutputDir(worktree.RerunID)); err != nil {
		return err
	}
	tree, err := addRerunTree(ctx, s, a.tip.ID)
	if tree.Root != "" {
		defer removeRerunTree(ctx, a.repo, tree)
	}
	if err != nil {
		return err
	}
	for i, c := range due {
		id := plan.ID(fmt.Sprintf("%s/%d", worktree.RerunID, i+1))
		run, err := runner.Run(ctx, s, tree, id, c.Check, c.settings, 0)
		if err != nil {
			return err
		}
		a.Checks = append(a.Checks, run.Report)
		if c.Name == flow.CheckSetup && run.Report.Outcome != reply.OutcomePassed {
			break
		}
	}
	a.Notes = append(a.Notes, s.Notes.List...)
	return a.noteChangedChecks(ctx)
}

// dueChecks returns each command once: those of notch.toml, and those of the tasks that landed in the range.
func (a *auditRun) dueChecks() ([]dueCheck, error) {
	if a.config == nil {
		return nil, fault.BadInput(errcode.NotInitialized,
			"commit %s has no %s, so there are no checks to run", a.tip.ID.Short(), config.FileName).
			WithFix("%s", a.Next[0])
	}
	var due []dueCheck
	add := func(name flow.CheckName, command string, settings config.Settings) {
		known := slices.ContainsFunc(due, func(c dueCheck) bool { return c.Name == name && c.Command == command })
		if command != "" && !known && !slices.Contains(a.request.Skip, reply.Gate(name)) {
			due = append(due, dueCheck{flow.Check{Name: name, Command: command}, settings})
		}
	}
	plans := a.plans
	if len(plans) == 0 {
		plans = []plan.Location{{}}
	}
	for _, location := range plans {
		settings := a.config.For(location.Name)
		for _, name := range runner.RerunOrder() {
			add(name, runner.Configured(settings, name), settings)
		}
		own, err := a.ownCommands(location)
		if err != nil {
			return nil, err
		}
		for _, command := range own {
			add(flow.CheckTask, command, settings)
		}
	}
	if !slices.ContainsFunc(due, func(c dueCheck) bool { return c.Name == flow.CheckTest }) {
		return nil, fault.Refused(errcode.NoChecks,
			"a run without tests is never a pass: set checks.test in %s, and commit it", config.FileName).
			WithFix("notch init --test COMMAND")
	}
	if len(a.request.Skip) > 0 {
		a.Notes = append(a.Notes, "Skipped: "+prose.SomeOf(a.request.Skip)+".")
	}
	slices.SortStableFunc(due, func(a, b dueCheck) int {
		return slices.Index(runner.RerunOrder(), a.Name) - slices.Index(runner.RerunOrder(), b.Name)
	})
	return due, nil
}

// ownCommands returns the Verify commands that the range's ticks claim to have passed.
func (a *auditRun) ownCommands(location plan.Location) ([]string, error) {
	s, err := history.Load(location, a.tip.Files.Read)
	if err != nil {
		return nil, err
	}
	var own []string
	for _, task := range s.Plan.Tasks {
		if task.Mark != plan.Done || len(task.Verify) == 0 || !a.report.Changed[location.Journal(task.ID)] {
			continue
		}
		if state := s.State(task.ID); state.Status == flow.Done && !state.Excuses(flow.CheckTask) {
			own = append(own, task.Verify...)
		}
	}
	return own, nil
}

// noteChangedChecks says so when the range is judged by checks that it has itself changed.
func (a *auditRun) noteChangedChecks(ctx context.Context) error {
	if len(a.span.Less) == 0 {
		return nil
	}
	meeting, err := a.repo.Here.Commits().MergeBase(ctx, a.span.Less[0], a.tip.ID)
	if err != nil || meeting == "" {
		return err
	}
	base, err := a.objects.Commit(meeting)
	if err != nil {
		return err
	}
	old, _ := committedConfig(base)
	if old == nil {
		return nil
	}
	for _, location := range append([]plan.Location{{}}, a.plans...) {
		for _, name := range runner.RerunOrder() {
			was := old.For(location.Name).Checks.Command(string(name))
			now := a.config.For(location.Name).Checks.Command(string(name))
			note := fmt.Sprintf("The range changes check %s, from %q to %q.", name, was, now)
			if was != "" && was != now && !slices.Contains(a.Notes, note) {
				a.Notes = append(a.Notes, note)
			}
		}
	}
	return nil
}

func (request AuditRequest) validate() error {
	if len(request.Skip) > 0 && !request.Rerun {
		return fault.BadInput(errcode.Usage, "--skip goes with --rerun").WithFix("notch audit --help")
	}
	isTest := func(name flow.CheckName) bool { return name == flow.CheckTest }
	skippable := slices.DeleteFunc(runner.RerunOrder(), isTest)
	for _, name := range request.Skip {
		if !slices.Contains(skippable, flow.CheckName(name)) {
			return fault.BadInput(errcode.Usage, "%q cannot be skipped; these can: %s", name, prose.SomeOf(skippable)).
				WithFix("notch audit --help")
		}
	}
	return nil
}
