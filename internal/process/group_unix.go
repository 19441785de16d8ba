//go:build unix

package process

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

const (
	// flushTime lets a filter such as `> >(tee log)` finish after the command has.
	flushTime = 250 * time.Millisecond
	// graceTime is how long a process group has between SIGTERM and SIGKILL.
	graceTime = 2 * time.Second
)

// launchScript tells the watcher its process group before the command can do
// anything, then becomes the command's shell.
const launchScript = `echo $$ >&3; exec "$0" -o pipefail -c "$1" bash 3>&-`

// watchScript reads a process group's ID, and kills that group if its input then closes, which happens only when notch
// dies. A second line of input means that the group has already ended. In both cases it then kills every process whose
// environment contains the mark, if it was given one.
const watchScript = `read -r group || exit; read -r || kill -KILL -- "-$group"
[[ $1 ]] || exit
for file in $(grep -lsF -e "$1" /proc/[0-9]*/environ); do kill -KILL "${file//[^0-9]/}"; done`

// execute runs the command to its end, and leaves nothing of its process group.
func execute(ctx context.Context, bash string, s Spec, out io.Writer) (Ending, error) {
	mark := ""
	if s.EndStrays {
		mark = "NOTCH_RUN_" + rand.Text() + "=1"
		s.Env = append(slices.Clone(s.Env), mark)
	}
	watcher, err := startWatcher(bash, mark)
	if err != nil {
		return Ending{}, err
	}
	defer watcher.dismiss()
	pipe, err := startRelay(out)
	if err != nil {
		return Ending{}, err
	}
	defer pipe.finish()

	// With -p the launcher leaves BASH_ENV to the command's own shell.
	cmd := exec.Command(bash, "-p", "-c", launchScript, bash, s.Command)
	s.apply(cmd)
	cmd.Stdout, cmd.Stderr = pipe.input, pipe.input
	cmd.ExtraFiles = []*os.File{watcher.lifeline}
	// A new session is a new process group too, and has no terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = cmd.Start()
	pipe.input.Close()
	if err != nil {
		return Ending{}, err
	}
	ending, err := supervise(ctx, cmd, s.Timeout, pipe.ended)
	// A run that ends by itself may mean to leave a daemon, such as a build's or a database's.
	if s.EndStrays && (ending.TimedOut || ctx.Err() != nil) {
		watcher.killLeftovers()
	}
	return ending, err
}

// supervise waits for a started command, its timeout or ctx, and then ends its group.
func supervise(ctx context.Context, cmd *exec.Cmd, timeout time.Duration, outputEnded <-chan struct{}) (Ending, error) {
	began := time.Now()
	exited := make(chan struct{})
	var waitErr error
	go func() {
		waitErr = cmd.Wait()
		close(exited)
	}()
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}

	var result Ending
	select {
	case <-exited:
	case <-ctx.Done():
	case <-expired:
		result.TimedOut = true
	}
	result.Duration = time.Since(began)
	if !result.TimedOut && ctx.Err() == nil {
		select {
		case <-outputEnded:
		case <-time.After(flushTime):
		}
	}
	endGroup(cmd.Process.Pid)
	<-exited
	if cmd.ProcessState == nil {
		return Ending{}, waitErr
	}
	result.Exit = exitStatus(cmd.ProcessState)
	if result.TimedOut {
		result.Exit = TimedOutExit // even if the command caught TERM and exited 0
	}
	return result, nil
}

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// endGroup asks a process group to end, and kills what is left after graceTime.
func endGroup(group int) {
	gone := func(signal syscall.Signal) bool { return syscall.Kill(-group, signal) != nil }
	if gone(syscall.SIGTERM) {
		return
	}
	for deadline := time.Now().Add(graceTime); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if gone(0) {
			return
		}
	}
	gone(syscall.SIGKILL)
}

// A watcher is the process that cleans up if this one is killed. It is
// no child of the command, so the command's own `wait` and `kill 0` do not see it.
type watcher struct {
	cmd      *exec.Cmd
	lifeline *os.File
}

func startWatcher(bash, mark string) (watcher, error) {
	input, lifeline, err := os.Pipe()
	if err != nil {
		return watcher{}, err
	}
	defer input.Close()
	cmd := exec.Command(bash, "-p", "-c", watchScript, bash, mark)
	cmd.Stdin = input
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		lifeline.Close()
		return watcher{}, err
	}
	return watcher{cmd, lifeline}, nil
}

// killLeftovers has the watcher kill what bears the mark, once the group has ended.
func (w watcher) killLeftovers() {
	_, _ = w.lifeline.WriteString("\n")
	w.lifeline.Close()
	_ = w.cmd.Wait()
}

func (w watcher) dismiss() {
	// Kill the watcher before closing its input: the group's ID may have been reused by now.
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
	w.lifeline.Close()
}
