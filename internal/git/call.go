package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
)

// Call is a git command that has not been run yet. It is exported only for the packages under this one: all other code
// uses the named operations.
//
// Checkout.Command begins a call. Options, such as WithoutHooks, each return a changed copy. Run, Output, Line, OID or
// Records then makes the call, and repeats it for a while if another git holds the index.
type Call struct {
	// Args opens with the name of git's command.
	Args []string
	// Once marks a call that is not safe to repeat after it met a locked index.
	Once bool

	checkout      Checkout
	stdin         string
	env           []string
	config        []string
	index         string
	noHooks       bool
	anyLineEnds   bool
	interruptible bool
}

// Command begins a call of git in the checkout.
func (c Checkout) Command(args ...string) Call { return Call{checkout: c, Args: args} }

// indexPatience is how long another process may hold the index before notch names its lock.
const indexPatience = 3 * time.Second

// Interruptible makes the call stop when its context is cancelled. Use it for calls that can take long and whose errors
// are passed on. Other calls always run to their end, so that clean-up still works after an interrupt, and a cancelled
// query is never mistaken for the answer "no".
func (k Call) Interruptible() Call {
	k.interruptible = true
	return k
}

// OnIndex has the call use another index file than the checkout's own.
func (k Call) OnIndex(path string) Call {
	k.index = path
	return k
}

// WithEnv adds variables, each written NAME=VALUE.
func (k Call) WithEnv(variables ...string) Call {
	k.env = slices.Concat(k.env, variables)
	return k
}

// WithConfig overrides settings for this call, each written KEY=VALUE.
func (k Call) WithConfig(settings ...string) Call {
	k.config = slices.Concat(k.config, settings)
	return k
}

// WithoutHooks turns off hooks and automatic maintenance. The user's own git commands still trigger maintenance.
func (k Call) WithoutHooks() Call {
	k.noHooks = true
	return k
}

// AnyLineEnds keeps core.safecrlf from refusing a file.
func (k Call) AnyLineEnds() Call {
	k.anyLineEnds = true
	return k
}

// With adds arguments.
func (k Call) With(args ...string) Call {
	k.Args = slices.Concat(k.Args, args)
	return k
}

func (k Call) input(stdin string) Call {
	k.stdin = stdin
	return k
}

// Paths feeds the call a list of paths, as `-z --stdin` reads it.
func (k Call) Paths(paths []string) Call { return k.input(strings.Join(paths, "\x00") + "\x00") }

// Pathspecs limits the call to exactly these paths, however many and however spelled.
func (k Call) Pathspecs(paths []string) Call {
	return k.With("--pathspec-from-file=-", "--pathspec-file-nul").Paths(literal(paths))
}

// Process returns the call unstarted and without its input, for a caller that needs the pipes.
func (k Call) Process(ctx context.Context) *exec.Cmd {
	var args []string
	for _, setting := range k.config {
		args = append(args, "-c", setting)
	}
	if k.noHooks {
		args = append(args, "-c", "core.hooksPath="+os.DevNull, "-c", "maintenance.auto=false")
		// core.hooksPath does not reach the hooks that git's config names.
		for _, event := range eventsOf(k.Args[0]) {
			args = append(args, "-c", "hook."+event+".enabled=false")
		}
	}
	if k.anyLineEnds {
		args = append(args, "-c", "core.safecrlf=false")
	}
	if !k.interruptible {
		ctx = context.WithoutCancel(ctx)
	}
	cmd := exec.CommandContext(ctx, "git", append(args, k.Args...)...)
	// On this signal git removes its locks.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Dir = k.checkout.Root
	cmd.Env = append(Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true")
	cmd.Env = append(cmd.Env, k.env...)
	if k.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+k.index)
	}
	// A hook may leave a background process that holds the pipes open.
	cmd.WaitDelay = time.Second
	return cmd
}

// Output runs the call and returns its stdout, also when it fails.
func (k Call) Output(ctx context.Context) (string, error) {
	deadline := time.Now().Add(indexPatience)
	for {
		out, err := k.attempt(ctx)
		var failed *Error
		if !errors.As(err, &failed) || !failed.metLock() {
			return out, err
		}
		if k.Once || time.Now().After(deadline) {
			return out, k.checkout.locked(err)
		}
		time.Sleep(40 * time.Millisecond)
	}
}

func (k Call) attempt(ctx context.Context) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := k.Process(ctx)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if k.stdin != "" {
		cmd.Stdin = strings.NewReader(k.stdin)
	}
	err := cmd.Run()
	var exited *exec.ExitError
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case k.interruptible && ctx.Err() != nil:
		return "", ctx.Err()
	case errors.As(err, &exited):
		// A hook may print colours wherever its output goes.
		said := strings.TrimSpace(prose.WithoutEscapes(stderr.String() + "\n" + stdout.String()))
		return stdout.String(), &Error{Command: k.Args[0], Exit: exited.ExitCode(), Output: said}
	}
	return "", fault.BadInput(errcode.NoGit, "cannot run git: %v", err).WithFix(UpgradeFix)
}

// Run runs the call for its effect.
func (k Call) Run(ctx context.Context) error {
	_, err := k.Output(ctx)
	return err
}

// Line returns the call's one line of output.
func (k Call) Line(ctx context.Context) (string, error) {
	out, err := k.Output(ctx)
	return strings.TrimRight(out, "\r\n"), err
}

// OID returns the name of the object that the call prints.
func (k Call) OID(ctx context.Context) (OID, error) {
	out, err := k.Line(ctx)
	return OID(out), err
}

// Records returns the call's NUL-terminated output.
func (k Call) Records(ctx context.Context) ([]string, error) {
	out, err := k.Output(ctx)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

func literal(paths []string) []string {
	specs := make([]string, len(paths))
	for i, path := range paths {
		specs[i] = ":(literal)" + path
	}
	return specs
}

// Environ returns the environment less the variables that aim git at one
// repository or index. A hook inherits them, and they would mislead every call
// meant for another checkout.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		switch name, _, _ := strings.Cut(entry, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
			"GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
			"GIT_CONFIG", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE",
			"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS":
			return true
		}
		return false
	})
}
