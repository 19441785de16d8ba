package policy

import (
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
)

// RecordRules puts into a claim what judges the task now, so that no later edit can take any of it away.
func RecordRules(claim *flow.Claim, s *store.Snapshot, task *plan.Task) {
	for _, c := range append(ProvingChecks(s.Settings), runner.WrittenChecks(task)...) {
		claim.Checks = append(claim.Checks, c.Masked())
	}
	claim.TestFiles = s.Settings.TestFiles
	claim.Strict = Strictness(s.Settings)
}

// ProvingChecks returns those of notch.toml's checks that say something of a task's work.
func ProvingChecks(settings config.Settings) []evidence.Check {
	return runner.ConfiguredChecks(settings,
		evidence.CheckLint, evidence.CheckTest, evidence.CheckBuild, evidence.OwnChecks, evidence.CheckIntegration)
}

// Strictness returns what notch.toml asks of a task beyond its checks.
func Strictness(settings config.Settings) evidence.Strictness {
	return evidence.Strictness{Witness: settings.RequireWitness, Person: settings.PersonOverrides}
}
