package workflow

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/state/errcode"
)

// warnings returns the settings that the engine would ignore, or that cannot do what was intended. Parse accepts them,
// so that journals written under such a definition still replay.
func (w validator) warnings() []Flaw {
	var flaws []Flaw
	add := func(format string, args ...any) {
		flaws = append(flaws, flaw(errcode.Invalid, format, args...))
	}
	for _, name := range w.Documents {
		if !fs.ValidPath(name) {
			add("the document %q is not a path inside the plan's folder", name)
		}
	}
	var grades []string
	stepped := slices.ContainsFunc(w.Tracks, func(t Track) bool { return t.StepsFrom != "" })
	for _, stage := range w.Stages {
		if stage.EachStep && !stepped {
			add("stage %q has each_step, and no track has steps_from", stage.Name)
		}
		for _, check := range slices.Sorted(maps.Keys(stage.Fail.Counters)) {
			if !check.Known() && !check.Listable() {
				add("stage %q: fail.counters names %q, which is not a check", stage.Name, check)
			}
		}
		if stage.Rubric == nil {
			continue
		}
		own, _ := stage.Rubric.GradeNames()
		for i, name := range own {
			if slices.ContainsFunc(own[:i], func(earlier string) bool { return strings.EqualFold(earlier, name) }) {
				add("stage %q has two grades called %q", stage.Name, name)
			}
		}
		grades = append(grades, own...)
	}
	for _, track := range w.allTracks() {
		for _, name := range track.Without {
			if !slices.Contains(grades, name) {
				add("track %s: without names %q, which is no grade of any rubric", track.Name, name)
			}
		}
		for _, name := range []string{track.Branch, track.Folder} {
			if !fs.ValidPath(name) || !strings.Contains(name, "{task}") && !strings.Contains(name, "{phase}") {
				add(`track %s: its branch and folder must hold {task} or {phase}, and no "..", unlike %q`,
					track.Name, name)
			}
		}
	}
	return flaws
}
