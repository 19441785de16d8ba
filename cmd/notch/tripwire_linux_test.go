package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The kernel holds the shipped program at each system call that writes, and asks the test what to do
// (seccomp_unotify(2)). So notch has no fault points of its own, and none of its writes can be overlooked.

// watched are the calls by which a file changes. Go makes a pipe before it starts any program.
var watched = map[uint32]string{
	unix.SYS_WRITE: "write", unix.SYS_PWRITE64: "write", unix.SYS_FSYNC: "fsync", unix.SYS_TRUNCATE: "truncate", unix.SYS_FTRUNCATE: "truncate",
	unix.SYS_MKDIRAT: "mkdir", unix.SYS_RENAMEAT: "rename", unix.SYS_RENAMEAT2: "rename", unix.SYS_UNLINKAT: "unlink", unix.SYS_PIPE2: "spawn",
}

// systemCall is a watched call that waits for its answer.
type systemCall struct {
	name, file string
	// own is false for a call by a program that notch has started.
	own bool
}

type answer int

const (
	proceed answer = iota
	kill
	noSpace
)

// tripwireMain becomes the program that its arguments name, once it has sent the filter's listener to descriptor 3.
func tripwireMain() { panic(execWatched(os.Args[1:])) }

// execWatched returns only if it fails.
func execWatched(args []string) error {
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}}
	for number := range watched {
		filter = append(filter,
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, Jf: 1, K: number},
			unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	program, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]})))
	if errno != 0 {
		return errno
	}
	if err := unix.Sendmsg(3, []byte{0}, unix.UnixRights(int(listener)), nil, 0); err != nil {
		return err
	}
	if err := unix.Close(3); err != nil {
		return err
	}
	return unix.Exec(program, args, os.Environ())
}

// errNoTripwire means that this kernel, or the sandbox around it, has no such filter.
var errNoTripwire = errors.New("system calls cannot be intercepted here")

// intercept runs a command, with tripwire as its program, until it and all that it has started are gone.
func intercept(command *exec.Cmd, decide func(systemCall) answer) (output string, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(pair[0])
	var said bytes.Buffer
	command.Stdout, command.Stderr, command.ExtraFiles = &said, &said, []*os.File{os.NewFile(uintptr(pair[1]), "tripwire")}
	err = command.Start()
	command.ExtraFiles[0].Close()
	if err != nil {
		return "", err
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	listener, found := receiveDescriptor(pair[0])
	if !found {
		<-ended
		return said.String(), errNoTripwire
	}
	defer unix.Close(listener)
	for serve(listener, command.Process, decide) {
	}
	err = <-ended
	return said.String(), err
}

func receiveDescriptor(socket int) (int, bool) {
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if errors.Is(err, unix.EINTR) {
		return receiveDescriptor(socket)
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if len(messages) == 0 {
		return 0, false
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	return descriptors[0], err == nil
}

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id                   uint64
	thread, _, number, _ uint32
	_                    uint64
	arguments            [6]uint64
}

type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// serve answers one call, and reports whether any process is left to make another.
func serve(listener int, notch *os.Process, decide func(systemCall) answer) bool {
	waiting := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
	if _, err := unix.Poll(waiting, -1); err != nil || waiting[0].Revents&unix.POLLIN == 0 {
		return errors.Is(err, unix.EINTR) || waiting[0].Revents&unix.POLLHUP == 0
	}
	var n notification
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno != 0 {
		return true // its caller has been interrupted
	}
	reply := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	if call, onDisk := describeCall(n, notch); onDisk {
		switch decide(call) {
		case kill:
			_ = notch.Kill()
			reply = response{id: n.id, errno: -int32(syscall.EINTR)}
		case noSpace:
			reply = response{id: n.id, errno: -int32(syscall.ENOSPC)}
		case proceed:
		}
	}
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply)))
	return true
}

// describeCall reports false for a write to a pipe, a socket or a device.
func describeCall(n notification, notch *os.Process) (systemCall, bool) {
	call := systemCall{name: watched[n.number]}
	if call.name == "write" || call.name == "fsync" {
		call.file, _ = os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", n.thread, n.arguments[0]))
		if !strings.HasPrefix(call.file, "/") || strings.HasPrefix(call.file, "/dev/null") {
			return call, false
		}
	}
	_, err := os.Stat(fmt.Sprintf("/proc/%d/task/%d", notch.Pid, n.thread))
	call.own = err == nil
	return call, true
}

func canIntercept() bool {
	_, err := intercept(exec.Command("tripwire", "true"), func(systemCall) answer { return proceed })
	return !errors.Is(err, errNoTripwire)
}
