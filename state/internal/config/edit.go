package config

import (
	"maps"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

// SetTest returns data with checks.test set to command and every other byte
// kept, or an error if that cannot be done.
func SetTest(data []byte, command string) ([]byte, error) {
	a := assignment{toml.Key{"checks"}, "test", command}
	return setShared(data, a, func(s *Settings) { s.Checks.Test = commandText(command) })
}

// SetWorkflow returns data with workflow set to name and every other byte kept,
// or an error if that cannot be done.
func SetWorkflow(data []byte, name string) ([]byte, error) {
	return setShared(data, assignment{nil, "workflow", name}, func(s *Settings) { s.Workflow = name })
}

// SetPlanWorkflow returns data with workflow set under [plan."<plan>"] and
// every other byte kept, or an error if that cannot be done.
func SetPlanWorkflow(data []byte, plan, workflow string) ([]byte, error) {
	if plan == "" || strings.Contains(plan, "/") {
		return nil, fault.BadInput(errcode.BadConfig, "%q is not the name of a plan", plan).
			WithFix("use the plan's name, not its path")
	}
	old, err := Parse(data)
	if err != nil {
		return nil, err
	}
	own := old.For(plan)
	own.Workflow = workflow
	want := &Config{Plans: old.Plans, shared: old.shared, overrides: maps.Clone(old.overrides)}
	want.overrides[plan] = own
	a := assignment{toml.Key{"plan", plan}, "workflow", workflow}
	return a.apply(data, func(got *Config) bool { return reflect.DeepEqual(got, want) })
}

// setShared applies an assignment to the shared settings. It accepts an edit only if the result parses to the old
// settings with change applied.
func setShared(data []byte, a assignment, change func(*Settings)) ([]byte, error) {
	old, err := Parse(data)
	if err != nil {
		return nil, err
	}
	want := old.shared.clone()
	change(&want)
	if reflect.DeepEqual(want, old.shared) {
		return data, nil
	}
	return a.apply(data, func(got *Config) bool {
		return reflect.DeepEqual(got.shared, want) && reflect.DeepEqual(got.Plans, old.Plans)
	})
}

// An assignment gives text to a key of a table, or of the top level when table is empty.
type assignment struct {
	table      toml.Key
	key, value string
}

func (a assignment) String() string { return a.from(len(a.table)) }

// from returns the assignment as it is written inside the first depth tables of its path.
func (a assignment) from(depth int) string {
	return strings.TrimPrefix(a.path(depth)+"."+a.key, ".") + " = " + quote(a.value)
}

// path returns the table's dotted name from depth on. A plan's name is always in quotes.
func (a assignment) path(depth int) string {
	var names []string
	for i := depth; i < len(a.table); i++ {
		name := a.table[i]
		if i > 0 {
			name = quote(name)
		}
		names = append(names, name)
	}
	return strings.Join(names, ".")
}

// apply tries each place where the assignment could go, and returns the first edited file that parses and that right
// accepts.
func (a assignment) apply(data []byte, right func(*Config) bool) ([]byte, error) {
	root, err := load(data)
	if err != nil {
		return nil, err
	}
	line, edits := a.edits(root, source(data))
	for _, edited := range edits {
		if got, err := Parse([]byte(edited)); err == nil && right(got) {
			return []byte(edited), nil
		}
	}
	return nil, errorAt(line, "cannot set %s %s. It needs: %s", a.key, obstacle(data), printable(a.String())).
		WithFix("edit %s by hand", FileName)
}

// obstacle says why no edit of the file will do.
func obstacle(data []byte) string {
	if !utf8.Valid(data) {
		return "in a file that is not saved as UTF-8"
	}
	return "without changing other parts of the file"
}

// edits returns the line to work at, and the edited texts that are worth trying.
func (a assignment) edits(root node, src source) (int, []string) {
	parent := root
	for depth, name := range a.table {
		child, ok := parent.child(name)
		switch {
		case ok:
			parent = child
		case depth == 0:
			return 1, []string{src.withTable(a)}
		default:
			// The decoder lets a header extend an inline table, which TOML forbids.
			return parent.line(), append(src.inlined(parent.line(), a.from(depth)), src.withTable(a))
		}
	}
	if current, ok := parent.child(a.key); ok {
		if value, _ := text(current); value == a.value {
			return current.line(), []string{string(src)}
		}
		return current.line(), src.replacements(current.line(), quote(a.value))
	}
	if len(a.table) == 0 {
		return 1, []string{src.withLine(src.afterOpeningComments(), a.String())}
	}
	return parent.line(), src.insertions(parent.line(), a)
}
