// Package setup holds the commands that come before and after the work on a plan: init, new, lint, workflow and
// archive.
package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/process"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/detect"
	"github.com/notch/notch/state/internal/plan/layouts"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
)

// InitRequest sets a repository up. Its fields fill in what notch.toml lacks, and overwrite nothing.
type InitRequest struct {
	Workflow string
	Test     string
}

// InitResult is what Init found and did.
type InitResult struct {
	reply.Reply
	// Root is the absolute path of the checkout that holds notch.toml.
	Root string `json:"root"`
	// Wrote is false when notch.toml was there and needed nothing.
	Wrote    bool     `json:"wrote_config"`
	Workflow string   `json:"workflow"`
	Patterns []string `json:"patterns"`
	Plans    []string `json:"plans"`
	Layouts  []Layout `json:"layouts"`
	// Projects holds the kinds of project that were recognised, such as "Go".
	Projects []string          `json:"projects"`
	Checks   []ConfiguredCheck `json:"checks"`
	// Uncovered holds the parts of the repository that the detected test command leaves out.
	Uncovered []Uncovered `json:"uncovered"`
}

// Uncovered is a project in the repository whose tests no check runs.
type Uncovered struct {
	Folder string `json:"folder"`
	Kind   string `json:"kind"`
	Why    string `json:"why"`
}

// ConfiguredCheck is one command under [checks].
type ConfiguredCheck struct {
	Name    reply.Gate `json:"name"`
	Command string     `json:"command"`
	// Why says what the command was detected from. It is empty for a command of the user's.
	Why string `json:"why,omitempty"`
}

// Init finds plans and checks and writes notch.toml. It commits nothing, and keeps every edit to an existing file.
func Init(ctx context.Context, r *repo.Repo, request InitRequest) (*InitResult, error) {
	return explained(initialize(ctx, r, request))
}

// explained gives a command's failure a code and a fix.
func explained[R reply.Result](result R, err error) (none R, _ error) {
	if err != nil {
		return none, reply.Explain(err)
	}
	return result, nil
}

// initializer holds what Init has found in the repository, and the result so far.
type initializer struct {
	survey   layouts.Survey
	named    string // the pattern that --plan asks for
	detected detect.Detected
	result   *InitResult
}

func initialize(ctx context.Context, r *repo.Repo, request InitRequest) (*InitResult, error) {
	if err := r.RequireGit(ctx); err != nil {
		return nil, err
	}
	if r.ConfigErr != nil {
		return nil, r.ConfigErr
	}
	if _, err := r.Workflow(cmp.Or(request.Workflow, r.Config.For("").Workflow)); err != nil {
		return nil, err
	}
	head, err := r.Home.AskHead(ctx)
	if err != nil {
		return nil, err
	}
	folder, _ := disk.Within(r.Here.Root, r.Dir)
	detected := detect.Checks(os.DirFS(r.Home.Root), folder)
	result := &InitResult{
		Root: r.Home.Root, Projects: append([]string{}, detected.Kinds...),
		Plans: []string{}, Layouts: []Layout{}, Checks: []ConfiguredCheck{}, Uncovered: []Uncovered{},
	}
	in := initializer{detected: detected, result: result}
	if err := in.findPlans(ctx, r); err != nil {
		return nil, err
	}
	if err := in.writeConfig(r, request); err != nil {
		return nil, err
	}
	configured, err := repo.Open(r.Options)
	if err != nil {
		return nil, err
	}
	in.listChecks(configured.Config.For(""))
	if err := in.listPlans(configured); err != nil {
		return nil, err
	}
	in.advise(configured)
	if head.Commit == "" {
		in.note("The repository has no commit yet, and a task starts from one.")
		result.Next = slices.Insert(result.Next, 0, repo.FirstCommit)
	}
	return result, nil
}

func (in *initializer) note(format string, args ...any) {
	in.result.Notes = append(in.result.Notes, fmt.Sprintf(format, args...))
}

// writeConfig writes the first notch.toml, or adds to it the settings of the request that it lacks.
func (in *initializer) writeConfig(r *repo.Repo, request InitRequest) error {
	if !r.HasConfig {
		return in.writeFirstConfig(r, request)
	}
	data, err := r.Read(config.FileName)
	if err != nil {
		return err
	}
	data, err = in.withNamed(r, data)
	if err != nil {
		return err
	}
	settings := r.Config.For("")
	for _, key := range []struct {
		name, value, asked string
		set                func([]byte, string) ([]byte, error)
	}{
		{"workflow", settings.Workflow, request.Workflow, config.SetWorkflow},
		{"checks.test", settings.Checks.Test, request.Test, config.SetTest},
	} {
		switch {
		case key.asked == "" || key.asked == key.value:
		case key.value != "":
			in.note("%s already sets %s, which is left as it is. Edit the file to change it.",
				config.FileName, key.name)
		default:
			data, err = key.set(data, key.asked)
			if err != nil {
				return err
			}
			in.result.Wrote = true
		}
	}
	if !in.result.Wrote {
		return nil
	}
	return r.Replace(config.FileName, data)
}

// writeFirstConfig writes a notch.toml with the plans and checks that were detected.
func (in *initializer) writeFirstConfig(r *repo.Repo, request InitRequest) error {
	first := config.Initial{
		Workflow: request.Workflow, Plans: in.firstPatterns(r),
		Checks: in.detected.Checks, Smoke: in.detected.Smoke,
	}
	first.Checks.Test = cmp.Or(request.Test, first.Checks.Test)
	if request.Test == "" {
		for _, gap := range in.detected.Uncovered {
			part := fmt.Sprintf("%s in %q: %s", gap.Kind, gap.Folder, gap.Why)
			first.Uncovered = append(first.Uncovered, part)
		}
	}
	data, err := renderSuggesting(r, first)
	if err != nil {
		return err
	}
	in.result.Wrote = true
	return r.Replace(config.FileName, data)
}

// listChecks says what each check is and why, and what they leave out.
func (in *initializer) listChecks(settings config.Settings) {
	var absent []string
	for _, c := range runner.AllConfigured(settings) {
		listed := ConfiguredCheck{Name: reply.Gate(c.Name), Command: c.Command}
		if c.Command == in.detected.Checks.Command(string(c.Name)) {
			listed.Why = in.detected.Why[c.Name]
			absent = append(absent, notOnPath(c.Command)...)
		}
		in.result.Checks = append(in.result.Checks, listed)
	}
	if len(absent) > 0 {
		slices.Sort(absent)
		in.note("Not on PATH: %s. Install what is missing, or change the commands in %s.",
			prose.SomeOf(slices.Compact(absent)), config.FileName)
	}
	// notch cannot know what a user's own test command covers.
	if settings.Checks.Test == in.detected.Checks.Test {
		for _, gap := range in.detected.Uncovered {
			in.result.Uncovered = append(in.result.Uncovered, Uncovered(gap))
		}
	}
}

func notOnPath(command string) []string {
	return slices.DeleteFunc(check.Programs(command), func(program string) bool {
		_, found := process.Find(program)
		return found || slices.Contains([]string{"cd", "exit", "test"}, program)
	})
}

// advise says what notch.toml still lacks.
func (in *initializer) advise(r *repo.Repo) {
	settings := r.Config.For("")
	folder, inside := disk.Within(r.Home.Root, r.Path(settings.WorktreeDir))
	if inside && (settings.Worktrees == nil || *settings.Worktrees) {
		for _, advice := range detect.HidingAdvice(os.DirFS(r.Home.Root), folder) {
			in.note("%s", advice)
		}
		if slices.Contains(in.detected.Nested, "go.work") {
			in.note(`Worktrees inside the repository confuse go.work. `+
				`Put them outside it: worktree_dir = "../%s-worktrees" in %s.`,
				filepath.Base(r.Home.Root), config.FileName)
		}
	}
	if settings.Checks.Test == "" || in.result.Wrote {
		for _, why := range in.detected.Unread {
			in.note("%s, so no check was taken from it.", why)
		}
	}
	if settings.Checks.Test == "" {
		in.note("Found no test command, and no task can be proven without one.")
		command := "notch init --test " + shell.Quote(cmp.Or(in.detected.Checks.Test, "COMMAND"))
		in.result.Next = slices.Insert(in.result.Next, 0, command)
	}
}
