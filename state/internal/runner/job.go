package runner

import (
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// Job says whose checks are run.
type Job struct {
	Snapshot *store.Snapshot
	// ID is the task's ID. One that starts with "_" names a job that is not a task, such as the final gate.
	ID       plan.ID
	Settings config.Settings
	// Work is the checkout in which a failure would be mended. Paths in the output name it.
	Work git.Checkout
}

// GateID is the job ID of the final gate.
const GateID plan.ID = "_gate"

// task returns the task whose checks these are, or "".
func (j Job) task() plan.ID {
	if strings.HasPrefix(string(j.ID), "_") {
		return ""
	}
	return j.ID
}

// planName returns the plan's name. It is "" for a command such as sync, which covers every plan and uses its own name
// for the snapshot.
func (j Job) planName() string {
	if j.Snapshot.Plan == nil && string(j.ID) == "_"+j.Snapshot.Name {
		return ""
	}
	return j.Snapshot.Name
}

// command returns the command that runs the checks again, or "" if that is not known.
func (j Job) command() string {
	switch {
	case j.ID == GateID:
		return "notch gate"
	case j.task() == "":
		return ""
	case j.Snapshot.Local.Tasks[j.ID].Readiness == local.Starting:
		return "notch start " + string(j.ID)
	}
	return "notch verify " + string(j.ID)
}

// Again returns the fix for a refusal after which the checks have only to be run again.
func (j Job) Again() string {
	if command := j.command(); command != "" {
		return command
	}
	return "run the same command again"
}

// BadCache explains a failure to use the cache folder.
func (j Job) BadCache(cause error) error {
	fix := "export " + repo.CacheVariable + `="$(mktemp -d)"`
	if command := j.command(); command != "" {
		fix += " && " + command
	}
	return fault.BadInput(errcode.BadCache, "notch's cache folder, which the checks need, cannot be used: %v. "+
		"Nothing is lost. Put that right, or have %s name a folder outside the repository, and run the command again",
		cause, repo.CacheVariable).WithFix("%s", fix)
}
