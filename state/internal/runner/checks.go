package runner

import (
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/plan"
)

// Configured returns the command that notch.toml has under the name of a check, or "".
func Configured(settings config.Settings, name evidence.CheckName) string {
	if name == evidence.CheckSmoke {
		return settings.Smoke.Start
	}
	return settings.Checks.Command(string(name))
}

// ConfiguredChecks returns those of the named checks that have a command.
// evidence.OwnChecks stands for the project's own.
func ConfiguredChecks(settings config.Settings, names ...evidence.CheckName) []evidence.Check {
	var checks []evidence.Check
	for _, name := range names {
		if name == evidence.OwnChecks {
			checks = append(checks, ConfiguredChecks(settings, settings.Checks.OwnNames()...)...)
		} else if command := Configured(settings, name); command != "" {
			checks = append(checks, evidence.Check{Name: name, Command: command})
		}
	}
	return checks
}

// AllConfigured returns every command of notch.toml that is run as a check.
func AllConfigured(settings config.Settings) []evidence.Check {
	return ConfiguredChecks(settings,
		evidence.CheckSetup, evidence.CheckFormat, evidence.CheckLint, evidence.CheckTest, evidence.CheckBuild,
		evidence.OwnChecks,
		evidence.CheckIntegration, evidence.CheckSmoke, evidence.E2ESetup, evidence.CheckE2E, evidence.E2ETeardown)
}

// ClosingChecks returns those of the task's Run lines that must pass when it is finished.
func ClosingChecks(task *plan.Task) []evidence.Check {
	var checks []evidence.Check
	for _, run := range task.Runs() {
		if run.MustPass() {
			checks = append(checks, evidence.Check{Name: evidence.CheckRun, Command: run.Command, Prints: run.Literal})
		}
	}
	return checks
}

// WrittenChecks returns what the task's text says must pass.
func WrittenChecks(task *plan.Task) []evidence.Check {
	checks := ClosingChecks(task)
	for _, command := range task.Verify {
		checks = append(checks, evidence.Check{Name: evidence.CheckTask, Command: command})
	}
	return checks
}
