package store

import (
	"path"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/scaffold"
)

// Beside returns the path of a file that is named from the plan's folder.
func (s *Snapshot) Beside(name string) string { return path.Join(path.Dir(s.File), name) }

// Lacks reports whether no file of that name lies beside the plan.
func (s *Snapshot) Lacks(name string) bool { return !s.Repo.Exists(s.Beside(name)) }

// DocumentNames returns the names of the files that must lie beside the plan.
func (s *Snapshot) DocumentNames() []string {
	if s.Settings.Documents != nil {
		return s.Settings.Documents
	}
	return s.Workflow.Documents
}

// Documents returns the paths of the files that must lie beside the plan.
func (s *Snapshot) Documents() []string {
	var paths []string
	for _, name := range s.DocumentNames() {
		paths = append(paths, s.Beside(name))
	}
	return paths
}

// RequireDocuments refuses a plan that lacks one of its documents.
func (s *Snapshot) RequireDocuments() error {
	missing := slices.DeleteFunc(s.Documents(), s.Repo.Exists)
	if len(missing) == 0 {
		return nil
	}
	return fault.Refused(errcode.MissingDocument, "no task starts while a required document is missing: %s",
		prose.SomeOf(missing)).WithFix("write %s, then: notch next", shell.Operand(missing[0]))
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
