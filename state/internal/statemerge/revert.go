package statemerge

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
)

// Revert settles a plan's state files for `git revert`. Base is the commit to undo, Theirs its parent, and Ours HEAD.
// A task whose journal has grown since keeps its records and its mark, and every note stays.
// In the result, a nil file is one to delete.
func Revert(location plan.Location, inputs Inputs) (Result, error) {
	m := &merger{Inputs: inputs, Location: location, ahead: map[plan.ID]int{}}
	m.Files = map[string][]byte{}
	m.noteJournals(inputs.Theirs, -1)
	m.noteJournals(inputs.Ours, 1)
	for _, file := range inputs.Theirs.Changed {
		if !location.Owns(file) {
			continue
		}
		if err := m.revertFile(file); err != nil {
			return Result{}, err
		}
	}
	return m.Result, nil
}

func (m *merger) revertFile(file string) error {
	v, err := m.read(file)
	_, changedSince := slices.BinarySearch(m.Ours.Changed, file)
	switch {
	case err != nil:
		return err
	case file == m.File:
		if v.ours != nil && v.theirs != nil {
			return m.planFile(v)
		}
	case file == m.Discoveries():
		m.Files[file] = union(versions{ours: v.theirs, theirs: v.ours})
	case m.belongsToLaterWork(file), changedSince && (path.Ext(file) != ".md" || invariant.IsSummary(m.Location, file)):
		m.Files[file] = v.ours
	case path.Ext(file) == ".toml":
		// Later journals may need the workflow.
		m.Files[file] = v.ours
		if v.ours == nil {
			m.Files[file] = v.theirs
		}
	default:
		m.Files[file] = v.theirs
	}
	return nil
}

// belongsToLaterWork reports whether the file is a page of a task whose journal has grown since the commit.
func (m *merger) belongsToLaterWork(file string) bool {
	for id, lead := range m.ahead {
		own := "task-" + strings.ReplaceAll(string(id), ".", "-")
		isPage := strings.HasPrefix(path.Base(file), own+"_") || strings.HasPrefix(path.Base(file), own+"-review-")
		if lead > 0 && isPage {
			return true
		}
	}
	return false
}
