package state

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// InitRequest sets a repository up. Its fields fill in what notch.toml lacks, and overwrite nothing.
type InitRequest struct {
	Workflow string
	Test     string
}

// InitResult is what Init found and did.
type InitResult struct {
	Reply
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
	Name    Gate   `json:"name"`
	Command string `json:"command"`
}

// Init finds plans and checks and writes notch.toml. It commits nothing, and keeps every edit to an existing file.
func (r *Repo) Init(request InitRequest) (*InitResult, error) {
	setup, err := r.init(request)
	if err != nil {
		return nil, explain(err)
	}
	return setup, nil
}

func (r *Repo) init(request InitRequest) (*InitResult, error) {
	if err := cmp.Or(r.requireGit(), r.configErr); err != nil {
		return nil, err
	}
	if _, err := r.workflow(cmp.Or(request.Workflow, r.config.For("").Workflow)); err != nil {
		return nil, err
	}
	head, err := r.home.AskHead()
	if err != nil {
		return nil, err
	}
	patterns, err := r.detectPlans()
	if err != nil {
		return nil, err
	}
	folder, _ := within(r.here.Root, r.dir)
	detected := config.Detect(os.DirFS(r.home.Root), folder)
	setup := &InitResult{Root: r.home.Root, Projects: append([]string{}, detected.Kinds...), Plans: []string{}, Checks: []ConfiguredCheck{}}
	if err := r.writeConfig(request, patterns, detected, setup); err != nil {
		return nil, err
	}
	configured, err := Open(r.options)
	if err != nil {
		return nil, err
	}
	if err := configured.report(setup, patterns, detected); err != nil {
		return nil, err
	}
	if head.Commit == "" {
		setup.Notes = append(setup.Notes, "The repository has no commit yet, and a task starts from one.")
		setup.Next = slices.Insert(setup.Next, 0, firstCommit)
	}
	return setup, nil
}

func (r *Repo) writeConfig(request InitRequest, patterns []string, detected config.Detected, setup *InitResult) error {
	if !r.hasConfig {
		first := config.Initial{Workflow: request.Workflow, Plans: patterns, Checks: detected.Checks, Smoke: detected.Smoke}
		first.Checks.Test = cmp.Or(request.Test, first.Checks.Test)
		if len(patterns) == 0 {
			first.Plans = plan.Patterns()[:1]
		}
		setup.Wrote = true
		return r.replace(config.FileName, config.Render(first))
	}
	data, err := r.read(config.FileName)
	current := r.config.For("")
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
			setup.Notes = append(setup.Notes, config.FileName+" already sets "+key.name+", which is left as it is. Edit the file to change it.")
		default:
			data, err = key.set(data, key.asked)
			setup.Wrote = true
		}
	}
	if err != nil || !setup.Wrote {
		return err
	}
	return r.replace(config.FileName, data)
}

// report says what notch.toml now governs, and what it lacks.
func (r *Repo) report(setup *InitResult, detectedPatterns []string, detected config.Detected) error {
	settings := r.config.For("")
	setup.Patterns = r.patterns()
	var workflows []string
	for _, name := range []flow.CheckName{"setup", "format", "lint", "test", "build", "integration", "smoke", "e2e_setup", "e2e", "e2e_teardown"} {
		if command := configured(settings, name); command != "" {
			setup.Checks = append(setup.Checks, ConfiguredCheck{Name: Gate(name), Command: command})
		}
	}
	plans, err := plan.Discover(os.DirFS(r.home.Root), r.patterns())
	for _, location := range plans {
		setup.Plans = append(setup.Plans, location.File)
		if l, err := r.load(choice{Location: location}); err == nil && !slices.Contains(workflows, l.workflow.Name) {
			workflows = append(workflows, l.workflow.Name)
		}
	}
	setup.Workflow = cmp.Or(settings.Workflow, strings.Join(workflows, ", "), flow.DefaultWorkflow)
	for _, pattern := range detectedPatterns {
		if found, _ := plan.Discover(os.DirFS(r.home.Root), []string{pattern}); len(found) > 0 && !slices.Contains(plans, found[0]) {
			setup.Notes = append(setup.Notes, "Plans match "+pattern+", which is not under plans in "+config.FileName+".")
		}
	}
	if _, inside := within(r.home.Root, r.path(settings.WorktreeDir)); inside && len(detected.Nested) > 0 && (settings.Worktrees == nil || *settings.Worktrees) {
		setup.Notes = append(setup.Notes, "Worktrees inside the repository confuse "+someOf(detected.Nested)+
			`. Put them outside it: worktree_dir = "../`+filepath.Base(r.home.Root)+`-worktrees" in `+config.FileName+".")
	}
	switch len(plans) {
	case 0:
		setup.Next = []string{r.noPlan().Fix}
	case 1:
		setup.Next = []string{"notch next"}
	default:
		setup.Next = []string{"notch status"}
	}
	if settings.Checks.Test == "" {
		setup.Notes = append(setup.Notes, "Found no test command, and no task can be proven without one.")
		setup.Next = slices.Insert(setup.Next, 0, "notch init --test "+shell.Quote(cmp.Or(detected.Checks.Test, "COMMAND")))
	}
	return err
}
