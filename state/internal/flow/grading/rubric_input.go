package grading

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Valid refuses a review that the rubric cannot judge.
func (r *Rubric) Valid(review Review) error {
	if len(r.Experts) > 0 && review.Summary == "" {
		return BadReport("summary is missing or empty")
	}
	for _, grade := range r.Grades {
		if grade.Observation != "" && review.Observations[grade.Observation] == "" {
			return BadReport("observations.%s is missing or empty: say what you looked at, also where all is well",
				grade.Observation)
		}
	}
	for _, note := range r.Notes {
		if note.Required && len(review.Notes[note.Name]) == 0 {
			return BadReport("%s is missing or empty: give at least one", note.Name)
		}
	}
	all, fixable := r.GradeNames()
	if err := validFindings(r.ListKey(), review.Findings, r.Key, all, r.TextKey()); err != nil {
		return err
	}
	if err := validFindings("auto_fixed", review.Fixed, r.Key, fixable, "description"); err != nil {
		return err
	}
	if r.Scores != nil {
		if err := r.Scores.valid(review); err != nil {
			return err
		}
	}
	return r.validStated(review)
}

func (r *Rubric) validStated(review Review) error {
	key := cmp.Or(r.Stated, "verdict")
	stated := strings.NewReplacer(" ", "_", "-", "_").Replace(review.Stated)
	derived := r.Verdicts[r.VerdictOf(review)]
	source := r.ListKey()
	if r.Scores != nil && len(r.Grades) == 0 {
		source = r.Scores.Key
	}
	switch {
	case stated == "" && r.MustState:
		return BadReport("%s is missing or empty", key)
	case stated != "" && !strings.EqualFold(stated, derived):
		return BadReport("%s is %q, which disagrees with the %s: they lead to %q", key, review.Stated, source, derived)
	}
	return nil
}

// GradeNames returns the names of all grades, and of those that a reviewer may mend.
func (r *Rubric) GradeNames() (all, fixable []string) {
	for _, grade := range r.Grades {
		all = append(all, grade.Name)
		if grade.Fixable {
			fixable = append(fixable, grade.Name)
		}
	}
	return all, fixable
}

func validFindings(list string, findings []Finding, key string, grades []string, text string) error {
	for i, finding := range findings {
		switch {
		case len(grades) == 0:
			return BadReport("%s is not taken at this stage", list)
		case !slices.Contains(grades, finding.Grade):
			return BadReport("%s[%d].%s is %q; here it must be one of %s",
				list, i, key, finding.Grade, strings.Join(grades, ", "))
		case finding.Issue == "":
			return BadReport("%s[%d].%s is missing or empty", list, i, text)
		}
	}
	return nil
}

// Shape returns an example of the JSON that the rubric takes.
func (r *Rubric) Shape() string { return JSONObject(r.ShapeMembers()) }

// JSONObject lays out the members of an example.
func JSONObject(members []string) string { return "{" + strings.Join(members, ",\n ") + "}" }

// ShapeMembers returns the members of Shape.
func (r *Rubric) ShapeMembers() []string {
	var members, observations []string
	if r.MustState {
		members = append(members, fmt.Sprintf("%q: %q", r.Stated, r.Verdicts[Accept]+"|"+r.Verdicts[Reject]))
	}
	if len(r.Experts) > 0 {
		members = append(members, `"summary": "…"`)
	}
	for _, grade := range r.Grades {
		if grade.Observation != "" {
			observations = append(observations, fmt.Sprintf(`%q: "…"`, grade.Observation))
		}
	}
	if len(observations) > 0 {
		members = append(members, `"observations": {`+strings.Join(observations, ", ")+"}")
	}
	if r.Scores != nil {
		members = append(members, r.Scores.shape())
	}
	for _, note := range r.Notes {
		members = append(members, fmt.Sprintf(`%q: ["…"]`, note.Name))
	}
	all, fixable := r.GradeNames()
	if len(all) > 0 {
		members = append(members, fmt.Sprintf("%q: [{%s}]", r.ListKey(), r.findingShape(all)))
	}
	if len(fixable) > 0 {
		const fixed = `"auto_fixed": [{%q: %q, "file": "a.go:9", "description": "…"}]`
		members = append(members, fmt.Sprintf(fixed, r.Key, strings.Join(fixable, "|")))
	}
	return members
}

func (r *Rubric) findingShape(grades []string) string {
	var members []string
	add := func(key, value string) {
		if key != "" {
			members = append(members, fmt.Sprintf("%q: %q", key, value))
		}
	}
	add(r.Key, strings.Join(grades, "|"))
	add(r.Tag, "…")
	members = append(members, `"file": "a.go", "line": 3`)
	add(r.TextKey(), "…")
	add(r.Advice, "…")
	return strings.Join(members, ", ")
}
