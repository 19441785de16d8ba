package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Hooks is the hooks of one checkout, to be run in any worktree of its repository.
type Hooks struct {
	// folder is absolute. It is empty where git finds the same hooks from every worktree.
	folder string
}

// Hooks returns this checkout's hooks. It makes a relative core.hooksPath, such as husky's, absolute, since that would
// name another folder in each worktree.
func (g Config) Hooks(ctx context.Context) (Hooks, error) {
	folder, err := g.HooksPath(ctx)
	if folder != "" && !filepath.IsAbs(folder) {
		folder = filepath.Join(g.in.Root, folder)
	}
	return Hooks{folder: folder}, err
}

func (h Hooks) on(k Call) Call {
	if h.folder == "" {
		return k
	}
	return k.WithConfig("core.hooksPath=" + h.folder)
}

func (h Hooks) command(in Checkout, name string, args ...string) Call {
	run := h.on(in.Command("hook", "run", "--ignore-missing", name, "--").With(args...)).Interruptible()
	run.Once = true
	return run
}

// AfterCommit runs the post-commit hook. As under `git commit`, its failure is ignored.
func (h Hooks) AfterCommit(ctx context.Context, in Checkout) {
	_ = h.command(in, "post-commit").Run(ctx)
}

// draftVariable tells the hooks of a Trial that notch has judged the commit itself.
const draftVariable = "NOTCH_DRAFT"

// Trial runs the commit hooks on a draft as `git commit` would, but commits nothing. So whatever a hook changes can be
// checked before it reaches a branch.
type Trial struct {
	hooks Hooks
	draft *Draft
	env   []string
}

// Trial prepares a Trial in the draft's checkout. The hooks see that checkout's HEAD as the commit's parent.
func (h Hooks) Trial(ctx context.Context, d *Draft) (Trial, error) {
	if err := d.command("update-index", "-q", "--refresh").Run(ctx); err != nil && !exitedWithOne(err) {
		return Trial{}, err
	}
	ident, err := d.in.Command("var", "GIT_AUTHOR_IDENT").Line(ctx)
	name, rest, _ := strings.Cut(ident, " <")
	email, date, _ := strings.Cut(rest, "> ")
	env := []string{
		"GIT_AUTHOR_NAME=" + name, "GIT_AUTHOR_EMAIL=" + email, "GIT_AUTHOR_DATE=@" + date,
		draftVariable + "=" + d.index(),
	}
	return Trial{hooks: h, draft: d, env: env}, err
}

// InTrial reports whether this process is a hook of a Trial.
func InTrial() bool {
	index := os.Getenv(draftVariable)
	return index != "" && index == os.Getenv("GIT_INDEX_FILE")
}

func (t Trial) run(ctx context.Context, name string, args ...string) error {
	return t.hooks.command(t.draft.in, name, args...).OnIndex(t.draft.index()).WithEnv(t.env...).Run(ctx)
}

// Content runs pre-commit, which may change the draft and the working files.
func (t Trial) Content(ctx context.Context) error { return t.run(ctx, "pre-commit") }

// Message runs prepare-commit-msg and commit-msg, and returns the message as they leave it.
func (t Trial) Message(ctx context.Context, message string) (string, error) {
	// Some hooks look here, whichever file they are given.
	file := filepath.Join(t.draft.in.GitDir, "COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(withoutControls(message)+"\n"), 0o666); err != nil {
		return "", err
	}
	if err := t.run(ctx, "prepare-commit-msg", file, "message"); err != nil {
		return "", err
	}
	if err := t.run(ctx, "commit-msg", file); err != nil {
		return "", err
	}
	text, err := os.ReadFile(file)
	return strings.TrimSpace(string(text)), err
}

// eventsOf returns the hooks that one of git's commands may run.
func eventsOf(command string) []string {
	always := []string{"reference-transaction", "post-index-change"}
	switch command {
	case "update-index", "update-ref", "add", "write-tree", "read-tree", "reset", "branch", "fetch":
		return always
	case "push":
		return append(always, "pre-push")
	}
	return append(always, "pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit",
		"post-checkout", "post-merge", "pre-rebase", "post-rewrite", "pre-auto-gc")
}

// ConfiguredHooks is what git's config says of the hooks for one event.
type ConfiguredHooks struct {
	// Commands holds those that git runs before the file in its folder of hooks.
	Commands []string
	// Off is true when git runs no hook at all for the event.
	Off bool
}

// NamesHooks reports whether git's config says anything of hooks, beyond their folder.
func (g Config) NamesHooks(ctx context.Context) (bool, error) {
	err := g.in.Command("config", "--get-regexp", `^hook\.`).Run(ctx)
	if exitedWithOne(err) {
		return false, nil
	}
	return err == nil, err
}

// ConfiguredHooks returns nothing for a git that is too old to read such settings.
func (g Config) ConfiguredHooks(ctx context.Context, event string) (ConfiguredHooks, error) {
	var hooks ConfiguredHooks
	listed, err := g.in.Command("hook", "list", "-z", event).Records(ctx)
	if exitedWith(err, usageExit) {
		return hooks, nil
	}
	enabled, err := g.Get(ctx, "hook."+event+".enabled", "--type=bool")
	hooks.Off = enabled == "false"
	for _, name := range listed {
		// git lists a disabled hook, or one that is a file, under a description. That has no command in the config.
		if command, _ := g.Get(ctx, "hook."+name+".command"); command != "" {
			hooks.Commands = append(hooks.Commands, command)
		}
	}
	return hooks, err
}

// usageExit is git's status for a command line that it does not know.
const usageExit = 129
