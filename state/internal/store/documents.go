package store

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/scaffold"
)

// Beside returns the path of a file that is named from the plan's folder.
func (s *Snapshot) Beside(name string) string { return path.Join(path.Dir(s.File), name) }

func (s *Snapshot) Lacks(name string) bool { return !s.Repo.Exists(s.Beside(name)) }

// DocumentNames returns the files that must lie beside the plan; documents, their paths.
func (s *Snapshot) DocumentNames() []string {
	if s.Settings.Documents != nil {
		return s.Settings.Documents
	}
	return s.Workflow.Documents
}

func (s *Snapshot) Documents() []string {
	var paths []string
	for _, name := range s.DocumentNames() {
		paths = append(paths, s.Beside(name))
	}
	return paths
}

func (s *Snapshot) RequireDocuments() error {
	missing := slices.DeleteFunc(s.Documents(), s.Repo.Exists)
	if len(missing) == 0 {
		return nil
	}
	return fault.Refused(errcode.MissingDocument, "no task starts while a required document is missing: %s", prose.SomeOf(missing)).
		WithFix("write %s, then: notch next", shell.Operand(missing[0]))
}

// RuleFiles returns the files that say how a task is judged.
func (s *Snapshot) RuleFiles() []string {
	if repo.IsWorkflowFile(s.Settings.Workflow) {
		return []string{config.FileName, s.Settings.Workflow}
	}
	return []string{config.FileName}
}

// InputFiles returns the files, other than the plan, that a task needs in its base commit.
func (s *Snapshot) InputFiles() []string { return append(s.RuleFiles(), s.Documents()...) }

// Request returns what the plan was written to achieve, or "".
func (s *Snapshot) Request() string { return scaffold.Value(s.Plan.FrontMatter, scaffold.RequestKey) }

// declaredWorkflow returns the workflow that the plan's front matter names, or "".
// Other tools use that key too, so a name that notch lacks gets a note and is no error.
func (s *Snapshot) declaredWorkflow() string {
	name := scaffold.Value(s.Plan.FrontMatter, scaffold.WorkflowKey)
	if _, builtin := flow.Builtin(strings.ToLower(name)); builtin {
		return strings.ToLower(name)
	} else if name == "" || repo.IsWorkflowFile(name) {
		return name
	}
	s.Note("%s names the workflow %.40q, which is ignored: notch has %s.", s.File, name, prose.SomeOf(flow.Builtins()))
	return ""
}
