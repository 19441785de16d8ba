package remotes

import (
	"context"
	"strings"

	"github.com/notch/notch/internal/git"
)

// URL returns the remote's address as it is configured, or "" if this clone has no such remote.
func (r Remote) URL(ctx context.Context) (string, error) {
	return r.checkout.Config().Get(ctx, "remote."+r.Name+".url")
}

// Names returns the names of the checkout's remotes.
func Names(ctx context.Context, c git.Checkout) ([]string, error) {
	out, err := c.Command("remote").Output(ctx)
	return strings.Fields(out), err
}

// Default asks the remote for its default branch. Where its HEAD names none that it has, as in a bare repository that
// was made with another first branch, that is main or master. It is "" if the remote has no such branch.
func (r Remote) Default(ctx context.Context) (string, error) {
	usual := []string{"refs/heads/main", "refs/heads/master"}
	list := r.checkout.Command("ls-remote", "--symref", "--", r.Name, "HEAD").With(usual...)
	out, err := r.RunUnattended(ctx, list, Silence)
	for line := range strings.Lines(out) {
		target, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if branch, found := strings.CutPrefix(target, "ref: refs/heads/"); found && name == "HEAD" {
			return branch, nil
		}
	}
	for _, ref := range usual {
		if strings.Contains(out, "\t"+ref+"\n") {
			return strings.TrimPrefix(ref, "refs/heads/"), nil
		}
	}
	return "", r.explain(err)
}

// KnownDefault is Default, but does not contact the remote if this clone has recorded its HEAD, as `git clone` does.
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

// Untrack undoes Track. It leaves any other upstream alone.
func (r Remote) Untrack(ctx context.Context, branch string) error {
	upstream, err := r.checkout.Config().Get(ctx, "branch."+branch+".merge")
	if err != nil || upstream != "refs/heads/"+branch {
		return err
	}
	return r.checkout.Command("branch", "--unset-upstream", "--", branch).Run(ctx)
}
