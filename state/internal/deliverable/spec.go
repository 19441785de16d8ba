// Package deliverable owns notch's own check of the files that a task produces.
// The rules are data in a workflow's [[artifact]] tables. It reads only through
// an fs.FS, whose root is the plan's folder.
package deliverable

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Spec holds the rules for the files that Path matches. Its zero value asks only
// for a file that is not empty, and is valid JSON if its name says so.
type Spec struct {
	// Path is a pattern, relative to the plan's folder.
	Path string `toml:"path"`
	// Fields are members of a JSON object that must be there, and be neither null nor a blank string.
	Fields []string `toml:"fields"`
	// Filled are those of them that may not be an empty list or a placeholder either.
	Filled []string `toml:"filled"`
	// OneOf gives the values that a member may have, in any letter case, at the top level and in each step.
	OneOf map[string][]string `toml:"one_of"`
	// Headings must each begin a Markdown heading, at any level and in any letter case, with something under it.
	Headings []string   `toml:"headings"`
	Section  *Section   `toml:"section"`
	Steps    *StepRules `toml:"steps"`
}

// Section asks for at least one Markdown section that holds an item.
type Section struct {
	// Heading begins the section's heading.
	Heading string `toml:"heading"`
	// Item begins a heading, list item or table row that counts as an item.
	Item string `toml:"item"`
	// List is in the heading or label under which any entry counts as an item.
	List string `toml:"list"`
}

// StepRules ask for a JSON list of steps, as [Steps] reads it: with unique IDs, known dependencies and no cycle.
type StepRules struct {
	Min int `toml:"min"`
	// Max is 0 for no limit.
	Max int `toml:"max"`
	// Fields must be in each step, and not be empty.
	Fields []string `toml:"fields"`
	// Shared fields must be given once for the whole list, or else in each step.
	Shared []string `toml:"shared"`
	// Files asks for a file for each step: .task/<id>.json, beside the list.
	Files bool `toml:"files"`
}

// For returns the first of specs whose pattern matches the path, or else the zero Spec for that path.
func For(specs []Spec, name string) Spec {
	name = path.Clean(name)
	for _, spec := range specs {
		if spec.Path == name || doublestar.MatchUnvalidated(spec.Path, name) {
			return spec
		}
	}
	return Spec{Path: name}
}

func (s Spec) wantsJSON() bool     { return len(s.Fields)+len(s.Filled)+len(s.OneOf) > 0 || s.Steps != nil }
func (s Spec) wantsMarkdown() bool { return len(s.Headings) > 0 || s.Section != nil }

// Validate refuses rules that no file could meet, or that would check nothing.
func (s Spec) Validate() error {
	if !fs.ValidPath(s.Path) || s.Path == "." || !doublestar.ValidatePattern(s.Path) {
		return fmt.Errorf("artifact %q: path must be a file or a pattern inside the plan's folder, "+
			"such as spec/design.md", s.Path)
	}
	if err := s.validateRules(); err != nil {
		return fmt.Errorf("artifact %q: %w", s.Path, err)
	}
	return nil
}

func (s Spec) validateRules() error {
	names := slices.Concat(s.Fields, s.Filled, s.Headings)
	if s.Section != nil {
		names = append(names, s.Section.Heading)
	}
	if s.Steps != nil {
		names = slices.Concat(names, s.Steps.Fields, s.Steps.Shared)
	}
	switch {
	case s.wantsJSON() && s.wantsMarkdown():
		return errors.New("fields and steps are for JSON, headings and section for Markdown; one file cannot have both")
	case slices.ContainsFunc(names, func(name string) bool { return Fold(name) == "" }):
		return errors.New("each field and heading needs a name with a letter or a digit")
	case s.Section != nil && Fold(s.Section.Item) == "" && Fold(s.Section.List) == "":
		return errors.New("section needs item or list, to say what it must hold")
	case s.Steps != nil && (s.Steps.Min < 0 || s.Steps.Max != 0 && s.Steps.Max < s.Steps.Min):
		return fmt.Errorf("no list has from %d to %d steps", s.Steps.Min, s.Steps.Max)
	}
	return nil
}

// Describe returns what [Check] checks, one sentence on each line, for the brief of the agent who writes the file.
func (s Spec) Describe() []string {
	var lines []string
	switch {
	case s.wantsJSON():
		lines = append(lines, s.Path+" must exist and hold one JSON object.")
	case isJSONName(s.Path):
		lines = append(lines, s.Path+" must exist and be valid JSON.")
	default:
		lines = append(lines, s.Path+" must exist and not be empty.")
	}
	if len(s.Fields) > 0 {
		lines = append(lines, "It needs these fields, none of them null or blank: "+strings.Join(s.Fields, ", ")+".")
	}
	for _, field := range slices.Sorted(maps.Keys(s.OneOf)) {
		lines = append(lines, fmt.Sprintf("Its %q is one of: %s.", field, strings.Join(s.OneOf[field], ", ")))
	}
	if len(s.Headings) > 0 {
		lines = append(lines, "It needs text under a Markdown heading, at any level, that begins with each of: "+
			strings.Join(s.Headings, ", ")+".")
	}
	if s.Section != nil {
		lines = append(lines, fmt.Sprintf("It needs a section whose heading begins with %q, and which holds %s.",
			s.Section.Heading, s.Section.holds()))
	}
	if s.Steps != nil {
		lines = append(lines, s.Steps.describe(s.Path)...)
	}
	return lines
}

func (s *Section) holds() string {
	var forms []string
	if s.List != "" {
		forms = append(forms, fmt.Sprintf("a list under a heading %q", s.List))
	}
	if s.Item != "" {
		forms = append(forms, fmt.Sprintf("a heading or a list item that begins with %q", s.Item))
	}
	return strings.Join(forms, ", or ")
}

func (r *StepRules) describe(list string) []string {
	lines := []string{
		fmt.Sprintf(`Its "tasks" is a list of %s objects, each with a "task_id" of its own, such as "TASK-001".`,
			r.countRange()),
		`A task's "depends_on" lists the IDs of other tasks, ` +
			`with no cycle; its "files" lists the paths that it changes.`,
	}
	if len(r.Fields) > 0 {
		lines = append(lines, "Each task needs these fields, none of them empty: "+strings.Join(r.Fields, ", ")+".")
	}
	if len(r.Shared) > 0 {
		lines = append(lines,
			"These are needed at the top level, or else in each task: "+strings.Join(r.Shared, ", ")+".")
	}
	if r.Files {
		lines = append(lines, "Write each task's object to a file of its own too: "+stepFile(list, "<task_id>")+".")
	}
	return lines
}

func (r *StepRules) countRange() string {
	if r.Max == 0 {
		return fmt.Sprintf("%d or more", max(r.Min, 1))
	}
	return fmt.Sprintf("%d to %d", max(r.Min, 1), r.Max)
}
