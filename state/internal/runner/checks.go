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

// ConfiguredChecks returns those of the named checks that have a command. flow.OwnChecks stands for the project's own.
func ConfiguredChecks(settings config.Settings, names ...flow.CheckName) []flow.Check {
	var checks []flow.Check
	for _, name := range names {
		if name == flow.OwnChecks {
			checks = append(checks, ConfiguredChecks(settings, settings.Checks.OwnNames()...)...)
		} else if command := Configured(settings, name); command != "" {
			checks = append(checks, flow.Check{Name: name, Command: command})
		}
	}
	return checks
}

// AllConfigured returns every command of notch.toml that is run as a check.
func AllConfigured(settings config.Settings) []flow.Check {
	return ConfiguredChecks(settings,
		flow.CheckSetup, flow.CheckFormat, flow.CheckLint, flow.CheckTest, flow.CheckBuild, flow.OwnChecks,
		flow.CheckIntegration, flow.CheckSmoke, flow.E2ESetup, flow.CheckE2E, flow.E2ETeardown)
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
