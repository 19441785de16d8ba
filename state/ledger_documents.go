package state

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
)

// beside returns the path of a file that is named from the plan's folder.
func (l *ledger) beside(name string) string { return path.Join(path.Dir(l.File), name) }

func (l *ledger) lacks(name string) bool { return !l.repo.exists(l.beside(name)) }

// documentNames returns the files that must lie beside the plan; documents, their paths.
func (l *ledger) documentNames() []string {
	if l.settings.Documents != nil {
		return l.settings.Documents
	}
	return l.workflow.Documents
}

func (l *ledger) documents() []string {
	var paths []string
	for _, name := range l.documentNames() {
		paths = append(paths, l.beside(name))
	}
	return paths
}

func (l *ledger) requireDocuments() error {
	missing := slices.DeleteFunc(l.documents(), l.repo.exists)
	if len(missing) == 0 {
		return nil
	}
	return fault.New(fault.Refused, "missing_document", "no task starts while a required document is missing: %s", someOf(missing)).
		WithFix("write %s, then: notch next", shell.Operand(missing[0]))
}

// readingList returns the documents beside the plan. Where none is required, the usual ones are still worth reading.
func (l *ledger) readingList() []string {
	names := l.companions()
	for _, name := range slices.Concat(l.documentNames(), []string{"requirements.md", "design.md", "spec.md", "plan.md", "proposal.md"}) {
		if !l.lacks(name) && !slices.Contains(names, l.beside(name)) && l.beside(name) != l.File {
			names = append(names, l.beside(name))
		}
	}
	for i, name := range names {
		names[i] = l.repo.path(name)
	}
	return names
}

// companions returns the documents that the plan was written from, as slash paths of home: the
// REQUESTS.md of a PROGRESS.md, or the design that shares its name with a <name>.md.
func (l *ledger) companions() []string {
	names := []string{"REQUESTS.md"}
	if path.Dir(l.File) != l.StateDir {
		design := strings.TrimSuffix(strings.TrimSuffix(l.Name, "-plan"), "-implementation") + "-design.md"
		names = []string{design, "../specs/" + design}
	}
	var files []string
	for _, name := range names {
		if !l.lacks(name) {
			files = append(files, l.beside(name))
		}
	}
	return files
}
