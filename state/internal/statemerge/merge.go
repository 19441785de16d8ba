// Package statemerge owns the merging of a plan's state files, which git would merge
// by lines: the journals decide the marks, and boards merge by record. It does no I/O.
package statemerge

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
)

// Side is one version of the repository.
type Side struct {
	Read journal.ReadFile
	// Changed lists, in order, the paths at which it differs from the base.
	Changed []string
}

// Inputs is two versions and their base. Theirs is the one that others have too, so its records stay first.
type Inputs struct {
	Base         journal.ReadFile
	Ours, Theirs Side
	// Yield names the tasks whose journals and reviews give way to theirs, where the two have diverged.
	Yield     []plan.ID
	MergeText LineMerge
	Actor     string
	Now       time.Time
}

// LineMerge merges texts by lines.
type LineMerge = func(base, ours, theirs []byte) (merged []byte, clean bool, err error)

// Result is the outcome of merging a plan's state files.
type Result struct {
	// Files holds the merged content of the files that both sides changed, and of any that the merge itself changes.
	Files map[string][]byte
	// Diverged holds the tasks whose journals have gone different ways; Yielded, those that gave way.
	Diverged, Yielded []plan.ID
	// Conflicts holds each file that cannot be merged.
	Conflicts []Conflict
}

// Conflict is a file that a person must merge. Marked is its text with the markers, if it has any.
type Conflict struct {
	File, Why string
	Marked    []byte
}

// versions is one file on each side. A nil one is absent.
type versions struct{ base, ours, theirs []byte }

type merger struct {
	Inputs
	Result
	plan.Location
	// ahead says, for a task, whose journal is the longer: positive for ours.
	ahead map[plan.ID]int
}

// Plan merges the state files of one plan. It leaves out a file that either side lacks, which is git's to judge.
func Plan(location plan.Location, inputs Inputs) (Result, error) {
	m := &merger{Inputs: inputs, Location: location, ahead: map[plan.ID]int{}}
	m.Files = map[string][]byte{}
	var both []string
	for _, file := range inputs.Ours.Changed {
		if _, theirsToo := slices.BinarySearch(inputs.Theirs.Changed, file); theirsToo && location.Owns(file) {
			both = append(both, file)
		}
	}
	m.noteJournals(inputs.Ours, 1)
	m.noteJournals(inputs.Theirs, -1)
	// Task journals sort first, since merging them decides the marks and the reviews.
	slices.SortStableFunc(both, func(a, b string) int { return len(m.taskOf(b)) - len(m.taskOf(a)) })
	for _, file := range both {
		if err := m.file(file); err != nil {
			return Result{}, err
		}
	}
	err := m.voidOvertakenGate()
	return m.Result, err
}

func (m *merger) noteJournals(side Side, sign int) {
	for _, file := range side.Changed {
		if id := m.taskOf(file); id != "" {
			m.ahead[id] = sign
		}
	}
}

// taskOf returns the task whose journal the file is, or "".
func (m *merger) taskOf(file string) plan.ID {
	if id, isJournal := m.TaskOfJournal(file); isJournal {
		return id
	}
	return ""
}

func (m *merger) read(file string) (versions, error) {
	var texts [3][]byte
	for i, read := range []journal.ReadFile{m.Base, m.Ours.Read, m.Theirs.Read} {
		data, err := read(file)
		if err == nil {
			texts[i] = append([]byte{}, data...)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return versions{}, err
		}
	}
	return versions{texts[0], texts[1], texts[2]}, nil
}

func (m *merger) file(file string) error {
	v, err := m.read(file)
	switch {
	case err == nil && file == m.Discoveries() && (v.ours == nil) != (v.theirs == nil):
		// A revert has taken the board away, with the first task's commit.
		m.Files[file] = union(v)
	case err != nil || v.ours == nil || v.theirs == nil:
	case file == m.File:
		err = m.planFile(v)
	case file == m.Discoveries(), file == m.PlanJournal():
		m.Files[file] = union(v)
	case m.taskOf(file) != "":
		m.taskJournal(m.taskOf(file), v)
	case path.Dir(file) == m.ReviewDir():
		m.review(file, v)
	}
	return err
}

// review merges a review page by taking one side's: ours for the gate's report, and theirs for a task that yielded.
// Nothing is lost, since pages are generated from journals.
func (m *merger) review(file string, v versions) {
	name := path.Base(file)
	yielded := func(id plan.ID) bool {
		return strings.HasPrefix(name, "task-"+strings.ReplaceAll(string(id), ".", "-")+"-review-")
	}
	switch {
	case name == record.GateName:
		m.Files[file] = v.ours
	case slices.ContainsFunc(m.Yielded, yielded), len(m.Yielded) > 0 && strings.HasPrefix(name, "phase-"):
		m.Files[file] = v.theirs
	}
}
