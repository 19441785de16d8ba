package setup

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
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
	// Projects holds the kinds of project that were recognised, such as "Go".
	Projects []string          `json:"projects"`
	Checks   []ConfiguredCheck `json:"checks"`
}

// ConfiguredCheck is one command under [checks].
type ConfiguredCheck struct {
	Name    reply.Gate `json:"name"`
	Command string     `json:"command"`
}

// Init finds plans and checks and writes notch.toml. It commits nothing, and keeps every edit to an existing file.
func Init(ctx context.Context, r *repo.Repo, request InitRequest) (*InitResult, error) {
	result, err := initialize(ctx, r, request)
	if err != nil {
		return nil, reply.Explain(err)
	}
	return result, nil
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
	patterns, err := store.DetectPlans(ctx, r)
	if err != nil {
		return nil, err
	}
	folder, _ := disk.Within(r.Here.Root, r.Dir)
	detected := config.Detect(os.DirFS(r.Home.Root), folder)
	result := &InitResult{Root: r.Home.Root, Projects: append([]string{}, detected.Kinds...), Plans: []string{}, Checks: []ConfiguredCheck{}}
	if err := writeConfig(r, request, patterns, detected, result); err != nil {
		return nil, err
	}
	configured, err := repo.Open(r.Options)
	if err != nil {
		return nil, err
	}
	if err := describeInit(configured, result, patterns, detected); err != nil {
		return nil, err
	}
	if head.Commit == "" {
		result.Notes = append(result.Notes, "The repository has no commit yet, and a task starts from one.")
		result.Next = slices.Insert(result.Next, 0, repo.FirstCommit)
	}
	return result, nil
}

func writeConfig(r *repo.Repo, request InitRequest, patterns []string, detected config.Detected, result *InitResult) error {
	if !r.HasConfig {
		first := config.Initial{Workflow: request.Workflow, Plans: patterns, Checks: detected.Checks, Smoke: detected.Smoke}
		first.Checks.Test = cmp.Or(request.Test, first.Checks.Test)
		if len(patterns) == 0 {
			first.Plans = plan.Patterns()[:1]
		}
		result.Wrote = true
		return r.Replace(config.FileName, config.Render(first))
	}
	data, err := r.Read(config.FileName)
	current := r.Config.For("")
	for _, key := range []struct {
		name, current, asked string
		set                  func([]byte, string) ([]byte, error)
	}{
		{"workflow", current.Workflow, request.Workflow, config.SetWorkflow},
		{"checks.test", current.Checks.Test, request.Test, config.SetTest},
	} {
		switch {
		case err != nil || key.asked == "" || key.asked == key.current:
		case key.current != "":
			result.Notes = append(result.Notes, config.FileName+" already sets "+key.name+", which is left as it is. Edit the file to change it.")
		default:
			data, err = key.set(data, key.asked)
			result.Wrote = true
		}
	}
	if err != nil || !result.Wrote {
		return err
	}
	return r.Replace(config.FileName, data)
}

// describeInit says what notch.toml now governs, and what it lacks.
func describeInit(r *repo.Repo, result *InitResult, detectedPatterns []string, detected config.Detected) error {
	settings := r.Config.For("")
	result.Patterns = r.Patterns()
	var workflows []string
	for _, name := range []flow.CheckName{
		flow.CheckSetup, flow.CheckFormat, flow.CheckLint, flow.CheckTest, flow.CheckBuild, flow.CheckIntegration,
		flow.CheckSmoke, flow.E2ESetup, flow.CheckE2E, flow.E2ETeardown,
	} {
		if command := runner.Configured(settings, name); command != "" {
			result.Checks = append(result.Checks, ConfiguredCheck{Name: reply.Gate(name), Command: command})
		}
	}
	plans, err := r.GovernedPlans()
	for _, location := range plans {
		result.Plans = append(result.Plans, location.File)
		if s, err := store.Load(r, store.Choice{Location: location}); err == nil && !slices.Contains(workflows, s.Workflow.Name) {
			workflows = append(workflows, s.Workflow.Name)
		}
	}
	result.Workflow = cmp.Or(settings.Workflow, strings.Join(workflows, ", "), flow.DefaultWorkflow)
	for _, pattern := range detectedPatterns {
		if found, _ := r.Discover(pattern); len(found) > 0 && !slices.Contains(plans, found[0]) {
			result.Notes = append(result.Notes, "Plans match "+pattern+", which is not under plans in "+config.FileName+".")
		}
	}
	if _, inside := disk.Within(r.Home.Root, r.Path(settings.WorktreeDir)); inside && len(detected.Nested) > 0 && (settings.Worktrees == nil || *settings.Worktrees) {
		result.Notes = append(result.Notes, "Worktrees inside the repository confuse "+prose.SomeOf(detected.Nested)+
			`. Put them outside it: worktree_dir = "../`+filepath.Base(r.Home.Root)+`-worktrees" in `+config.FileName+".")
	}
	switch len(plans) {
	case 0:
		result.Next = []string{store.NoPlan(r).Fix}
	case 1:
		result.Next = []string{"notch next"}
	default:
		result.Next = []string{"notch status"}
	}
	if settings.Checks.Test == "" || result.Wrote {
		for _, why := range detected.Unread {
			result.Notes = append(result.Notes, why+", so no check was taken from it.")
		}
	}
	if settings.Checks.Test == "" {
		result.Notes = append(result.Notes, "Found no test command, and no task can be proven without one.")
		result.Next = slices.Insert(result.Next, 0, "notch init --test "+shell.Quote(cmp.Or(detected.Checks.Test, "COMMAND")))
	}
	return err
}
