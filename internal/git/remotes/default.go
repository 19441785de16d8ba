package remotes

import (
	"context"
	"strings"
)

// URL returns the remote's address as it is configured, or "" if this clone has no such remote.
func (r Remote) URL(ctx context.Context) (string, error) {
	return r.checkout.Config().Get(ctx, "remote."+r.Name+".url")
}

// Default asks the remote for its default branch. It is "" if the remote has no such branch.
func (r Remote) Default(ctx context.Context) (string, error) {
	out, err := r.Talk(ctx, r.checkout.Command("ls-remote", "--symref", "--", r.Name, "HEAD"), Silence)
	for line := range strings.Lines(out) {
		target, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if branch, found := strings.CutPrefix(target, "ref: refs/heads/"); found && name == "HEAD" {
			return branch, nil
		}
	}
	return "", r.explain(err)
}

// KnownDefault is Default, and asks nothing if this clone has the answer on record, as `git clone` leaves it.
func (r Remote) KnownDefault(ctx context.Context) (string, error) {
	target, _ := r.checkout.Command("symbolic-ref", "--quiet", r.Tracking("HEAD")).Line(ctx)
	if branch, known := strings.CutPrefix(target, r.Tracking("")); known {
		return branch, nil
	}
	return r.Default(ctx)
}

// Track makes the remote's branch the upstream of the local one with its name, unless that has one.
func (r Remote) Track(ctx context.Context, branch string) error {
	key := "branch." + branch
	if upstream, err := r.checkout.Config().Get(ctx, key+".merge"); err != nil || upstream != "" {
		return err
	}
	if err := r.checkout.Command("config", "--", key+".remote", r.Name).Run(ctx); err != nil {
		return err
	}
	return r.checkout.Command("config", "--", key+".merge", "refs/heads/"+branch).Run(ctx)
}
