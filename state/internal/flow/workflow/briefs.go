package workflow

import "slices"

// NeedsBriefs reports whether an agent must be told more than its task.
// That is so unless one `verify`, which asks for nothing but passing checks, comes before the landing.
func (w *Workflow) NeedsBriefs() bool {
	work := slices.DeleteFunc(slices.Clone(w.Stages), func(s Stage) bool { return s.Command == Land })
	return len(work) != 1 || work[0].Command != Verify || work[0].Brief != "" || work[0].Expect != ""
}

// BarsImplementers reports whether the stage is for somebody who did not implement the task.
func (s *Stage) BarsImplementers() bool { return s.Rubric != nil || s.Independent }
