package doctor

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan/layouts"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/setup"
)

// requireGit records git's version and HEAD. It fails if git is missing or cannot read the repository.
func (e *examination) requireGit(ctx context.Context) (err error) {
	r := e.repo
	e.Git, err = r.GitVersion(ctx)
	if err != nil {
		return err
	}
	if err := r.RequireRepository(); err != nil {
		return err
	}
	if err := r.Here.RequireOwn(); err != nil {
		return err
	}
	// git refuses a repository that it distrusts or cannot read.
	e.head, err = r.Home.AskHead(ctx)
	return err
}

// examineGit looks for what would stop a commit or a lock.
func (e *examination) examineGit(ctx context.Context) {
	r := e.repo
	_, err := r.Home.Config().UserName(ctx)
	e.failOn(err)
	_, err = r.HomeHead(ctx)
	e.warnOn(err)
	e.warnOn(r.Home.IndexLocked())
	if !r.HasConfig {
		return
	}
	unlock, _, err := r.TryLock("doctor")
	unlock()
	if err != nil {
		message := "only reading commands work here, since notch cannot write under the git directory: " + err.Error()
		fix := "ls -ld " + shell.Quote(r.Home.CommonDir)
		if reply.IsReadOnly(err) {
			fix = reply.OutsideSandbox
		}
		e.add(errorProblem(errcode.GitDirReadOnly, message, fix))
	}
}

func (e *examination) examineConfig(ctx context.Context) {
	r := e.repo
	if !r.HasConfig {
		e.add(errorProblem(errcode.NotInitialized, "there is no "+config.FileName+" in "+r.Home.Root, "notch init"))
		return
	}
	if r.ConfigErr != nil {
		e.failOn(r.ConfigErr)
		return
	}
	governed, err := r.GovernedPlans()
	if err != nil {
		e.failOn(err)
		return
	}
	for _, note := range setup.IdleOverrides(r, store.Choice{Governed: governed}) {
		e.add(warning(errcode.IdleOverride, note, "correct or remove that table in "+config.FileName))
	}
	survey, err := lookup.SearchPlans(ctx, r)
	e.warnOn(err)
	for _, layout := range survey.Found {
		if layout.Layout == layouts.Checklist && len(governed) > 0 {
			continue
		}
		found, _ := r.Discover(layout.Pattern)
		for _, location := range found {
			if !slices.Contains(governed, location) && lookup.HasTasks(r, location) {
				message := "neither the hooks nor audit guard " + location.File
				e.add(warning(errcode.UngovernedPlan, message, lookup.GovernFix(layout.Pattern)))
				break
			}
		}
	}
}
