package runner

import (
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// secretsFor returns the secrets that a check may echo: its own, and those that another command has left in its reach.
func secretsFor(s *store.Snapshot, id plan.ID, c evidence.Check, settings config.Settings) shell.Secrets {
	commands := []string{c.Command}
	for _, other := range AllConfigured(settings) {
		commands = append(commands, other.Command)
	}
	for _, probe := range settings.Smoke.Probes {
		commands = append(commands, shell.Quote(probe.Path))
	}
	if s.Plan != nil && s.Plan.Task(id) != nil {
		for _, own := range WrittenChecks(s.Plan.Task(id)) {
			commands = append(commands, own.Command)
		}
	}
	return shell.SecretsOf(commands...)
}

// WithoutSecrets masks a result's command, and all that the result took from the output.
func WithoutSecrets(result evidence.Result, secrets shell.Secrets) evidence.Result {
	result.Check = result.Masked()
	result.Detail = secrets.Hide(result.Detail)
	for i, name := range result.Failing {
		result.Failing[i] = secrets.Hide(name)
	}
	return result
}

// hideInFindings masks secrets in the test results and the diagnostics. results.Run.Stabilize is not enough: it keeps
// any text that occurs in the source, which includes the commands in notch.toml.
func hideInFindings(ran *check.Result, secrets shell.Secrets) {
	ran.Run.Redact(secrets.Hide)
	for i, found := range ran.Diagnostics.Found {
		ran.Diagnostics.Found[i].Message = secrets.Hide(found.Message)
	}
}
