package detect

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
)

// Complete gives the settings those of the wanted steps that they lack and the files call for, since a plan's tasks
// may have added them after `init`. It also returns the names of those steps. The test command is never one.
func Complete(settings config.Settings, files fs.FS, wanted []flow.CheckName) (config.Settings, []flow.CheckName) {
	lacking := slices.DeleteFunc([]flow.CheckName{flow.CheckBuild, flow.CheckIntegration, flow.CheckE2E},
		func(name flow.CheckName) bool {
			return !slices.Contains(wanted, name) || settings.Checks.Command(string(name)) != ""
		})
	lacksSmoke := slices.Contains(wanted, flow.CheckSmoke) && settings.Smoke.Start == ""
	if len(lacking) == 0 && !lacksSmoke {
		return settings, nil
	}
	detected := Checks(files, ".")
	var added []flow.CheckName
	for _, name := range lacking {
		if command := detected.Checks.Command(string(name)); command != "" {
			settings.Checks.Set(name, command)
			added = append(added, name)
		}
	}
	if lacksSmoke && detected.Smoke.Start != "" {
		settings.Smoke.Start = detected.Smoke.Start
		settings.Smoke.Port = cmp.Or(detected.Smoke.Port, settings.Smoke.Port)
		added = append(added, flow.CheckSmoke)
	}
	if len(added) > 0 {
		settings.Checks.Setup = cmp.Or(settings.Checks.Setup, detected.Checks.Setup)
	}
	if slices.Contains(added, flow.CheckE2E) && settings.Checks.E2ESetup+settings.Checks.E2ETeardown == "" {
		settings.Checks.E2ESetup, settings.Checks.E2ETeardown = detected.Checks.E2ESetup, detected.Checks.E2ETeardown
	}
	return settings, added
}
