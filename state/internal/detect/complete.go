package detect

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// Complete fills in the wanted checks that the settings lack and that can be detected now, since a plan's tasks may
// have added them after `init`. It also returns the names of the checks that it added. It never adds the test command.
func Complete(
	settings config.Settings, files fs.FS, wanted []evidence.CheckName,
) (config.Settings, []evidence.CheckName) {
	steps := []evidence.CheckName{evidence.CheckBuild, evidence.CheckIntegration, evidence.CheckE2E}
	lacking := slices.DeleteFunc(steps, func(name evidence.CheckName) bool {
		return !slices.Contains(wanted, name) || settings.Checks.Command(string(name)) != ""
	})
	lacksSmoke := slices.Contains(wanted, evidence.CheckSmoke) && settings.Smoke.Start == ""
	if len(lacking) == 0 && !lacksSmoke {
		return settings, nil
	}
	detected := Checks(files, ".")
	var added []evidence.CheckName
	for _, name := range lacking {
		if command := detected.Checks.Command(string(name)); command != "" {
			settings.Checks.Set(name, command)
			added = append(added, name)
		}
	}
	if lacksSmoke && detected.Smoke.Start != "" {
		settings.Smoke.Start = detected.Smoke.Start
		settings.Smoke.Port = cmp.Or(detected.Smoke.Port, settings.Smoke.Port)
		added = append(added, evidence.CheckSmoke)
	}
	if len(added) > 0 {
		settings.Checks.Setup = cmp.Or(settings.Checks.Setup, detected.Checks.Setup)
	}
	if slices.Contains(added, evidence.CheckE2E) && settings.Checks.E2ESetup+settings.Checks.E2ETeardown == "" {
		settings.Checks.E2ESetup, settings.Checks.E2ETeardown = detected.Checks.E2ESetup, detected.Checks.E2ETeardown
	}
	return settings, added
}
