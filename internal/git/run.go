package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
)

// indexPatience is how long another process may hold the index before notch names its lock.
const indexPatience = 3 * time.Second

// Error is a git command that failed.
type Error struct {
	Command string
	Exit    int
	Output  string // what git and its hooks said
}

func (e *Error) Error() string { return fmt.Sprintf("git %s failed: %s", e.Command, e.Output) }

// metAnother reports whether another git held the index or a ref, or moved the ref meanwhile.
func (e *Error) metAnother() bool {
	return strings.Contains(e.Output, "index.lock") || strings.Contains(e.Output, "cannot lock ref 'HEAD'")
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

// Call is one run of git.
type Call struct {
	checkout Checkout
	Args     []string
	stdin    string
	index    string // another index file than the checkout's own
	noHooks  bool   // nor any housekeeping, which the user's own commands see to
	anyEOL   bool   // core.safecrlf refuses nothing
	Env      []string
	Once     bool // not safe to repeat after it met a locked index
	// interruptible calls end with their context. Any other runs to its end, so that a clean-up still works after
	// an interrupt, and no caller takes a question that was cut off for a "no".
	interruptible bool
}

func (c Checkout) Command(args ...string) Call { return Call{checkout: c, Args: args} }

func (k Call) input(stdin string) Call { k.stdin = stdin; return k }

// Interruptible has the call end with its context. It is for calls that can take long, and whose errors are passed on.
func (k Call) Interruptible() Call { k.interruptible = true; return k }

func (k Call) OnIndex(path string) Call { k.index = path; return k }

func (k Call) WithoutHooks() Call { k.noHooks = true; return k }

func (k Call) AnyLineEnds() Call { k.anyEOL = true; return k }

// Paths feeds the call a list of paths, as `-z --stdin` reads it.
func (k Call) Paths(paths []string) Call { return k.input(strings.Join(paths, "\x00") + "\x00") }

// Pathspecs limits the call to exactly these paths, however many and however spelled.
func (k Call) Pathspecs(paths []string) Call {
	k.Args = append(k.Args, "--pathspec-from-file=-", "--pathspec-file-nul")
	return k.Paths(literal(paths))
}

func (k Call) Process(ctx context.Context) *exec.Cmd {
	var args []string
	if k.noHooks {
		args = append(args, "-c", "core.hooksPath="+os.DevNull, "-c", "maintenance.auto=false")
	}
	if k.anyEOL {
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
	cmd.Env = append(cmd.Env, k.Env...)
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
		if !errors.As(err, &failed) || !failed.metAnother() {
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
		said := strings.TrimSpace(stderr.String() + "\n" + stdout.String())
		return stdout.String(), &Error{Command: k.Args[0], Exit: exited.ExitCode(), Output: said}
	}
	return "", fault.BadInput(errcode.NoGit, "cannot run git: %v", err).WithFix(UpgradeFix)
}

func (k Call) Run(ctx context.Context) error {
	_, err := k.Output(ctx)
	return err
}

// Line returns the call's one line of output.
func (k Call) Line(ctx context.Context) (string, error) {
	out, err := k.Output(ctx)
	return strings.TrimRight(out, "\r\n"), err
}

func (k Call) Oid(ctx context.Context) (OID, error) {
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

// locked names the index lock when it is what made a call fail with err.
func (c Checkout) locked(err error) error {
	lock := filepath.Join(c.GitDir, "index.lock")
	if !Exists(lock) {
		return err
	}
	return fault.Busy(errcode.IndexLocked,
		"%s exists: another git command is running, or one crashed. Wait and try again; remove it only if no git is running", lock).
		WithFix("rm %s", shell.Quote(lock))
}

// saidNo reports whether err is git's exit status 1, which a question answers with.
func saidNo(err error) bool {
	var failed *Error
	return errors.As(err, &failed) && failed.Exit == 1
}

func literal(paths []string) []string {
	specs := make([]string, len(paths))
	for i, path := range paths {
		specs[i] = ":(literal)" + path
	}
	return specs
}
