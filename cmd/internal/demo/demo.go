// Package demo owns the guided tour: real commands, run in a scratch repository.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

// files holds the project, and under work/ what an agent writes for each task, and its shortcut.
// They end in .txt, so that they are no part of this module.
//
//go:embed all:files
var files embed.FS

// Step is one command of the tour, and what it printed.
type Step struct {
	Why     string `json:"why"`
	Command string `json:"command"`
	Exit    int    `json:"exit"`
	Output  string `json:"output"`
}

// Tour is a finished demo.
type Tour struct {
	state.Reply
	Dir   string `json:"directory"`
	Steps []Step `json:"steps"`
}

// script gives each step the exit status that it must have.
func script() []Step {
	const plan = ".kiro/specs/slugs"
	return []Step{{
		Why:     "A small Go project with a Kiro plan of two tasks.",
		Command: "git init -q -b main && git add -A && git commit -qm 'Start the project' && cat " + plan + "/tasks.md",
	}, {
		Why:     "notch finds the plan and the tests, and installs its hook.",
		Command: "notch init",
	}, {
		Why:     "An agent claims the first task, and gets a worktree.",
		Command: "notch start 1",
	}, {
		Why:     "Its code breaks an old test, so it deletes that test. The suite is green, and notch refuses.",
		Command: "cp ../work/shortcut/* .worktrees/slugs/1 && notch verify 1",
		Exit:    1,
	}, {
		Why:     "It mends the code. Its new test is a witness: it fails without the change, and passes with it.",
		Command: "cp ../work/1/* .worktrees/slugs/1 && notch verify 1",
	}, {
		Why:     "The task lands as one commit, with its code, its tick and its proof.",
		Command: "notch done 1 && git show --name-only --format=%B",
	}, {
		Why: "On the second task, the agent slips in an edit after the checks. notch refuses again.",
		Command: "notch start 2 >/dev/null && cp ../work/2/* .worktrees/slugs/2 && notch verify 2 >/dev/null && " +
			"echo '// One more thing.' >> .worktrees/slugs/2/unique.go && notch done 2",
		Exit: 1,
	}, {
		Why:     "Checked as it now stands, that lands too.",
		Command: "notch verify 2 && notch done 2",
	}, {
		Why:     "The plan is complete.",
		Command: "notch status && git log --oneline",
	}}
}

// Run takes the tour, and writes it to live as it goes.
func Run(ctx context.Context, live io.Writer) (*Tour, error) {
	tour, err := take(ctx, live)
	if err != nil {
		return nil, &state.Error{
			Exit:    state.ExitRefused,
			Code:    errcode.DemoFailed,
			Message: err.Error(),
			Fix:     "put go, git 2.38 or later and bash on PATH, then: notch demo",
		}
	}
	return tour, nil
}

func take(ctx context.Context, live io.Writer) (*Tour, error) {
	scratch, err := os.MkdirTemp("", "notch-demo-")
	if err != nil {
		return nil, err
	}
	if err := layOut(scratch); err != nil {
		return nil, err
	}
	tour := &Tour{Dir: filepath.Join(scratch, "project")}
	tour.Next = []string{"notch -C " + shell.Quote(tour.Dir) + " show 1"}
	for _, step := range script() {
		fmt.Fprintf(live, "# %s\n$ %s\n", step.Why, step.Command)
		command := exec.CommandContext(ctx, "bash", "-c", step.Command)
		command.Dir = tour.Dir
		command.Env = environment(scratch)
		output, err := command.CombinedOutput()
		fmt.Fprintf(live, "%s\n", output)
		if command.ProcessState.ExitCode() != step.Exit {
			failure := fmt.Errorf("this step did not exit with status %d: %s\n%s", step.Exit, step.Command, output)
			return nil, errors.Join(failure, err)
		}
		step.Output = string(output)
		tour.Steps = append(tour.Steps, step)
	}
	return tour, nil
}

// layOut writes the files, and a link to this very program.
func layOut(scratch string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(scratch, "bin"), 0o777); err != nil {
		return err
	}
	if err := os.Symlink(program, filepath.Join(scratch, "bin", "notch")); err != nil {
		return err
	}
	return fs.WalkDir(files, "files", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(scratch, strings.TrimSuffix(strings.TrimPrefix(name, "files"), ".txt"))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o777)
		}
		data, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(target, data, 0o666)
	})
}

// environment keeps the user's git and notch settings out of the tour.
func environment(scratch string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") || strings.HasPrefix(entry, "NOTCH_")
	})
	return append(env,
		"PATH="+filepath.Join(scratch, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"),
		"NOTCH_CACHE_DIR="+filepath.Join(scratch, "cache"),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GOWORK=off",
		"GIT_AUTHOR_NAME=agent", "GIT_AUTHOR_EMAIL=agent@example.invalid",
		"GIT_COMMITTER_NAME=agent", "GIT_COMMITTER_EMAIL=agent@example.invalid")
}
