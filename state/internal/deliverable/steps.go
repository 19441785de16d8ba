package deliverable

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Step is one task of a JSON plan.
type Step struct {
	ID          string
	Title       string
	Description string
	// File is the step's own file, in the same fs.FS as the list, or "" if it has none.
	File      string
	Files     []string
	DependsOn []string
	// Criteria say when the step has converged.
	Criteria []string
}

// entry is a step as it was written. Its members come from its own file, overridden by those in the list.
type entry struct {
	Step
	members object
	// filed holds only the members from the step's own file.
	filed object
}

// list is a JSON plan, and the problems that prevent running its steps in order.
type list struct {
	name     string
	top      object
	written  int
	entries  []entry
	problems []string
}

// Steps returns the tasks of the JSON plan at name, each after those that it depends on and otherwise as written.
// The plan's "tasks" (or "task_ids") holds objects or IDs; .task/<id>.json beside it fills in what they lack.
func Steps(fsys fs.FS, name string) ([]Step, error) {
	name = path.Clean(name)
	top, err := readObject(fsys, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	l := readList(fsys, name, top)
	if len(l.problems) > 0 {
		return nil, fmt.Errorf("%s: %s", name, l.problems[0])
	}
	steps := make([]Step, len(l.entries))
	for i, e := range l.entries {
		steps[i] = e.Step
	}
	return steps, nil
}

func readObject(fsys fs.FS, name string) (object, error) {
	data, err := readText(fsys, name)
	if err != nil {
		return nil, err
	}
	return parseObject(data)
}

func stepFile(list, id string) string { return path.Join(path.Dir(list), ".task", id+".json") }

func readList(fsys fs.FS, name string, top object) *list {
	l := &list{name: name, top: top}
	var items []json.RawMessage
	if json.Unmarshal(top.get("tasks", "task_ids"), &items) != nil || len(items) == 0 {
		l.problems = []string{`"tasks" must be a list of tasks, and is missing or empty`}
	}
	l.written = len(items)
	seen := map[string]bool{}
	for i, item := range items {
		e, err := readEntry(fsys, name, item)
		if err == nil && seen[strings.ToLower(e.ID)] {
			err = fmt.Errorf("an earlier task has the ID %s too", e.ID)
		}
		if err != nil {
			l.problems = append(l.problems, fmt.Sprintf("task %d: %v", i+1, err))
			continue
		}
		seen[strings.ToLower(e.ID)] = true
		l.entries = append(l.entries, e)
	}
	if len(l.problems) == 0 {
		l.order()
	}
	return l
}

func readEntry(fsys fs.FS, list string, item json.RawMessage) (entry, error) {
	e := entry{members: object{}}
	inline := asObject(item)
	e.ID = text(item)
	if inline != nil {
		e.ID = text(inline.get("task_id", "id"))
	}
	if err := requireID(e.ID); err != nil {
		return e, err
	}
	file := stepFile(list, e.ID)
	if _, err := fs.Stat(fsys, file); !errors.Is(err, fs.ErrNotExist) {
		e.members, err = readObject(fsys, file)
		if err != nil {
			return e, fmt.Errorf("%s: %w", file, err)
		}
		if id := text(e.members.get("task_id", "id")); id != "" && !strings.EqualFold(id, e.ID) {
			return e, fmt.Errorf("%s holds the task %.64q", file, id)
		}
		e.File, e.filed = file, maps.Clone(e.members)
	}
	maps.Copy(e.members, inline)
	e.Title = text(e.members.get("title"))
	e.Description = text(e.members.get("description"))
	e.Files = texts(e.members.get("files"), "path", "file")
	e.DependsOn = texts(e.members.get("depends_on", "dependencies", "deps"), "task_id", "id")
	e.Criteria = e.members.criteria()
	return e, nil
}

func (o object) criteria() []string {
	list := o.get("convergence_criteria", "convergence", "acceptance_criteria", "acceptance")
	return texts(list, "criteria", "text", "description")
}

// requireID admits only an ID that is safe as a file's name and as a command's argument.
func requireID(id string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	switch {
	case id == "":
		return errors.New(`it has no "task_id"`)
	case len(id) > 64 || strings.ContainsFunc(id, odd) || strings.Trim(id, "-.") != id:
		return fmt.Errorf("%.64q cannot be an ID; use letters, digits and -, as in TASK-001", id)
	}
	return nil
}

// order puts each entry after its dependencies, and names those that are unknown or form a cycle.
func (l *list) order() {
	byID := map[string]*entry{}
	for i := range l.entries {
		byID[strings.ToLower(l.entries[i].ID)] = &l.entries[i]
	}
	var ordered []entry
	var trail []string
	cyclic := false
	placed := map[*entry]bool{} // false while its dependencies are being placed
	var place func(*entry)
	place = func(e *entry) {
		if done, visited := placed[e]; visited {
			// One cycle is named, since each may be as long as the list.
			if !done && !cyclic {
				cyclic = true
				cycle := strings.Join(trail[slices.Index(trail, e.ID):], " → ")
				l.problems = append(l.problems, "the dependencies form a cycle: "+cycle+" → "+e.ID)
			}
			return
		}
		placed[e] = false
		trail = append(trail, e.ID)
		for i, id := range e.DependsOn {
			if before := byID[strings.ToLower(id)]; before != nil {
				e.DependsOn[i] = before.ID
				place(before)
			} else {
				l.problems = append(l.problems,
					fmt.Sprintf("%s depends on %.64q, which is no task of this plan", e.ID, id))
			}
		}
		placed[e] = true
		trail = trail[:len(trail)-1]
		ordered = append(ordered, *e)
	}
	for i := range l.entries {
		place(&l.entries[i])
	}
	l.entries = ordered
}

func (r *StepRules) check(l *list) []string {
	var problems []string
	if l.written > 0 && (l.written < r.Min || r.Max > 0 && l.written > r.Max) {
		problems = append(problems, fmt.Sprintf("it needs %s tasks, and has %d", r.countRange(), l.written))
	}
	problems = append(problems, l.problems...)
	for _, field := range r.Shared {
		if isEmpty(l.top.get(field)) && slices.ContainsFunc(l.entries, func(e entry) bool { return !e.has(field) }) {
			problems = append(problems,
				fmt.Sprintf("the field %q is needed at the top level, or else in each task", field))
		}
	}
	for _, e := range l.entries {
		for _, field := range r.Fields {
			if !e.has(field) {
				problems = append(problems, fmt.Sprintf("%s: the field %q is missing or empty", e.ID, field))
			}
		}
		if problem := e.fileProblem(); r.Files && problem != "" {
			problems = append(problems, fmt.Sprintf("%s: its file %s %s", e.ID, stepFile(l.name, e.ID), problem))
		}
	}
	return problems
}

// fileProblem says why the step's own file is missing or disagrees with the list, or returns "".
func (e entry) fileProblem() string {
	filed := e.filed.criteria()
	switch {
	case e.File == "":
		return "does not exist"
	case len(e.filed) == 0, len(filed) == 0 && len(e.Criteria) > 0:
		return "must hold the task's whole object, with its criteria"
	case !slices.Equal(foldedSet(filed), foldedSet(e.Criteria)):
		return "has other criteria than the list"
	}
	return ""
}

func foldedSet(texts []string) []string {
	set := make([]string, len(texts))
	for i, text := range texts {
		set[i] = Fold(text)
	}
	slices.Sort(set)
	return slices.Compact(set)
}

func (e entry) has(field string) bool {
	if Fold(field) == Fold("convergence_criteria") {
		return slices.ContainsFunc(e.Criteria, func(text string) bool { return !isPlaceholder(words(text)) })
	}
	return !isEmpty(e.members.get(field))
}
