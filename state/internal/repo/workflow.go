package repo

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/lint"
)

// Workflow returns a built-in workflow, or one from a .toml file of the repository.
func (r *Repo) Workflow(name string) (*workflow.Workflow, error) {
	name = cmp.Or(name, workflow.DefaultWorkflow)
	source, builtin := workflow.Builtin(name)
	if !builtin {
		var err error
		source, err = r.Read(name)
		if limit.Exceeded(err) != nil {
			return nil, BadWorkflow(name, limit.TooLarge(limit.Settings))
		}
		if err != nil || !IsWorkflowFile(name) {
			return nil, UnknownWorkflow(name).
				WithFix("set workflow = %q in %s", workflow.DefaultWorkflow, config.FileName)
		}
	}
	w, err := r.Memo.Workflow(source)
	if err != nil {
		return nil, BadWorkflow(name, err)
	}
	if err := KnownLintRules(w); err != nil {
		return nil, BadWorkflow(name, err)
	}
	return w, nil
}

// IsWorkflowFile reports whether a workflow's name is the path of a file in the repository.
func IsWorkflowFile(name string) bool { return strings.HasSuffix(name, ".toml") && fs.ValidPath(name) }

// UnknownWorkflow is the refusal of a name that is no workflow's. The caller adds the fix.
func UnknownWorkflow(name string) *fault.Error {
	return fault.BadInput(errcode.UnknownWorkflow,
		"there is no workflow %q. Name one of %s, or a .toml file of the repository",
		name, prose.SomeOf(workflow.Builtins()))
}

// BadWorkflow is the refusal of a workflow's definition.
func BadWorkflow(name string, err error) error {
	return fault.BadInput(errcode.BadWorkflow, "%s: %v", name, err).WithFix("edit %s", shell.Operand(name))
}

// KnownLintRules returns an error if the workflow names a lint rule that does not exist.
func KnownLintRules(w *workflow.Workflow) error {
	for _, code := range Codes(slices.Concat(w.Lint, w.Refuse)) {
		if !slices.Contains(lint.Codes(), code) {
			return fmt.Errorf("%q is not a lint rule; these are: %s", code, prose.SomeOf(lint.Codes()))
		}
	}
	return nil
}

// Codes returns a workflow's names of lint rules as codes.
func Codes(names []string) []plan.Code {
	list := make([]plan.Code, len(names))
	for i, name := range names {
		list[i] = plan.Code(name)
	}
	return list
}
