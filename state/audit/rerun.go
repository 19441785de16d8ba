package audit

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/checktree"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/proofpage"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/trial"
)

const (
	// rerunID takes the place of a task ID in the paths of the audit's output.
	rerunID plan.ID = "_audit"
	// rerunLock keeps one audit from clearing the output of another.
	rerunLock repo.LockName = "audit"
)

// dueChecks is the checks to rerun for one plan.
type dueChecks struct {
	plan     string
	settings config.Settings
	checks   []dueCheck
}

// dueCheck is a command to rerun. task is set if it is that task's Verify command.
type dueCheck struct {
	evidence.Check
	task plan.ID
}

// rerunNames returns the checks of notch.toml to rerun, in order. It omits format, which runs last.
func rerunNames(settings config.Settings) []evidence.CheckName {
	first := []evidence.CheckName{evidence.CheckSetup, evidence.CheckLint, evidence.CheckTest, evidence.CheckBuild}
	return slices.Concat(first, settings.Checks.OwnNames(), []evidence.CheckName{evidence.CheckIntegration})
}

// rerun runs the tip's checks in a check tree, where no uncommitted file can help them.
func (a *auditRun) rerun(ctx context.Context) error {
	if err := a.readConfigBefore(ctx); err != nil {
		return err
	}
	all, err := a.dueChecks()
	if err != nil {
		return err
	}
	unlock, err := a.repo.Lock(ctx, rerunLock)
	if err != nil {
		return err
	}
	defer unlock()
	a.rerunning, err = trial.RerunOf(ctx, a.repo, a.tip.ID)
	if err != nil {
		return err
	}
	for _, due := range all {
		s := store.WithoutPlan(a.repo, cmp.Or(due.plan, "audit"), due.settings)
		err := a.rerunPlan(ctx, s, due.checks)
		a.Notes = append(a.Notes, s.Notes.List...)
		if err != nil {
			return err
		}
	}
	if err := a.listUnwitnessed(); err != nil {
		return err
	}
	a.noteChangedChecks()
	return nil
}

// rerunPlan runs every one of the checks, unless setup fails.
func (a *auditRun) rerunPlan(ctx context.Context, s *store.Snapshot, checks []dueCheck) error {
	if err := os.RemoveAll(s.Local.OutputDir(rerunID)); err != nil {
		return err
	}
	tree, err := checktree.Lease(ctx, runner.Job{Snapshot: s, ID: rerunID, Settings: s.Settings, Work: a.repo.Here})
	if err != nil {
		return err
	}
	defer tree.Close()
	setup, err := tree.Hold(ctx, a.tip.ID, "")
	if err != nil {
		return err
	}
	if setup != nil {
		a.Checks = append(a.Checks, setup.Report)
		if setup.Report.Unmet() {
			return nil
		}
	}
	for _, c := range checks {
		tree.NameTask(c.task)
		run, err := tree.Run(ctx, c.Check, 0)
		if err != nil {
			return err
		}
		if err := a.rerunning.Judge(ctx, s, &run); err != nil {
			return err
		}
		a.Checks = append(a.Checks, run.Report)
	}
	return nil
}

// dueChecks returns the commands of notch.toml, and those of the tasks that landed in the range. A command that several
// plans share runs once for each distinct setup command.
func (a *auditRun) dueChecks() ([]dueChecks, error) {
	if a.config == nil {
		return nil, fault.BadInput(errcode.NotInitialized,
			"commit %s has no %s, so there are no checks to run", a.tip.ID.Short(), config.FileName).
			WithFix("%s", a.Next[0])
	}
	plans := a.plans
	if len(plans) == 0 {
		plans = []plan.Location{{}}
	}
	if err := a.requireSkippable(plans); err != nil {
		return nil, err
	}
	var all []dueChecks
	bySetup := map[string][]evidence.Check{}
	hasTests := false
	for _, location := range plans {
		due, err := a.dueIn(location)
		if err != nil {
			return nil, err
		}
		setup := due.settings.Checks.Setup
		due.checks = slices.DeleteFunc(due.checks, func(c dueCheck) bool {
			repeated := slices.Contains(bySetup[setup], c.Check)
			bySetup[setup] = append(bySetup[setup], c.Check)
			return repeated
		})
		if len(due.checks) > 0 {
			all = append(all, due)
		}
		hasTests = hasTests || due.settings.Checks.Test != ""
	}
	if !hasTests {
		return nil, fault.Refused(errcode.NoChecks,
			"a run without tests is never a pass: set checks.test in %s, and commit it", config.FileName).
			WithFix("notch init --test COMMAND")
	}
	if len(a.request.Skip) > 0 {
		a.Notes = append(a.Notes, "Skipped: "+prose.SomeOf(a.request.Skip)+".")
	}
	return all, nil
}

// dueIn returns the checks to rerun for one plan, without those that --skip names.
func (a *auditRun) dueIn(location plan.Location) (dueChecks, error) {
	due := dueChecks{plan: location.Name, settings: a.config.For(location.Name)}
	own, err := a.ownCommands(location)
	due.checks = slices.Concat(
		configured(due.settings, rerunNames(due.settings)...),
		a.checksBefore(location.Name),
		own,
		configured(due.settings, evidence.CheckFormat),
	)
	due.checks = slices.DeleteFunc(due.checks, func(c dueCheck) bool {
		return c.Name == evidence.CheckSetup || a.skips(c.Name)
	})
	if a.skips(evidence.CheckSetup) {
		due.settings.Checks.Setup = ""
	}
	return due, err
}

func (a *auditRun) skips(name evidence.CheckName) bool {
	return slices.Contains(a.request.Skip, reply.Gate(name))
}

// ownCommands returns the Verify commands that the range's ticks claim to have passed.
func (a *auditRun) ownCommands(location plan.Location) ([]dueCheck, error) {
	s, err := history.Load(location, a.tip.Files)
	if err != nil {
		return nil, err
	}
	var own []dueCheck
	for _, task := range s.Plan.Tasks {
		if task.Mark != plan.Done || len(task.Verify) == 0 {
			continue
		}
		state := s.State(task)
		inRange := a.report.Changed[location.Journal(plan.ID(state.RecordedAs()))]
		if !inRange || state.Status != flow.Done || state.SignedOff() || state.Excuses(evidence.CheckTask) {
			continue
		}
		for _, command := range task.Verify {
			own = append(own, dueCheck{
				Check: evidence.Check{Name: evidence.CheckTask, Command: command}, task: task.ID,
			})
		}
	}
	return own, nil
}

// readConfigBefore reads notch.toml as it was at the start of the range; an unreadable one counts as absent. Under
// --base-checks it also finds the plans that the range both changes and removes from `plans`.
func (a *auditRun) readConfigBefore(ctx context.Context) error {
	starts, err := a.rangeStarts(ctx)
	if err != nil || len(starts) == 0 {
		return err
	}
	a.before, _ = committedConfig(starts[0])
	if !a.request.BaseChecks || a.before == nil || a.config == nil {
		return nil
	}
	locations, err := plan.Discover(a.tip.Files, history.Patterns(a.before))
	for _, location := range locations {
		was, _ := starts[0].Files.Version(location.File)
		now, _ := a.tip.Files.Version(location.File)
		if was != now && !repo.MatchesAny(history.Patterns(a.config), location.File) {
			a.ungoverned = append(a.ungoverned, location.File)
		}
	}
	return err
}

// checksBefore returns a plan's checks as they were before the range, or nothing without --base-checks.
func (a *auditRun) checksBefore(planName string) []dueCheck {
	if !a.request.BaseChecks || a.before == nil {
		return nil
	}
	settings := a.before.For(planName)
	return configured(settings, rerunNames(settings)...)
}

// configured returns those of the named checks that the settings have a command for.
func configured(settings config.Settings, names ...evidence.CheckName) []dueCheck {
	var checks []dueCheck
	for _, c := range runner.ConfiguredChecks(settings, names...) {
		checks = append(checks, dueCheck{Check: c})
	}
	return checks
}

// noteChangedChecks adds a note for each check that the range changes or removes.
func (a *auditRun) noteChangedChecks() {
	for _, c := range a.changedChecks() {
		a.Notes = append(a.Notes, fmt.Sprintf("The range changes check %s, from %q to %q.", c.Name, c.Was, c.Now))
	}
}

func (a *auditRun) changedChecks() []proofpage.ChangedCheck {
	if a.before == nil {
		return nil
	}
	var all []proofpage.ChangedCheck
	for _, location := range append([]plan.Location{{}}, a.plans...) {
		old := a.before.For(location.Name)
		for _, name := range append(rerunNames(old), evidence.CheckFormat) {
			c := proofpage.ChangedCheck{Name: string(name), Was: old.Checks.Command(string(name))}
			if a.config != nil {
				c.Now = a.config.For(location.Name).Checks.Command(c.Name)
			}
			if c.Was != "" && c.Was != c.Now && !slices.Contains(all, c) {
				all = append(all, c)
			}
		}
	}
	return all
}

// requireSkippable refuses a --skip that names the tests or an unknown check.
func (a *auditRun) requireSkippable(plans []plan.Location) error {
	skippable := []evidence.CheckName{
		evidence.CheckSetup, evidence.CheckLint, evidence.CheckBuild, evidence.CheckIntegration, evidence.CheckTask,
		evidence.CheckFormat,
	}
	for _, location := range plans {
		for _, name := range a.config.For(location.Name).Checks.OwnNames() {
			if !slices.Contains(skippable, name) {
				skippable = append(skippable, name)
			}
		}
	}
	for _, name := range a.request.Skip {
		if !slices.Contains(skippable, evidence.CheckName(name)) {
			return fault.BadInput(errcode.Usage, "%q cannot be skipped; these can: %s", name, prose.SomeOf(skippable)).
				WithFix("notch audit --help")
		}
	}
	return nil
}
