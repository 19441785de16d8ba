// Command bench times notch beside the other task tools that it finds on PATH, and prints the figures as Markdown.
//
// Every time is that of whole processes. The variants of a benchmark take turns, so that a busy host slows all alike.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// mostRounds keeps every round of a benchmark on a task of the one wave that is ready.
const mostRounds = waveWidth - 1

type options struct {
	program  string
	only     string
	largest  int
	rounds   int
	patience time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.program, "notch", "", "the `program` to time; else one is built from this clone")
	flag.StringVar(&o.only, "only", "", "run only the benchmarks whose name matches this `pattern`")
	flag.IntVar(&o.largest, "largest", 100_000, "skip the sizes above `N`, and shrink a benchmark that has none left")
	flag.IntVar(&o.rounds, "rounds", 15, fmt.Sprintf("timed runs of each variant, at most %d", mostRounds))
	flag.DurationVar(&o.patience, "patience", 20*time.Second,
		"a variant stops once its runs of one size have taken this long")
	flag.Parse()
	if err := run(o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(o options, out io.Writer) error {
	chosen, err := regexp.Compile(o.only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	if o.rounds < 1 || o.rounds > mostRounds || o.largest < 2*waveWidth {
		return fmt.Errorf("-rounds is from 1 to %d, and -largest at least %d", mostRounds, 2*waveWidth)
	}
	scratch, err := os.MkdirTemp("", "notch-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := isolate(scratch, o.program); err != nil {
		return err
	}
	var finished []results
	for _, c := range benchmarks() {
		if !chosen.MatchString(c.name) {
			continue
		}
		r, err := c.run(scratch, o)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		r.print(out)
		finished = append(finished, r)
	}
	if finished != nil {
		printTargets(out, finished)
		printGrowth(out, finished)
	}
	counted := chosen.MatchString(ceremonyName)
	if counted {
		if err := printCeremonies(out, scratch); err != nil {
			return err
		}
	}
	if chosen.MatchString(wholeTasksName) {
		return wholeTasks(scratch, o, out)
	}
	if finished == nil && !counted {
		return fmt.Errorf("no benchmark matches %q", o.only)
	}
	return nil
}

// isolate puts notch first on PATH, and keeps the user's settings and the tools' telemetry out of the runs.
func isolate(scratch, program string) error {
	bin := filepath.Join(scratch, "bin")
	if err := install(program, filepath.Join(bin, "notch")); err != nil {
		return err
	}
	if err := keepToolchains(); err != nil {
		return err
	}
	const gitConfig = "[user]\nname = bench\nemail = bench@example.invalid\n" +
		"[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
	return errors.Join(
		put(scratch, ".gitconfig", gitConfig),
		os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")),
		os.Setenv("HOME", scratch), os.Unsetenv("XDG_CONFIG_HOME"), os.Unsetenv("GIT_CONFIG_GLOBAL"),
		os.Unsetenv("NOTCH_ACTOR"), os.Unsetenv("NOTCH_PLAN"),
		os.Setenv("NOTCH_CACHE_DIR", filepath.Join(scratch, "cache")),
		os.Setenv("GIT_CONFIG_NOSYSTEM", "1"), os.Setenv("DO_NOT_TRACK", "1"), os.Setenv("OPENSPEC_TELEMETRY", "0"),
		os.Setenv("TASKMASTER_SKIP_AUTO_UPDATE", "1"))
}

// keepToolchains names what Go, Rust and npm keep under the user's home, before that is hidden.
func keepToolchains() error {
	home, homeErr := os.UserHomeDir()
	cache, cacheErr := os.UserCacheDir()
	config, configErr := os.UserConfigDir()
	if err := errors.Join(homeErr, cacheErr, configErr); err != nil {
		return err
	}
	for name, usual := range map[string]string{
		"GOPATH": filepath.Join(home, "go"), "GOCACHE": filepath.Join(cache, "go-build"),
		"GOENV":       filepath.Join(config, "go", "env"),
		"RUSTUP_HOME": filepath.Join(home, ".rustup"), "CARGO_HOME": filepath.Join(home, ".cargo"),
		"NPM_CONFIG_USERCONFIG": filepath.Join(home, ".npmrc"),
	} {
		if err := os.Setenv(name, cmp.Or(os.Getenv(name), usual)); err != nil {
			return err
		}
	}
	return nil
}

func install(program, to string) error {
	if program != "" {
		program, err := filepath.Abs(program)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		return os.Symlink(program, to)
	}
	build := exec.Command("go", "build", "-o", to, "github.com/notch/notch/cmd/notch")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build notch: %w: %s", err, output)
	}
	return nil
}
