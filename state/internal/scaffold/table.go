package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/plan"
)

// Table is a list of tasks that was read from CSV. Every value in it is written to the plan.
type Table struct {
	// Notes say what could not be taken as written.
	Notes []string

	entries []*entry
	byID    map[string]*entry // by the ID as written, in lower case
}

type entry struct {
	Task
	row
	needs []*entry
	// taken holds the columns that the task's box and metadata show in full. The rest are quoted under it.
	taken []column
}

// Finding is what a row says that its task found.
type Finding struct {
	Task     string `json:"task_id"`
	Findings string `json:"findings"`
}

// ReadTable finds the columns by their names. It refuses a row that is no task, and a dependency on none.
func ReadTable(data []byte) (*Table, error) {
	rows, err := readRows(data)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || len(rows) > plan.MaxTasks {
		return nil, errorAt(1, "a plan has 1 to 100,000 tasks, and the table has %d rows", len(rows))
	}
	t := &Table{byID: map[string]*entry{}}
	for _, r := range rows {
		if err := t.add(r); err != nil {
			return nil, err
		}
	}
	t.replaceUnusableIDs()
	for _, e := range t.entries {
		if err := t.link(e); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *Table) note(line int, format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf("Line %d of the table: ", line)+fmt.Sprintf(format, args...))
}

func (t *Table) add(r row) error {
	opening, _, _ := strings.Cut(r.get(descriptionColumn), "\n")
	e := &entry{row: r, taken: []column{titleColumn, descriptionColumn, depsColumn}}
	e.ID = r.get(idColumn)
	e.Title = cmp.Or(r.get(titleColumn), fmt.Sprintf("%.80s", opening))
	if e.ID == "" || e.Title == "" {
		return errorAt(r.line, "a row needs an id, and a title or a description")
	}
	if first := t.byID[strings.ToLower(e.ID)]; first != nil {
		return errorAt(r.line, "the id %.64q is on line %d too", e.ID, first.line)
	}
	if r.overlong {
		t.note(r.line,
			"it has more values than the header has columns. They are kept, but check that none has shifted.")
	}
	role := strings.ToLower(r.get(roleColumn))
	if !strings.ContainsFunc(role, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' }) {
		e.Role = role
		e.taken = append(e.taken, roleColumn)
	}
	switch e.status() {
	case "completed", "complete", "done":
		e.done = true
		e.taken = append(e.taken, statusColumn)
	case "", "pending", "todo":
		e.taken = append(e.taken, statusColumn)
	case "failed", "blocked", "skipped":
	default:
		t.note(r.line, "the status %.40q counts as pending.", r.get(statusColumn))
	}
	for file := range strings.SplitSeq(r.get(scopeColumn), ";") {
		file = strings.TrimSpace(file)
		oneWord := sanitize(file) == file && len(strings.Fields(file)) == 1
		if oneWord && strings.ContainsAny(file, "/.") && !strings.ContainsAny(file, "`<:") {
			e.files = append(e.files, file)
		}
	}
	t.entries = append(t.entries, e)
	t.byID[strings.ToLower(e.ID)] = e
	return nil
}

func (e *entry) status() string { return strings.ToLower(strings.TrimSuffix(e.get(statusColumn), ".")) }

// replaceUnusableIDs gives a new ID to each row whose own a plan would not read, or would read as that of a subtask.
func (t *Table) replaceUnusableIDs() {
	next := 0
	for _, e := range t.entries {
		if t.usable(e.ID) {
			e.taken = append(e.taken, idColumn)
			continue
		}
		next++
		for t.byID["t"+strconv.Itoa(next)] != nil {
			next++
		}
		t.note(e.line, "the id %.64q cannot stand in a plan, so the task is T%d.", e.ID, next)
		e.ID = "T" + strconv.Itoa(next)
	}
}

func (t *Table) usable(id string) bool {
	// This comes first because it also bounds the ID's length.
	p, err := plan.Parse([]byte("- [ ] " + id + ". Title\n"))
	if err != nil || p.Positional || p.Task(plan.ID(id)) == nil {
		return false
	}
	for i := range id {
		if id[i] == '.' && t.byID[strings.ToLower(id[:i])] != nil {
			return false
		}
	}
	return true
}

func (t *Table) link(e *entry) error {
	for _, id := range list(e.get(depsColumn)) {
		before := t.byID[strings.ToLower(id)]
		if before == nil {
			return errorAt(e.line, "it depends on %.64q, and no row has that id", id)
		}
		e.needs = append(e.needs, before)
		e.DependsOn = append(e.DependsOn, before.ID)
	}
	// Context may name tasks of another table. It then stays among the quoted values.
	context := list(e.get(contextColumn))
	for _, id := range context {
		if from := t.byID[strings.ToLower(id)]; from != nil {
			e.ContextFrom = append(e.ContextFrom, from.ID)
		}
	}
	if len(e.ContextFrom) == len(context) {
		e.taken = append(e.taken, contextColumn)
	}
	return nil
}

// FitsRoles reports whether every row has a role that the template has.
func (t *Table) FitsRoles(template *Template) bool {
	return !slices.ContainsFunc(t.entries, func(e *entry) bool {
		return !slices.ContainsFunc(template.Tasks, func(task Task) bool { return task.Role == e.Role })
	})
}

// Findings returns those of the rows that have any.
func (t *Table) Findings() []Finding {
	var findings []Finding
	for _, e := range t.entries {
		if text := e.get(findingsColumn); text != "" {
			findings = append(findings, Finding{e.ID, text})
		}
	}
	return findings
}

// Plan returns the text of a plan with the table's tasks. A row inherits Produces from the template's task with the
// same role and the same ID or phase. Rows that failed or were skipped are blocked.
func (t *Table) Plan(name string, template *Template) (string, error) {
	var b strings.Builder
	b.WriteString("# " + name + "\n")
	entries, phased := t.inWaves()
	blocked := map[plan.ID]string{}
	for i, e := range entries {
		if phased && (i == 0 || e.wave() != entries[i-1].wave()) {
			fmt.Fprintf(&b, "\n## Phase %d\n", e.wave())
		}
		b.WriteString("\n" + e.task(template).markdown(template.number(i)))
		// A row that was skipped for a failed dependency waits for that anyway.
		waits := slices.ContainsFunc(e.needs, func(before *entry) bool { return !before.done })
		if status := e.status(); status == "failed" || status == "blocked" || status == "skipped" && !waits {
			reason := fmt.Sprintf("%s before the import: %.200s", status, sanitize(e.get(errorColumn)))
			blocked[plan.ID(e.ID)] = strings.TrimSuffix(reason, ": ")
		}
	}
	p, err := plan.Parse([]byte(b.String()))
	if err != nil {
		return "", err
	}
	if faults := p.Errors(); len(faults) > 0 {
		after := sort.Search(len(p.Tasks), func(i int) bool { return p.Tasks[i].Line > faults[0].Line })
		return "", errorAt(entries[max(0, after-1)].line, "%s", faults[0].Message)
	}
	return typeset.AllowLongLines(string(p.SetBlocks(nil, blocked))), nil
}

func (e *entry) task(template *Template) Task {
	task := e.Task
	for _, model := range template.Tasks {
		samePhase := model.Phase != "" && strings.EqualFold(model.Phase, e.get(phaseColumn))
		if model.Role == e.Role && (strings.EqualFold(model.ID, e.ID) || samePhase) {
			task.Produces = model.Produces
		}
	}
	paragraphs := []string{e.get(descriptionColumn)}
	for _, c := range e.cells {
		if !slices.Contains(e.taken, c.column) || c.value != e.get(c.column) {
			paragraphs = append(paragraphs, c.name+": "+c.value)
		}
	}
	task.Description = strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
	return task
}

// wave is 0 for a row without one.
func (e *entry) wave() int {
	n, _ := strconv.Atoi(e.get(waveColumn))
	return max(n, 0)
}

// inWaves returns the entries in the order of their waves, if the waves agree with the dependencies and add an ordering
// that those lack. Otherwise it returns them as written, and false.
func (t *Table) inWaves() (entries []*entry, saysMore bool) {
	for _, e := range t.entries {
		latest := 0
		for _, before := range e.needs {
			latest = max(latest, before.wave())
		}
		if e.wave() <= latest {
			return t.entries, false
		}
		saysMore = saysMore || e.wave() > latest+1
	}
	if !saysMore {
		return t.entries, false
	}
	return slices.SortedStableFunc(slices.Values(t.entries), func(a, b *entry) int { return a.wave() - b.wave() }), true
}

// Summary counts the tasks, and those that were completed.
func (t *Table) Summary() string {
	done := 0
	for _, e := range t.entries {
		if e.done {
			done++
		}
	}
	return fmt.Sprintf("Tasks: %d, of which %d were completed and are ticked as unproven.", len(t.entries), done)
}
