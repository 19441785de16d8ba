// Package remotes fetches and pushes, with no prompt and no endless wait.
package remotes

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
)

// How long a remote may stay silent before the call is ended. A push that runs the user's hooks gets longer, since
// hooks may run tests.
const (
	Silence       = 15 * time.Second
	hookedSilence = 10 * time.Minute
)

// Remote is another repository. No call to it ever prompts.
type Remote struct {
	checkout git.Checkout
	Name     string
}

// Named returns the remote of that name.
func Named(c git.Checkout, name string) Remote { return Remote{checkout: c, Name: name} }

// Tracking returns the ref that records where one of the remote's branches was last seen.
func (r Remote) Tracking(branch string) string {
	return "refs/remotes/" + git.RefName(r.Name) + "/" + branch
}

// Mirror maps the remote's refs that begin with From to local refs that begin with To.
type Mirror struct{ From, To string }

// Branches returns the mirror of the branches whose names begin with name. Fetching a prefix, unlike an exact name,
// does not fail when nothing matches.
func (r Remote) Branches(name string) Mirror { return Mirror{"refs/heads/" + name, r.Tracking(name)} }

// Fetch updates and prunes the local refs of each mirror, in one round trip.
func (r Remote) Fetch(ctx context.Context, mirrors ...Mirror) error {
	args := []string{
		"fetch", "--progress", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
		"--refmap=", "--", r.Name,
	}
	for _, m := range mirrors {
		args = append(args, "+"+m.From+"*:"+m.To+"*")
	}
	_, err := r.RunUnattended(ctx, r.checkout.Command(args...).WithoutHooks(), Silence)
	return r.explain(err)
}

// Tip returns what a ref is on the remote now, or "".
func (r Remote) Tip(ctx context.Context, ref string) (git.OID, error) {
	out, err := r.RunUnattended(ctx, r.checkout.Command("ls-remote", "--", r.Name, ref), Silence/3)
	for line := range strings.Lines(out) {
		if oid, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t"); name == ref {
			return git.OID(oid), nil
		}
	}
	return "", r.explain(err)
}

// Update is one change to a ref of the remote. An empty To deletes it.
type Update struct {
	Ref string
	To  git.OID
	// Exact makes the change only if the ref is at From, or with no From is absent.
	// Otherwise it must be a fast-forward.
	Exact bool
	From  git.OID
	// Absent changes nothing, and is rejected if the ref exists. No other ref may share its folder.
	Absent bool
}

// arguments returns the update's options and its refspec.
func (u Update) arguments() (options []string, refspec string) {
	lease := "--force-with-lease=" + u.Ref + ":" + string(u.From)
	switch {
	case u.Absent:
		// Pruning would delete the ref, which the lease forbids. Where there is none, the remote is sent nothing.
		return []string{"--prune", lease}, "refs/notch/nothing/*:" + path.Dir(u.Ref) + "/*"
	case u.Exact:
		return []string{lease}, string(u.To) + ":" + u.Ref
	}
	return nil, string(u.To) + ":" + u.Ref
}

// Rejection is why the remote did not take an update.
type Rejection struct {
	// Raced is true when the ref was not where it was expected. Otherwise the remote's own rules refused.
	Raced bool
	// Obstructed is true when another ref has the name of one of its folders.
	Obstructed bool
	// ByRemote is true when the remote itself said no, and not a hook of this clone's.
	ByRemote bool
	Said     string
}

// Push makes each update that it can, in one round trip, and returns the rejected ones by ref.
func (r Remote) Push(ctx context.Context, hooks bool, updates ...Update) (map[string]Rejection, error) {
	args := []string{"push", "--porcelain", "--progress", "--no-follow-tags", "--recurse-submodules=no"}
	var refspecs []string
	for _, u := range updates {
		options, refspec := u.arguments()
		args = append(args, options...)
		refspecs = append(refspecs, refspec)
	}
	push := r.checkout.Command(args...).With("--", r.Name).With(refspecs...)
	patience := hookedSilence
	if !hooks {
		push = push.WithoutHooks()
		patience = Silence
	}
	out, err := r.RunUnattended(ctx, push, patience)
	failed, refused := errors.AsType[*git.Error](err)
	if !refused || failed.Exit != 1 {
		return nil, r.explain(err)
	}
	// A pre-push hook that refuses leaves no line for any ref, and may have given its reason on stdout.
	byHook := prose.LastLines(strings.TrimSpace(prose.WithoutEscapes(out)), 12)
	rejections := map[string]Rejection{}
	for _, u := range updates {
		if !u.Absent {
			rejections[u.Ref] = Rejection{Said: strings.TrimSpace(byHook + "\n" + failed.Output)}
		}
	}
	for line := range strings.Lines(out) {
		if fields := strings.Split(strings.TrimRight(line, "\n"), "\t"); len(fields) == 3 {
			_, ref, _ := strings.Cut(fields[1], ":")
			delete(rejections, ref)
			if fields[0] == "!" {
				rejections[ref] = rejection(fields[2], failed.Output)
			}
		}
	}
	return rejections, nil
}

func rejection(summary, said string) Rejection {
	lost := func(sign string) bool { return strings.Contains(summary+said, sign) }
	signsOfARace := []string{"cannot lock ref", "already exists", "incorrect old value", "but expected"}
	raced := strings.HasPrefix(summary, "[rejected]") || slices.ContainsFunc(signsOfARace, lost)
	obstructed := lost("exists; cannot create") || lost("refname conflict")
	return Rejection{
		Raced: raced, Obstructed: obstructed, ByRemote: strings.HasPrefix(summary, "[remote rejected]"),
		Said: strings.TrimSpace(summary + "\n" + said),
	}
}

func (r Remote) explain(err error) error {
	failed, known := errors.AsType[*git.Error](err)
	if !known {
		return err
	}
	probe := shell.Join("git", "-C", r.checkout.Root, "ls-remote", r.Name)
	return fault.Refused(errcode.RemoteUnreachable, "the remote %s cannot be reached, or wants credentials that git "+
		"does not have. Nothing is lost. git says:\n%s", r.Name, failed.Output).
		WithFix("make this work with no prompt, then run the same command again: %s", probe)
}

// RunUnattended runs a call with no terminal, so that neither git nor ssh can ask for anything.
// It ends the call after a silence as long as patience.
func (r Remote) RunUnattended(ctx context.Context, k git.Call, patience time.Duration) (string, error) {
	// git takes an unknown name for a path. A clone can bring a repository there, whose hooks a push would run.
	url, err := r.URL(ctx)
	if err != nil {
		return "", err
	}
	if url == "" {
		return "", fault.BadInput(errcode.NoRemote, "this clone has no remote called %s", r.Name).
			WithFix("%s URL", shell.Join("git", "-C", r.checkout.Root, "remote", "add", r.Name))
	}
	cmd := k.Process(ctx)
	cmd.Env = append(cmd.Env, "LC_ALL=C", "SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	var stdout bytes.Buffer
	heard, silent := context.WithCancel(ctx)
	defer silent()
	stderr := &progress{timer: time.AfterFunc(patience, silent), patience: patience}
	defer stderr.timer.Stop()
	cmd.Stdout, cmd.Stderr = &stdout, stderr
	end := detach(cmd)
	if err := cmd.Start(); err != nil {
		return "", fault.BadInput(errcode.NoGit, "cannot run git: %v", err).WithFix(git.UpgradeFix)
	}
	defer context.AfterFunc(heard, end)()
	switch err := cmd.Wait(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case heard.Err() != nil:
		return "", &git.Error{Command: k.Args[0], Exit: -1, Output: "no answer in " + patience.String()}
	}
	return stdout.String(), &git.Error{Command: k.Args[0], Exit: cmd.ProcessState.ExitCode(), Output: stderr.messages()}
}

// progress takes git's stderr, and restarts a timer whenever there is some.
type progress struct {
	said     bytes.Buffer
	timer    *time.Timer
	patience time.Duration
}

func (p *progress) Write(data []byte) (int, error) {
	p.timer.Reset(p.patience)
	return p.said.Write(data)
}

// messages returns what git said, less its meters and hints.
func (p *progress) messages() string {
	said := prose.WithoutEscapes(p.said.String())
	lines := slices.DeleteFunc(strings.Split(said, "\n"), func(line string) bool {
		line = strings.TrimSpace(strings.TrimPrefix(line, "remote: "))
		opensWith := func(start string) bool { return strings.HasPrefix(line, start) }
		return line == "" || strings.Contains(line, "% (") || strings.HasSuffix(line, ", done.") ||
			slices.ContainsFunc([]string{"hint:", "Total ", "Delta compression"}, opensWith)
	})
	return strings.Join(lines[max(len(lines)-12, 0):], "\n")
}
