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
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Workflow returns a built-in workflow, or one from a .toml file of the repository.
func (r *Repo) Workflow(name string) (*flow.Workflow, error) {
	name = cmp.Or(name, flow.DefaultWorkflow)
	source, builtin := flow.Builtin(name)
	if !builtin {
		var err error
		if source, err = r.Read(name); limit.Exceeded(err) != nil {
			return nil, BadWorkflow(name, limit.TooLarge(limit.Settings))
		} else if err != nil || !IsWorkflowFile(name) {
			return nil, UnknownWorkflow(name).WithFix("set workflow = %q in %s", flow.DefaultWorkflow, config.FileName)
		}
	}
	w, err := r.Memo.Workflow(source)
	if err == nil {
		err = KnownLintRules(w)
	}
	if err != nil {
		return nil, BadWorkflow(name, err)
	}
	return w, nil
}

func IsWorkflowFile(name string) bool { return strings.HasSuffix(name, ".toml") && fs.ValidPath(name) }

func UnknownWorkflow(name string) *fault.Error {
	return fault.BadInput(errcode.UnknownWorkflow, "there is no workflow %q. Name one of %s, or a .toml file of the repository", name, prose.SomeOf(flow.Builtins()))
}

func BadWorkflow(name string, err error) error {
	return fault.BadInput(errcode.BadWorkflow, "%s: %v", name, err).WithFix("edit %s", shell.Operand(name))
}

func KnownLintRules(w *flow.Workflow) error {
	unknown := slices.DeleteFunc(Codes(slices.Concat(w.Lint, w.Refuse)), func(c plan.Code) bool { return slices.Contains(plan.LintCodes(), c) })
	if len(unknown) == 0 {
		return nil
	}
	return fmt.Errorf("%q is not a lint rule; these are: %s", unknown[0], prose.SomeOf(plan.LintCodes()))
}

func Codes(names []string) []plan.Code {
	list := make([]plan.Code, len(names))
	for i, name := range names {
		list[i] = plan.Code(name)
	}
	return list
}
