package setup

import (
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/charset"
	"github.com/notch/notch/state/internal/flow/workflow"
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
	files := findWorkflows(options)
	return files.inspect(slices.Concat(workflow.Builtins(), files.own), "notch workflow show quick")
}

// ShowWorkflow returns one definition with its text.
func ShowWorkflow(options repo.Options, name string) (*WorkflowsResult, error) {
	source, err := findWorkflows(options).read(name)
	if err != nil {
		return nil, reply.Explain(err)
	}
	w, err := inspectWorkflow(name, source)
	if err != nil {
		return nil, reply.Explain(err)
	}
	source, _ = charset.Decode(source) // inspectWorkflow has decoded it too
	w.Source = string(source)
	return &WorkflowsResult{reply.Reply{Next: []string{"notch workflow check FILE"}}, []Workflow{w}}, nil
}

// CheckWorkflows fails, with every flaw in its details, unless the named definitions are sound.
// With none named it takes those of notch.toml.
func CheckWorkflows(options repo.Options, names ...string) (*WorkflowsResult, error) {
	files := findWorkflows(options)
	if len(names) == 0 {
		names = files.own
	}
	if len(names) == 0 {
		return nil, reply.Explain(fault.BadInput(errcode.Usage,
			"name a definition: notch.toml names no file of its own").WithFix("notch workflow check FILE"))
	}
	result, err := files.inspect(names, "notch next")
	if err != nil {
		return nil, err
	}
	var flaws []reply.WorkflowFlaw
	for _, w := range result.Workflows {
		flaws = append(flaws, w.Flaws...)
	}
	if len(flaws) > 0 {
		file := flaws[0].File
		refusal := fault.Refused(flaws[0].Code, "%s is not sound", file).WithFix("edit %s", shell.Operand(file))
		return nil, reply.Detailed(refusal, reply.ErrorDetails{Flaws: flaws})
	}
	return result, nil
}

// workflowFiles finds definitions by their names.
type workflowFiles struct {
	dir  string     // the working directory
	repo *repo.Repo // nil if none can be opened
	own  []string   // the files that notch.toml names
}

func findWorkflows(options repo.Options) workflowFiles {
	r, err := repo.Open(options)
	if err != nil {
		return workflowFiles{dir: options.Dir}
	}
	var own []string
	for _, name := range append([]string{""}, r.Config.Overridden()...) {
		if file := r.Config.For(name).Workflow; repo.IsWorkflowFile(file) && !slices.Contains(own, file) {
			own = append(own, file)
		}
	}
	return workflowFiles{dir: options.Dir, repo: r, own: own}
}

// inspect describes the named definitions, in a reply that suggests the command next.
func (f workflowFiles) inspect(names []string, next string) (*WorkflowsResult, error) {
	result := &WorkflowsResult{Reply: reply.Reply{Next: []string{next}}}
	for _, name := range names {
		source, err := f.read(name)
		if err != nil {
			return nil, reply.Explain(err)
		}
		w, err := inspectWorkflow(name, source)
		if err != nil {
			return nil, reply.Explain(err)
		}
		result.Workflows = append(result.Workflows, w)
	}
	return result, nil
}

// read returns a built-in definition, a file named from the working directory, or else one named from home.
func (f workflowFiles) read(name string) ([]byte, error) {
	if source, builtin := workflow.Builtin(name); builtin {
		return source, nil
	}
	// A path from notch.toml is relative to home, and must not lead outside it.
	if slices.Contains(f.own, name) {
		if err := f.repo.Confine(name); err != nil {
			return nil, err
		}
	}
	file := name
	if !filepath.IsAbs(name) {
		file = filepath.Join(f.dir, name)
	}
	source, err := limit.ReadNamed(file, limit.Settings)
	if err != nil && f.repo != nil && repo.IsWorkflowFile(name) {
		source, err = f.repo.Read(name)
	}
	if err != nil {
		return nil, repo.UnknownWorkflow(name).WithFix("notch workflow list")
	}
	return source, nil
}

func inspectWorkflow(name string, source []byte) (Workflow, error) {
	definition, flaws, err := workflow.Inspect(source)
	if err != nil {
		return Workflow{}, repo.BadWorkflow(name, err)
	}
	if err := repo.KnownLintRules(definition); err != nil {
		flaws = append(flaws, workflow.Flaw{Code: errcode.Invalid, Message: err.Error()})
	}
	w := Workflow{
		Name: name, Summary: definition.Summary, Builtin: slices.Contains(workflow.Builtins(), name),
		Stages: []reply.Stage{}, Flaws: []reply.WorkflowFlaw{},
	}
	for _, stage := range definition.Stages {
		w.Stages = append(w.Stages, reply.Stage(stage.Name))
	}
	for _, flaw := range flaws {
		w.Flaws = append(w.Flaws, reply.WorkflowFlaw{File: name, Code: flaw.Code, Message: flaw.Message})
	}
	return w, nil
}
