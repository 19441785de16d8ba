package state

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/charset"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Workflow is a workflow, built in or a project's own.
type Workflow struct {
	// Name is what notch.toml calls it: a built-in name, or a path.
	Name    string         `json:"name"`
	Summary string         `json:"summary"`
	Builtin bool           `json:"builtin"`
	Stages  []Stage        `json:"stages"`
	Flaws   []WorkflowFlaw `json:"flaws"`
	// Source is its TOML. Only ShowWorkflow gives it.
	Source string `json:"source,omitempty"`
}

// WorkflowFlaw is something wrong with a definition: unknown_key, unreachable_stage, unbounded_loop, no_gate or invalid.
type WorkflowFlaw struct {
	File    string `json:"file"`
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// WorkflowsResult is a list of workflows.
type WorkflowsResult struct {
	Reply
	Workflows []Workflow `json:"workflows"`
}

// Workflows returns the built-in workflows, and the files that notch.toml names. It needs no repository.
func Workflows(options Options) (*WorkflowsResult, error) {
	result, err := inspectAll(options, slices.Concat(flow.Builtins(), ownWorkflows(options)))
	if err == nil {
		result.Next = []string{"notch workflow show quick"}
	}
	return result, err
}

// ShowWorkflow returns one definition with its text.
func ShowWorkflow(options Options, name string) (*WorkflowsResult, error) {
	source, err := workflowSource(options, name)
	if err != nil {
		return nil, explain(err)
	}
	result, err := inspectAll(options, []string{name})
	if err == nil {
		source, _ = charset.Decode(source) // inspectAll has read it
		result.Workflows[0].Source, result.Next = string(source), []string{"notch workflow check FILE"}
	}
	return result, err
}

// CheckWorkflows fails, with every flaw in its details, unless the named definitions are sound. With none named it takes those of notch.toml.
func CheckWorkflows(options Options, names ...string) (*WorkflowsResult, error) {
	if len(names) == 0 {
		if names = ownWorkflows(options); len(names) == 0 {
			return nil, explain(fault.New(fault.BadInput, "usage", "name a definition: notch.toml names no file of its own").WithFix("notch workflow check FILE"))
		}
	}
	result, err := inspectAll(options, names)
	if err != nil {
		return nil, err
	}
	var flaws []WorkflowFlaw
	for _, w := range result.Workflows {
		flaws = append(flaws, w.Flaws...)
	}
	if len(flaws) > 0 {
		return nil, detailed(fault.New(fault.Refused, flaws[0].Code, "%s is not sound", flaws[0].File).WithFix("edit %s", shell.Operand(flaws[0].File)), ErrorDetails{Flaws: flaws})
	}
	result.Next = []string{"notch next"}
	return result, nil
}

func inspectAll(options Options, names []string) (*WorkflowsResult, error) {
	result := &WorkflowsResult{}
	for _, name := range names {
		source, err := workflowSource(options, name)
		if err != nil {
			return nil, explain(err)
		}
		w, flaws, err := flow.Inspect(source)
		if err != nil {
			return nil, explain(badWorkflow(name, err))
		}
		if err := knownLintRules(w); err != nil {
			flaws = append(flaws, flow.Flaw{Code: flow.Invalid, Message: err.Error()})
		}
		d := Workflow{Name: name, Summary: w.Summary, Builtin: slices.Contains(flow.Builtins(), name), Stages: []Stage{}, Flaws: []WorkflowFlaw{}}
		for _, stage := range w.Stages {
			d.Stages = append(d.Stages, Stage(stage.Name))
		}
		for _, flaw := range flaws {
			d.Flaws = append(d.Flaws, WorkflowFlaw{File: name, Code: flaw.Code, Message: flaw.Message})
		}
		result.Workflows = append(result.Workflows, d)
	}
	return result, nil
}

// ownWorkflows returns the files that notch.toml names, if there is one.
func ownWorkflows(options Options) []string {
	r, err := Open(options)
	if err != nil {
		return nil
	}
	var names []string
	for _, name := range append([]string{""}, r.config.Overridden()...) {
		if file := r.config.For(name).Workflow; isWorkflowFile(file) && !slices.Contains(names, file) {
			names = append(names, file)
		}
	}
	return names
}

// workflowSource reads a built-in definition, a file that notch.toml names, or one named from the working directory.
func workflowSource(options Options, name string) ([]byte, error) {
	if source, builtin := flow.Builtin(name); builtin {
		return source, nil
	}
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(options.Dir, name)
	}
	// A name from notch.toml is a path of home, and held to it.
	if r, err := Open(options); err == nil && slices.Contains(ownWorkflows(options), name) {
		if err := r.confine(name); err != nil {
			return nil, err
		}
	}
	source, err := limit.ReadNamed(path, limit.Settings)
	if r, openErr := Open(options); err != nil && openErr == nil && isWorkflowFile(name) {
		source, err = r.read(name)
	}
	if err != nil {
		return nil, unknownWorkflow(name).WithFix("notch workflow list")
	}
	return source, nil
}

func unknownWorkflow(name string) *fault.Error {
	return fault.New(fault.BadInput, "unknown_workflow", "there is no workflow %q. Name one of %s, or a .toml file of the repository", name, someOf(flow.Builtins()))
}

func badWorkflow(name string, err error) error {
	return fault.New(fault.BadInput, "bad_workflow", "%s: %v", name, err).WithFix("edit %s", shell.Operand(name))
}

func knownLintRules(w *flow.Workflow) error {
	unknown := slices.DeleteFunc(codes(slices.Concat(w.Lint, w.Refuse)), func(c plan.Code) bool { return slices.Contains(plan.LintCodes(), c) })
	if len(unknown) == 0 {
		return nil
	}
	return fmt.Errorf("%q is not a lint rule; these are: %s", unknown[0], someOf(plan.LintCodes()))
}
