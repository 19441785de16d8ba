package setup

import (
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/charset"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
)

// Workflow is a workflow, built in or a project's own.
type Workflow struct {
	// Name is what notch.toml calls it: a built-in name, or a path.
	Name    string               `json:"name"`
	Summary string               `json:"summary"`
	Builtin bool                 `json:"builtin"`
	Stages  []reply.Stage        `json:"stages"`
	Flaws   []reply.WorkflowFlaw `json:"flaws"`
	// Source is its TOML. Only ShowWorkflow gives it.
	Source string `json:"source,omitempty"`
}

// WorkflowsResult is a list of workflows.
type WorkflowsResult struct {
	reply.Reply
	Workflows []Workflow `json:"workflows"`
}

// Workflows returns the built-in workflows, and the files that notch.toml names. It needs no repository.
func Workflows(options repo.Options) (*WorkflowsResult, error) {
	result, err := inspectAll(options, slices.Concat(flow.Builtins(), ownWorkflows(options)))
	if err == nil {
		result.Next = []string{"notch workflow show quick"}
	}
	return result, err
}

// ShowWorkflow returns one definition with its text.
func ShowWorkflow(options repo.Options, name string) (*WorkflowsResult, error) {
	source, err := workflowSource(options, name)
	if err != nil {
		return nil, reply.Explain(err)
	}
	result, err := inspectAll(options, []string{name})
	if err == nil {
		source, _ = charset.Decode(source) // inspectAll has read it
		result.Workflows[0].Source, result.Next = string(source), []string{"notch workflow check FILE"}
	}
	return result, err
}

// CheckWorkflows fails, with every flaw in its details, unless the named definitions are sound. With none named it takes those of notch.toml.
func CheckWorkflows(options repo.Options, names ...string) (*WorkflowsResult, error) {
	if len(names) == 0 {
		if names = ownWorkflows(options); len(names) == 0 {
			return nil, reply.Explain(fault.BadInput(errcode.Usage, "name a definition: notch.toml names no file of its own").WithFix("notch workflow check FILE"))
		}
	}
	result, err := inspectAll(options, names)
	if err != nil {
		return nil, err
	}
	var flaws []reply.WorkflowFlaw
	for _, w := range result.Workflows {
		flaws = append(flaws, w.Flaws...)
	}
	if len(flaws) > 0 {
		return nil, reply.Detailed(fault.Refused(flaws[0].Code, "%s is not sound", flaws[0].File).WithFix("edit %s", shell.Operand(flaws[0].File)), reply.ErrorDetails{Flaws: flaws})
	}
	result.Next = []string{"notch next"}
	return result, nil
}

func inspectAll(options repo.Options, names []string) (*WorkflowsResult, error) {
	result := &WorkflowsResult{}
	for _, name := range names {
		source, err := workflowSource(options, name)
		if err != nil {
			return nil, reply.Explain(err)
		}
		w, flaws, err := flow.Inspect(source)
		if err != nil {
			return nil, reply.Explain(repo.BadWorkflow(name, err))
		}
		if err := repo.KnownLintRules(w); err != nil {
			flaws = append(flaws, flow.Flaw{Code: errcode.Invalid, Message: err.Error()})
		}
		d := Workflow{Name: name, Summary: w.Summary, Builtin: slices.Contains(flow.Builtins(), name), Stages: []reply.Stage{}, Flaws: []reply.WorkflowFlaw{}}
		for _, stage := range w.Stages {
			d.Stages = append(d.Stages, reply.Stage(stage.Name))
		}
		for _, flaw := range flaws {
			d.Flaws = append(d.Flaws, reply.WorkflowFlaw{File: name, Code: flaw.Code, Message: flaw.Message})
		}
		result.Workflows = append(result.Workflows, d)
	}
	return result, nil
}

// ownWorkflows returns the files that notch.toml names, if there is one.
func ownWorkflows(options repo.Options) []string {
	r, err := repo.Open(options)
	if err != nil {
		return nil
	}
	var names []string
	for _, name := range append([]string{""}, r.Config.Overridden()...) {
		if file := r.Config.For(name).Workflow; repo.IsWorkflowFile(file) && !slices.Contains(names, file) {
			names = append(names, file)
		}
	}
	return names
}

// workflowSource reads a built-in definition, a file that notch.toml names, or one named from the working directory.
func workflowSource(options repo.Options, name string) ([]byte, error) {
	if source, builtin := flow.Builtin(name); builtin {
		return source, nil
	}
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(options.Dir, name)
	}
	// A name from notch.toml is a path of home, and held to it.
	if r, err := repo.Open(options); err == nil && slices.Contains(ownWorkflows(options), name) {
		if err := r.Confine(name); err != nil {
			return nil, err
		}
	}
	source, err := limit.ReadNamed(path, limit.Settings)
	if r, openErr := repo.Open(options); err != nil && openErr == nil && repo.IsWorkflowFile(name) {
		source, err = r.Read(name)
	}
	if err != nil {
		return nil, repo.UnknownWorkflow(name).WithFix("notch workflow list")
	}
	return source, nil
}
