package runner

import (
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Configured returns the command that notch.toml has under the name of a check, or "".
func Configured(settings config.Settings, name flow.CheckName) string {
	if name == flow.CheckSmoke {
		return settings.Smoke.Start
	}
	return settings.Checks.Command(string(name))
}

// RerunOrder has format last, since it may rewrite what the others are to judge.
func RerunOrder() []flow.CheckName {
	return []flow.CheckName{
		flow.CheckSetup, flow.CheckLint, flow.CheckTest, flow.CheckBuild,
		flow.CheckIntegration, flow.CheckTask, flow.CheckFormat,
	}
}

// ClosingChecks returns those of the task's Run lines that must pass when it is finished.
func ClosingChecks(task *plan.Task) []flow.Check {
	var checks []flow.Check
	for _, run := range task.Runs() {
		if run.MustPass() {
			checks = append(checks, flow.Check{Name: flow.CheckRun, Command: run.Command, Prints: run.Literal})
		}
	}
	return checks
}

// WrittenChecks returns what the task's text says must pass.
func WrittenChecks(task *plan.Task) []flow.Check {
	checks := ClosingChecks(task)
	for _, command := range task.Verify {
		checks = append(checks, flow.Check{Name: flow.CheckTask, Command: command})
	}
	return checks
}
