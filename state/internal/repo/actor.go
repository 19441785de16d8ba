package repo

import (
	"context"
	"sync"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
)

// Actor returns who makes a transition, or why none can be made here.
func (r *Repo) Actor(ctx context.Context) (string, error) {
	r.actor.once.Do(func() { r.actor.text, r.actor.err = r.identify(ctx) })
	return r.actor.text, r.actor.err
}

// identify returns the actor of a transition, once it is sure that one can be made at all.
func (r *Repo) identify(ctx context.Context) (string, error) {
	if err := r.RequireRepository(); err != nil {
		return "", err
	}
	if err := r.Here.RequireOwn(); err != nil {
		return "", err
	}
	if !r.HasConfig {
		if _, err := r.HomeHead(ctx); err != nil {
			return "", err
		}
		return "", fault.BadInput(errcode.NotInitialized, "there is no %s in %s", config.FileName, r.Home.Root).
			WithFix("notch init")
	}
	if r.Options.Actor != "" {
		return r.Options.Actor, nil
	}
	return r.Home.Config().UserName(ctx)
}

// GitVersion returns git's version, with an error if it is too old.
func (r *Repo) GitVersion(ctx context.Context) (string, error) {
	r.gitVersion.once.Do(func() { r.gitVersion.text, r.gitVersion.err = r.Home.Version(ctx) })
	return r.gitVersion.text, r.gitVersion.err
}

// answer is what git said to a question that is asked only once.
type answer struct {
	once sync.Once
	text string
	err  error
}

// RequireWriter refuses a command that could not go on to run git and commit.
func (r *Repo) RequireWriter(ctx context.Context) error {
	if err := r.RequireRepository(); err != nil {
		return err
	}
	version := background.Start(func() (string, error) { return r.GitVersion(ctx) })
	_, err := r.Actor(ctx)
	if _, unfit := version(); unfit != nil {
		return unfit
	}
	return err
}
