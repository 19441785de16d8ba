//go:build unix

package check

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/process"
	"github.com/notch/notch/state/errcode"
)

func spec(t *testing.T, command string) Spec {
	return Spec{
		Command: command, Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")},
		OutputPath: filepath.Join(t.TempDir(), "new", "output.log"),
	}
}

func run(t *testing.T, s Spec) Result {
	t.Helper()
	result, err := Run(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// holdFIFO opens the FIFO "alive" in a command, whose children inherit it.
const holdFIFO = "exec 9>alive; "

// watchFIFO makes that FIFO. started closes once the command has written a byte
// to it, and gone once every process that had it open has ended.
func watchFIFO(t *testing.T, dir string) (started, gone chan struct{}) {
	name := filepath.Join(dir, "alive")
	if err := syscall.Mkfifo(name, 0o600); err != nil {
		t.Fatal(err)
	}
	started, gone = make(chan struct{}), make(chan struct{})
	go func() {
		defer close(gone)
		if fifo, err := os.Open(name); err == nil {
			defer fifo.Close()
			_, _ = fifo.Read(make([]byte, 1))
			close(started)
			_, _ = io.Copy(io.Discard, fifo)
		}
	}()
	return started, gone
}

func await(t *testing.T, event <-chan struct{}, what string) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(time.Minute):
		t.Fatal("gave up waiting for", what)
	}
}

func TestExitAndOutput(t *testing.T) {
	t.Setenv("INHERITED", "leaked")
	for _, c := range []struct {
		name, command string
		exit          int
		tail          string
	}{
		{"both streams in order", "echo a; echo b >&2; echo c; exit 3", 3, "a\nb\nc"},
		{"pipefail", "false | cat", 1, ""},
		{"no input", "cat; read -r || echo closed", 0, "closed"},
		{"no terminal", "(: </dev/tty) 2>/dev/null || echo none", 0, "none"},
		{"no other descriptor", "(: >&3) 2>/dev/null || echo none", 0, "none"},
		{"only the given environment", `echo "$0 $# ${INHERITED-unset}"`, 0, "bash 0 unset"},
		{"wait sees only its own children", "echo child & wait; echo after", 0, "child\nafter"},
		{"a signal", "kill -KILL $$", 137, ""},
		{"a signal to the group", "kill 0", 143, ""},
	} {
		got := run(t, spec(t, c.command))
		if got.Exit != c.exit || got.Tail != c.tail || got.TimedOut || got.Tests != nil {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func TestStartupFileAndFunctionsReachTheCommandOnce(t *testing.T) {
	s := spec(t, "greet")
	writeFile(t, filepath.Join(s.Dir, "startup"), "echo started")
	s.Env = append(s.Env, "BASH_ENV=./startup", "BASH_FUNC_greet%%=() { echo hello; }")
	if got := run(t, s); got.Tail != "started\nhello" {
		t.Errorf("got %+v", got)
	}
}

func TestOutputFile(t *testing.T) {
	s := spec(t, `printf '\033[1m'; cat input`)
	writeFile(t, filepath.Join(s.Dir, "input"), "text\n")
	run(t, s)
	if err := os.Chmod(s.OutputPath, 0o644); err != nil {
		t.Fatal(err)
	}
	got, want := run(t, s), "\x1b[1mtext\n"
	if kept := readFile(t, s.OutputPath); kept != want || got.Cut {
		t.Errorf("kept %q, cut %t", kept, got.Cut)
	}
	if got.Digest != fmt.Sprintf("%x", sha256.Sum256([]byte(want))) {
		t.Errorf("digest %s", got.Digest)
	}
	if info, err := os.Stat(s.OutputPath); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("stat: %v, %v", info, err)
	}
}

func TestCutOutputKeepsItsTrueEnd(t *testing.T) {
	t.Parallel()
	s := spec(t, fmt.Sprintf(`head -c %d /dev/zero; printf '\nok  \tshop\t0.1s\n'`, maxKept+1<<20))
	got := run(t, s)
	if !got.Cut || got.Tail != "ok  \tshop\t0.1s" || got.Run.Counts.Passed != 1 {
		t.Errorf("got %+v", got)
	}
	if note := readFile(t, s.OutputPath)[maxKept:]; !strings.Contains(note, "output cut") || len(note) > 2*tailBytes {
		t.Errorf("the file ends with %.200q", note)
	}
}

func TestTimeoutEndsTheGroup(t *testing.T) {
	t.Parallel()
	s := spec(t, holdFIFO+"trap 'exit 0' TERM; sleep 600 & wait")
	s.Timeout = time.Second
	_, gone := watchFIFO(t, s.Dir)
	if got := run(t, s); !got.TimedOut || got.Exit != process.TimedOutExit {
		t.Errorf("got %+v", got)
	}
	await(t, gone, "the children to end")
}

func TestCancellingAsksAndThenKills(t *testing.T) {
	t.Parallel()
	s := spec(t, holdFIFO+"trap 'echo >asked; exit' TERM; (trap '' TERM; echo >&9; sleep 600) & wait")
	started, gone := watchFIFO(t, s.Dir)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-started; cancel() }()
	if _, err := Run(ctx, s); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	await(t, gone, "the children to end")
	if _, err := os.Stat(filepath.Join(s.Dir, "asked")); err != nil {
		t.Errorf("the command got no TERM: %v", err)
	}
}

func TestBackgroundChildrenEndWithTheCommand(t *testing.T) {
	t.Parallel()
	s := spec(t, holdFIFO+"sleep 600 & echo done")
	_, gone := watchFIFO(t, s.Dir)
	if got := run(t, s); got.Exit != 0 || got.Tail != "done" {
		t.Errorf("got %+v", got)
	}
	await(t, gone, "the child to end")
}

func TestAChildOutsideTheGroupDoesNotHoldUpTheRun(t *testing.T) {
	t.Parallel()
	got := run(t, spec(t, "set -m; sleep 600 & echo $!"))
	var child int
	if _, err := fmt.Sscan(got.Tail, &child); err != nil {
		t.Fatalf("got %+v", got)
	}
	if err := syscall.Kill(child, syscall.SIGKILL); err != nil {
		t.Errorf("the child did not outlive the run: %v", err)
	}
}

// withStray starts a child in a process group of its own, where the system lets notch find one.
func withStray() string {
	if _, err := os.Stat("/proc/self/environ"); err != nil {
		return ""
	}
	return "set -m; sleep 600 & set +m; until [[ $(</proc/$!/comm) == sleep ]]; do sleep 0.01; done; "
}

func TestAChildOutsideTheGroupEndsWithACancelledRun(t *testing.T) {
	t.Parallel()
	s := spec(t, holdFIFO+withStray()+"echo >&9; sleep 600")
	started, gone := watchFIFO(t, s.Dir)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-started; cancel() }()
	if _, err := Run(ctx, s); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	await(t, gone, "the child to end")
}

func TestTheGroupDiesWithAKilledCaller(t *testing.T) {
	if dir := os.Getenv("CHECK_TEST_CALLER"); dir != "" {
		command := holdFIFO + withStray() + "sleep 600 & kill -KILL $PPID; wait"
		_, err := Run(t.Context(), Spec{Command: command, Dir: dir, Env: os.Environ()})
		t.Fatal("the caller survived:", err)
	}
	t.Parallel()
	dir := t.TempDir()
	_, gone := watchFIFO(t, dir)
	caller := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	caller.Env = append(os.Environ(), "CHECK_TEST_CALLER="+dir)
	if out, err := caller.CombinedOutput(); caller.ProcessState.String() != "signal: killed" {
		t.Fatalf("the caller was not killed: %v\n%s", err, out)
	}
	await(t, gone, "the children to end")
}

func TestWhatCannotRunIsAnError(t *testing.T) {
	s := spec(t, "true")
	s.Dir = filepath.Join(s.Dir, "gone")
	if _, err := Run(t.Context(), s); !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), s.Dir) {
		t.Errorf("a missing folder: got %v", err)
	}
	s = spec(t, "true")
	writeFile(t, filepath.Dir(s.OutputPath), "a file where a folder must be")
	if _, err := Run(t.Context(), s); err == nil || !strings.Contains(err.Error(), filepath.Dir(s.OutputPath)) {
		t.Errorf("an unwritable output: got %v", err)
	}
	t.Setenv("PATH", t.TempDir())
	_, err := Run(t.Context(), spec(t, "true"))
	if e, ok := errors.AsType[*fault.Error](err); !ok || e.Code != errcode.NoBash {
		t.Errorf("no bash: got %v", err)
	}
}
