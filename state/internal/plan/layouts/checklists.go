package layouts

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/notch/notch/state/internal/plan"
)

// Survey is all that a search of a repository turned up.
type Survey struct {
	Found []Found
	// Others holds the files with open tasks that may be plans too. They are only suggested to the user.
	Others []string
}

// Search finds the plans of known tools. If none of those has an open task, it adds files such as TODO.md. If there are
// no such files either, it adds those whose names suggest a plan.
func Search(r Repository) (Survey, error) {
	found, err := ofTools(r)
	if err != nil {
		return Survey{}, err
	}
	survey := Survey{Found: found}
	if r.hasWork(found) {
		survey.Others = r.checklists(plain, 1)
		return survey, nil
	}
	survey.take(r.checklists(plain, 0))
	if found == nil && !r.hasWork(survey.Found) {
		survey.take(r.checklists(named, 1))
	}
	if survey.Found == nil {
		survey.Others = r.checklists(unnamed, 3)
	}
	return survey, nil
}

func (s *Survey) take(files []string) {
	for _, file := range files {
		if !matches(s.Found, file) {
			s.Found = append(s.Found, Found{Escape(file), Checklist})
		}
	}
}

func (r Repository) hasWork(found []Found) bool {
	hasOpenTask := func(location plan.Location) bool { return r.hasOpen(location, 1) }
	return slices.ContainsFunc(found, func(f Found) bool {
		locations, _ := r.Discover(f.Pattern) // ofTools has already used this pattern without error
		return slices.ContainsFunc(locations, hasOpenTask)
	})
}

// checklists returns the files of the given rank that have tasks, and at least open unfinished ones.
func (r Repository) checklists(of rank, open int) []string {
	var files []string
	for _, file := range r.Files {
		if rankOf(file) == of && r.hasOpen(plan.Locate(file), open) {
			files = append(files, file)
		}
	}
	return files
}

func (r Repository) hasOpen(location plan.Location, least int) bool {
	p := r.Read(location)
	if p == nil || len(p.Tasks) == 0 {
		return false
	}
	for _, t := range p.Tasks {
		if t.Mark != plan.Done && !t.Optional {
			least--
		}
	}
	return least <= 0
}

// rank is how likely a file's path makes it that its checkboxes are a plan.
type rank uint8

const (
	noPlan rank = iota
	// unnamed has a path that says nothing either way.
	unnamed
	// named has a word such as "plan" in its name or its folder's.
	named
	// plain is a TODO.md or the like, where people look first.
	plain
)

func rankOf(file string) rank {
	lower := strings.ToLower(file)
	stem := strings.TrimSuffix(path.Base(lower), path.Ext(lower))
	folder := path.Dir(lower)
	const notPlans = " contributing changelog template checklist pull issue security conduct agents claude gemini " +
		"skill prompt workflow release releasing test testing qa guide "
	const planWords = " todo todos plan plans planning task tasks roadmap backlog "
	isTooling := func(name string) bool { return strings.HasPrefix(name, ".") && !hasWord(name, planWords+"agent ai ") }
	switch {
	case isSetAside(file) || inFolder(lower, isTooling) && path.Base(folder) != "plans" || hasWord(stem, notPlans):
		return noPlan
	case slices.Contains([]string{"todo", "todos", "plan", "tasks", "implementation-plan"}, stem) &&
		slices.Contains([]string{".", "docs", "doc", "tasks", ".agent", ".ai"}, folder):
		return plain
	case hasWord(stem, planWords),
		hasWord(path.Base(folder), planWords) && !hasWord(stem, " readme prd design spec "):
		return named
	}
	return unnamed
}

// hasWord takes a list with a space on either side of each word.
func hasWord(name, list string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(list, " "+word+" ") })
}
