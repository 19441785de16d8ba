package item

import (
	"slices"
	"strings"
	"unicode"

	"github.com/notch/notch/state/internal/plan/taskid"
)

// Section is a set of flags that classify an item by the headings above it.
type Section uint8

// What a heading can say.
const (
	// Log holds a record of work that was done.
	Log Section = 1 << iota
	// Recap may summarize tasks that are listed elsewhere, or may be the task list itself.
	Recap
	// StoryTasks holds all the tasks of a BMAD story.
	StoryTasks
	// Extras holds work that is nice to have.
	Extras
)

// Is reports whether the section is any of the kinds.
func (s Section) Is(kinds Section) bool { return s&kinds != 0 }

// sections follows the headings of a document. It holds the section of the last heading of each level.
type sections [7]Section

// enter notes a heading, and returns the section that it opens.
func (s *sections) enter(level int, heading string) Section {
	level = min(level, len(s)-1)
	section := s[level-1]
	// The first level is the title of the whole plan, and a phase or a task may be about anything.
	if level > 1 && taskid.PhaseOf(level, heading) == "" && taskid.ReadLabel(heading).ID == "" {
		section |= sectionOf(heading)
	}
	for below := level; below < len(s); below++ {
		s[below] = section
	}
	return section
}

func sectionOf(heading string) Section {
	const longest = 80
	heading = strings.ToLower(heading[:min(len(heading), longest)])
	words := strings.FieldsFunc(heading, func(r rune) bool { return !unicode.IsLetter(r) })
	switch strings.Join(words, " ") {
	case "tasks subtasks", "tasks acceptance":
		return StoryTasks
	case "optional", "future", "future enhancements", "nice to have":
		return Extras
	}
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(list, " "+word+" ") })
	}
	switch {
	case has(" log logs changelog worklog devlog journal history record notes updates "):
		return Log
	case has(" progress completed completion done finished status summary results "):
		return Recap
	}
	return 0
}

// dropMentions clears the label of each checkbox that only reports on a task defined elsewhere in the plan.
func dropMentions(items []Item) {
	reports := func(it *Item) bool { return it.ID != "" && it.Boxed && it.Level == 0 && it.Section.Is(Log|Recap) }
	var reporting []*Item
	for i := range items {
		if reports(&items[i]) {
			reporting = append(reporting, &items[i])
		}
	}
	if reporting == nil {
		return
	}
	lightest := map[taskid.ID]int{}
	headings := map[taskid.ID]*Item{}
	for i := range items {
		it := &items[i]
		if known, seen := lightest[it.ID]; it.Boxed && (!seen || weight(it.Section) < known) {
			lightest[it.ID] = weight(it.Section)
		}
		if !it.Boxed {
			headings[it.ID] = it
		}
	}
	aboutHeadings := reportOnHeadings(reporting, headings)
	for _, it := range reporting {
		if aboutHeadings && headings[it.ID] != nil || lightest[it.ID] < weight(it.Section) {
			it.Label = taskid.Label{}
		}
	}
}

// reportOnHeadings reports whether the checkboxes are a log of the heading tasks. Otherwise they are the tasks, and the
// headings only explain them: such a list has open boxes, or names every heading.
func reportOnHeadings(reporting []*Item, headings map[taskid.ID]*Item) bool {
	named := map[taskid.ID]bool{}
	isList := true
	for _, it := range reporting {
		if it.Mark != Done {
			return false
		}
		if heading := headings[it.ID]; heading != nil {
			named[it.ID] = true
			title, _ := Title(heading.Rest, heading.OpenEmphasis)
			isList = isList && (!it.Section.Is(Log) || strings.Contains(it.Rest, title))
		}
	}
	return !isList || len(named) < len(headings)
}

// weight ranks a section by how likely it is to report on tasks rather than define them.
func weight(s Section) int {
	switch {
	case s.Is(Log):
		return 2
	case s.Is(Recap):
		return 1
	}
	return 0
}
