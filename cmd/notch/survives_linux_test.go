package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"
)

var (
	faultStride = flag.Int("fault-stride", 5, "try one fault point in this many; 1 tries them all")
	insideGit   = flag.Bool("inside-git", false, "also fill the disk at each of git's own writes")
)

// trial is one command, made to fail at one point after another, each time from the same start.
type trial struct {
	*testscript.TestScript
	arguments []string
	// want is what it comes to when nothing goes wrong.
	want     string
	failures []string
}

// point is where a fault begins: at the call of that number, among those of notch or of all its processes.
type point struct {
	systemCall
	number int
	fault  answer
}

// survives runs notch with these arguments. Before that it kills it at each write and each start of a program,
// and fills the disk there. After each fault the same command must come to the same end, and audit must pass.
func survives(ts *testscript.TestScript, arguments []string) {
	t := &trial{TestScript: ts, arguments: arguments}
	t.shell(`rm -rf "$WORK/.saved"; mkdir "$WORK/.saved"; cd "$WORK"; cp -a * .saved`)
	t.restore()
	points, total := t.survey()
	t.want = outcome(ts)
	// The last is always tried: it is the nearest to a command that has finished.
	for i := len(points) - 1; i >= 0; i -= *faultStride {
		t.restore()
		t.fail(points[i])
	}
	if len(t.failures) > 0 {
		ts.Fatalf("%d of %d faults were not survived:\n%s", len(t.failures), len(points), strings.Join(t.failures, "\n"))
	}
	t.restore()
	_ = t.run()
	ts.Logf("survived: %d calls, %d fault points", total, len(points))
}

func (t *trial) shell(script string) {
	if output, err := t.command("sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", script, err, output)
	}
}

func (t *trial) command(program string, arguments ...string) *exec.Cmd {
	return scriptProcess(t.TestScript, program, arguments...)
}

func (t *trial) restore() { t.shell(`cd "$WORK"; rm -rf *; cp -a .saved/* .`) }

func (t *trial) run() error { return t.Exec("notch", t.arguments...) }

func (t *trial) intercept(decide func(systemCall) answer) (string, int) {
	command := t.command("tripwire", append([]string{"notch"}, t.arguments...)...)
	output, err := intercept(command, decide)
	if _, ran := errors.AsType[*exec.ExitError](err); !ran {
		t.Check(err)
	}
	return output, command.ProcessState.ExitCode()
}

// survey runs the command whole, and returns the points that differ. Two kills with no change on disk between
// them leave the same files, so one stands for both. The same goes for a disk that fills between two writes.
func (t *trial) survey() (points []point, own int) {
	all, last, fullSince := 0, listing(t.TestScript), true
	output, status := t.intercept(func(call systemCall) answer {
		all++
		if call.own {
			own++
			if now := listing(t.TestScript); now != last {
				points, last = append(points, point{call, own, kill}), now
			}
		}
		if call.takesSpace() && strings.HasPrefix(cmp.Or(call.file, t.Getenv("REPO")), t.Getenv("WORK")) && !strings.HasPrefix(call.file, t.Getenv("TMPDIR")) && (call.own || fullSince || *insideGit) {
			points, fullSince = append(points, point{call, all, noSpace}), false
		}
		fullSince = fullSince || call.own && call.name == "spawn"
		return proceed
	})
	if len(points) == 0 || status != 0 && status != 4 {
		t.Fatalf("with no fault it exits %d, after %d writes: %s", status, len(points), output)
	}
	return points, own
}

func (c systemCall) takesSpace() bool { return c.name == "write" || c.name == "mkdir" }

// fail runs the command into one fault, and then again.
func (t *trial) fail(p point) {
	calls := 0
	first, _ := t.intercept(func(call systemCall) answer {
		if call.own || p.fault == noSpace {
			calls++
		}
		if calls >= p.number && (p.fault == kill && call.own || p.fault == noSpace && call.takesSpace()) {
			return p.fault
		}
		return proceed
	})
	again, _ := t.command("notch", t.arguments...).CombinedOutput()
	audit, err := t.command("notch", "audit").CombinedOutput()
	if got := outcome(t.TestScript); got != t.want || err != nil {
		fault := map[answer]string{kill: "a kill", noSpace: "a full disk"}[p.fault]
		t.failures = append(t.failures, fmt.Sprintf("after %s at call %d (%s %s):\n%s\nagain:\n%s\naudit:\n%s\n%s", fault, p.number, p.name, p.file, first, again, audit, diff.Diff("want", []byte(t.want), "got", []byte(got))))
	}
}
